// Synchronisation patterns whose freedom from races rests on reasoning that the hazard tracker does not do.
import type { FunctionEmitter, Scope } from './emitter.ts';
import {
  generateAccumulation,
  generateForeignSlot,
  generateStoredValue,
  generateUniformExpression,
} from './expressions.ts';
import type { Access } from './hazards.ts';
import { type Region, declareBuffer } from './regions.ts';

const SLOTS_REGION = { mode: 'workgroup' } as const;

/** Orders an idiom as if it wrote all of `region` both before and after its own barriers. */
function reserveRegion(emitter: FunctionEmitter, scope: Scope, region: Access['region']): boolean {
  return scope.isUniform && emitter.reserveAccess(scope, { region, kind: 'write' });
}

/** Emits a store, a load of the same cell, and a load again after another invocation has overwritten the cell. */
export function emitOverwriteByNeighbor(emitter: FunctionEmitter, scope: Scope): boolean {
  if (!scope.isUniform) return false;
  const { random, kernel } = emitter;
  const region: Region = random.pickItem(kernel.regions);
  const cellIndex = random.nextInteger(0, region.getCells('lid').length - 1);
  const emitAccess = (kind: 'read' | 'write', slot: string): void => {
    emitter.reserveAccess(scope, { region, kind, key: slot });
    const cell = region.getCells(slot)[cellIndex]!;
    emitter.emitLines(
      kind === 'read' ? generateAccumulation(emitter, cell) : `${cell} = ${generateStoredValue(emitter, scope)};`,
    );
  };
  // Of the first and last access, two stores tempt dead-store elimination, and the other pairs tempt forwarding.
  const neighborKind = random.pickItem(['read', 'write'] as const);
  emitAccess(neighborKind === 'read' ? 'write' : random.pickItem(['read', 'write'] as const), 'lid');
  emitAccess(neighborKind, `(lid ^ ${kernel.workgroupSize - 1}u)`);
  emitAccess(neighborKind === 'read' ? 'write' : 'read', 'lid');
  return true;
}

/** Emits a loop that alternates between two halves of an array, and so needs one barrier an iteration. */
export function emitDoubleBufferedLoop(emitter: FunctionEmitter, scope: Scope): boolean {
  if (!reserveRegion(emitter, scope, SLOTS_REGION)) return false;
  const { random, kernel } = emitter;
  const size = kernel.workgroupSize;
  kernel.declarations.add(`shared uint slots[${2 * size}];`);
  const step = emitter.createName('step');
  const half = random.pickItem([`(${step} & 1u) * ${size}u`, `(${step} % 2u) * ${size}u`]);
  const tripCount = `(${generateUniformExpression(emitter, scope)} & 1u) + 3u`;
  emitter.emitBlock(`for (uint ${step} = 0u; ${step} < ${tripCount}; ${step}++)`, () => {
    emitter.emitLines(
      `slots[${half} + lid] = ${generateStoredValue(emitter, scope)} + ${step};`,
      emitter.formatBarrier(['workgroup']).text,
      generateAccumulation(emitter, `slots[${half} + ${generateForeignSlot(emitter, scope)}]`),
    );
    if (kernel.options.surplusBarriers && random.nextBoolean()) emitter.emitLines('barrier(); // surplus');
  });
  return true;
}

/** Emits a tree reduction, in which each step reads slots that no invocation writes in that step. */
export function emitTreeReduction(emitter: FunctionEmitter, scope: Scope): boolean {
  const region = emitter.random.pickItem(emitter.kernel.regions);
  if (!reserveRegion(emitter, scope, region)) return false;
  const stride = emitter.createName('stride');
  const barrier = emitter.formatBarrier([region.mode]);
  emitter.emitBlock(
    `for (uint ${stride} = ${emitter.kernel.workgroupSize / 2}u; ${stride} > 0u; ${stride} >>= 1)`,
    () =>
      emitter.emitLines(
        `if (lid < ${stride}) ${region.getCells('lid')[0]} += ${region.getCells(`(lid + ${stride})`)[0]};`,
        barrier.text,
      ),
  );
  emitter.hazards.recordBarrier(barrier.modes);
  emitter.reserveAccess(scope, { region, kind: 'read' });
  emitter.emitLines(generateAccumulation(emitter, region.getCells('0u')[0]!));
  return true;
}

/** The last invocation to increment a counter reads what all others stored, without a control barrier between. */
function emitLastInvocationSum(emitter: FunctionEmitter, value: string): void {
  const size = emitter.kernel.workgroupSize;
  emitter.kernel.declarations.add(`shared uint mailbox[${size}];\nshared uint arrivalCount;`);
  emitter.emitLines(
    'if (lid == 0u) arrivalCount = 0u;',
    'barrier();',
    `mailbox[lid] = ${value};`,
    'memoryBarrierShared();',
  );
  emitter.emitBlock(`if (atomicAdd(arrivalCount, 1u) == ${size - 1}u)`, () =>
    emitter.emitLines(
      'memoryBarrierShared();',
      'uint sum = 0u;',
      `for (uint sender = 0u; sender < ${size}u; sender++) sum = sum * 3u + mailbox[sender];`,
      'messages[1u + gl_WorkGroupID.x] = sum;',
    ),
  );
}

/** The last workgroup to increment a counter reads what all others stored. */
function emitLastWorkgroupSum(emitter: FunctionEmitter, value: string): void {
  const size = emitter.kernel.workgroupSize;
  emitter.kernel.declarations.add('shared uint ticket;');
  emitter.emitLines(
    `messages[1u + ${size}u + gl_GlobalInvocationID.x] = ${value};`,
    'memoryBarrierBuffer(); barrier();',
  );
  emitter.emitBlock('if (lid == 0u)', () =>
    emitter.emitLines('memoryBarrierBuffer();', 'ticket = atomicAdd(messages[0], 1u);', 'memoryBarrierBuffer();'),
  );
  emitter.emitLines('barrier();');
  emitter.emitBlock('if (ticket == gl_NumWorkGroups.x - 1u)', () =>
    emitter.emitLines(
      'memoryBarrierBuffer();',
      'uint sum = 0u;',
      `for (uint sender = 1u; sender <= gl_NumWorkGroups.x; sender++) sum = sum * 3u + messages[1u + sender * ${size}u + lid];`,
      'messages[1u + lid] = sum;',
    ),
  );
}

/** Emits message passing through `messages[0]` or a workgroup counter. It must execute at most once in a workgroup. */
export function emitMessagePassing(emitter: FunctionEmitter, scope: Scope): void {
  emitter.kernel.declarations.add(declareBuffer('messages', 'coherent'));
  emitter.random.pickItem([emitLastInvocationSum, emitLastWorkgroupSum])(emitter, generateStoredValue(emitter, scope));
}
