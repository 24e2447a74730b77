// Each emitter returns false, having emitted nothing, if its statement is not possible at the current point.
import type { FunctionEmitter, Scope } from './emitter.ts';
import {
  generateAccumulation,
  generateExpression,
  generateForeignSlot,
  generateStoredValue,
  generateUniformExpression,
} from './expressions.ts';

const COMMUTATIVE_ATOMICS = ['atomicAdd', 'atomicAdd', 'atomicXor', 'atomicOr', 'atomicAnd', 'atomicMin', 'atomicMax'];
const SUBGROUP_REDUCTIONS = ['Add', 'Xor', 'Max'];

/** Emits an assignment to private memory, in `main`'s aggregates if they are in scope. */
export function emitPrivateStatement(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, variables } = emitter;
  const createValue = (): string => generateExpression(emitter, scope);
  const createIndex = (): string => `${generateExpression(emitter, scope, 0)} & 3u`;
  const choices = [
    () => [generateAccumulation(emitter, createValue())],
    () => [`${random.pickItem(variables)} ${random.pickItem(['+=', '^=', '-='])} ${createValue()};`],
    () => {
      const variable = random.pickItem(variables);
      const saved = emitter.emitTemporary(variable);
      return [
        `${variable} = ${createValue()};`,
        `${variable} = ${saved} * 5u + ${generateUniformExpression(emitter, scope)};`,
      ];
    },
  ];
  if (variables.includes('table[0]')) {
    choices.push(
      () => [`table[${createIndex()}] += ${createValue()};`],
      () => [generateAccumulation(emitter, `table[${createIndex()}]`)],
      () => [`lanes[${createIndex()}] ^= ${createValue()};`],
      () => [`lanes.${random.pickItem(['xz', 'wy', 'yx'])} = uvec2(${createValue()}, lanes.x + lanes.y);`],
      () => ['lanes = lanes.yzwx + uvec4(record.pair, 1u, record.key);'],
      () => [`record = Record(record.pair.x + ${createValue()}, uvec2(record.pair.y, record.key));`],
    );
  }
  emitter.emitLines(...random.pickItem(choices)());
  return true;
}

/** Emits stores and loads of one slot that only this invocation accesses, often of the same cell. */
export function emitOwnSlotAccesses(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, kernel } = emitter;
  const region = random.pickItem(kernel.regions);
  const slot = random.pickItem(kernel.permutations);
  if (!emitter.reserveAccess(scope, { region, kind: 'write', key: slot })) return false;
  const pickCell = (): string => random.pickItem(region.getCells(slot));
  const createValue = (): string => generateStoredValue(emitter, scope);
  const stores = [
    () => [`${pickCell()} = ${createValue()};`],
    () => [`${pickCell()} += ${createValue()};`],
    () => region.getCells(slot).map((cell) => `${cell} = ${createValue()};`),
  ];
  if (region.getVector) {
    stores.push(() => [`${region.getVector!(slot)} = ${region.getVector!(slot)}.wxyz + uvec4(${createValue()});`]);
  } else {
    const atomic = random.pickItem(['atomicAdd', 'atomicExchange']);
    stores.push(() => [
      generateAccumulation(emitter, emitter.emitTemporary(`${atomic}(${pickCell()}, ${createValue()})`)),
    ]);
  }
  for (let count = random.nextInteger(1, 2); count > 0; count--) {
    emitter.emitLines(...random.pickItem(stores)());
    if (random.nextBoolean(0.3)) emitter.emitLines(generateAccumulation(emitter, pickCell()));
  }
  return true;
}

/** Emits loads of a slot, which belongs to this invocation or to any. */
export function emitLoads(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, kernel } = emitter;
  const region = random.pickItem(kernel.regions);
  const key = random.nextBoolean(0.35) ? random.pickItem(kernel.permutations) : undefined;
  if (!emitter.reserveAccess(scope, { region, kind: 'read', key })) return false;
  const cells = region.getCells(key ?? generateForeignSlot(emitter, scope));
  const loaded = random.nextBoolean() ? cells : [random.pickItem(cells), random.pickItem(cells)];
  emitter.emitLines(generateAccumulation(emitter, loaded.join(' * 3u + ')));
  return true;
}

/** Emits a store to any slot by a single invocation. */
export function emitSingleWriterStore(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, kernel } = emitter;
  const region = random.pickItem(kernel.regions);
  const condition = `lid == ${random.pickItem([0, kernel.workgroupSize - 1])}u`;
  if (!emitter.reserveAccess(scope, { region, kind: 'write', key: condition })) return false;
  const cell = random.pickItem(region.getCells(generateForeignSlot(emitter, scope)));
  emitter.emitLines(`if (${condition}) ${cell} = ${generateStoredValue(emitter, scope)};`);
  return true;
}

/** Emits stores by two invocations to different components of one vector, which must not be widened. */
export function emitSplitVectorStores(emitter: FunctionEmitter, scope: Scope): boolean {
  const region = emitter.kernel.regions.find((candidate) => candidate.getVector);
  if (!region || !emitter.reserveAccess(scope, { region, kind: 'write', key: 'half of a vector' })) return false;
  const stores = region.getCells('(lid >> 1)').map((cell) => `${cell} = ${generateStoredValue(emitter, scope)};`);
  emitter.emitBlock('if ((lid & 1u) == 0u)', () => emitter.emitLines(...stores.slice(0, 2)));
  emitter.emitBlock('else', () => emitter.emitLines(...stores.slice(2)));
  return true;
}

/** Emits a commutative atomic on any slot, or a subgroup reduction that one invocation adds atomically. */
export function emitAtomic(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, kernel } = emitter;
  const region = random.pickItem(kernel.regions);
  const reduction =
    kernel.options.subgroupOperations && random.nextBoolean(0.7) && random.pickItem(SUBGROUP_REDUCTIONS);
  const atomic = reduction ? `atomic${reduction}` : random.pickItem(COMMUTATIVE_ATOMICS);
  if (region.getVector || !emitter.reserveAccess(scope, { region, kind: 'atomic', key: atomic })) return false;
  const value = generateStoredValue(emitter, scope);
  if (reduction) {
    // The cell is the same for all invocations, so the total does not depend on how they are grouped.
    const cell = random.pickItem(region.getCells(`${random.nextInteger(0, 3)}u`));
    const reduced = emitter.emitTemporary(`subgroup${reduction}(${value})`);
    emitter.emitLines(`if (subgroupElect()) ${atomic}(${cell}, ${reduced});`);
  } else {
    emitter.emitLines(`${atomic}(${random.pickItem(region.getCells(generateForeignSlot(emitter, scope)))}, ${value});`);
  }
  return true;
}

/** Emits a call of a function that was generated earlier. */
export function emitCall(emitter: FunctionEmitter, scope: Scope): boolean {
  const { random, kernel } = emitter;
  const candidates = kernel.helpers.filter((helper) => scope.isUniform || !helper.needsUniformFlow);
  if (candidates.length === 0) return false;
  const { name, summary } = random.pickItem(candidates);
  if (!emitter.orderAccesses(scope, summary.exposed)) return false;
  emitter.hazards.recordSummary(summary);
  const call = `${name}(${random.pickItem(emitter.variables)}, ${generateExpression(emitter, scope, 1)})`;
  emitter.emitLines(generateAccumulation(emitter, emitter.emitTemporary(call)));
  return true;
}

/** Emits a barrier or fence that no access needs yet. */
export function emitSurplusBarrier(emitter: FunctionEmitter): void {
  const { random, kernel } = emitter;
  // Later accesses rely on this one, so that either it or an earlier one may be the redundant one.
  if (random.nextBoolean(0.3)) return emitter.emitBarrier([]);
  const fences = ['memoryBarrierShared();', 'memoryBarrierBuffer();', 'groupMemoryBarrier();', 'memoryBarrier();'];
  if (kernel.options.subgroupOperations) fences.push('subgroupBarrier();');
  emitter.emitLines(`${random.nextBoolean(0.7) ? emitter.formatBarrier([]).text : random.pickItem(fences)} // surplus`);
}
