import { Random } from '../random.ts';
import type { BufferResource, Dispatch } from '../vulkan/types.ts';
import { emitStatements } from './control-flow.ts';
import { FunctionEmitter, type Jump, type KernelContext, type KernelOptions, type Scope } from './emitter.ts';
import { SOURCE_WORD_COUNT, generateAccumulation, generateForeignSlot } from './expressions.ts';
import { emitMessagePassing } from './idioms.ts';
import {
  BINDINGS,
  type Region,
  createBufferVectorRegion,
  createExchangeRegion,
  createWorkgroupRegions,
  declareBuffer,
} from './regions.ts';

/** A generated kernel. */
export interface GeneratedKernel {
  /** `kernel-SEED`. */
  name: string;
  /** GLSL for Vulkan 1.1. */
  source: string;
  workgroupSize: number;
  /** A dispatch with seeded inputs. The kernel is also race-free for any other push constants and `source` buffer. */
  dispatch: Dispatch;
}

const WORKGROUP_COUNT = 3;
const RESULT_WORD_COUNT = 4;
const DEFAULT_STATEMENT_COUNT = 14;
const MAIN_VARIABLES = [
  ...['first', 'second', 'first', 'second', 'globalState'],
  ...['table[0]', 'table[2]', 'lanes.x', 'lanes.w', 'record.key', 'record.pair.y'],
];
const MAIN_PROLOGUE = [
  'uint first = source[gl_GlobalInvocationID.x & 255u], second = first * 7u + lid;',
  'uint table[4] = uint[4](first ^ 1u, 2u, second + 3u, lid);',
  'uvec4 lanes = uvec4(second, 5u, lid, first + 9u);',
  'Record record = Record(first + lid, uvec2(11u, second));',
  'globalState = second ^ 13u;',
];
const RESULT_STORES = [
  'first * 3u + globalState',
  'second * 3u + record.key * 5u + record.pair.x * 7u + record.pair.y',
  'table[0] * 3u + table[1] * 5u + table[2] * 7u + table[3]',
  'lanes.x * 3u + lanes.y * 5u + lanes.z * 7u + lanes.w',
].map((value, index) => `result[gl_GlobalInvocationID.x * ${RESULT_WORD_COUNT}u + ${index}u] = ${value};`);

function createRegions(random: Random, size: number, options: KernelOptions): Region[] {
  const workgroupRegions = createWorkgroupRegions(size);
  const regions = [...new Set([random.pickItem(workgroupRegions), random.pickItem(workgroupRegions)])];
  const qualifier = random.pickItem(['', 'coherent']);
  if (options.aliasedBindings || random.nextBoolean(0.4)) {
    const names = options.aliasedBindings ? (['exchange', 'exchangeAlias'] as const) : (['exchange'] as const);
    const declaration = names.map((name) => declareBuffer(name, qualifier)).join('\n');
    regions.push(createExchangeRegion(size, declaration, () => random.pickItem(names)));
  }
  if (random.nextBoolean(0.2)) regions.push(createBufferVectorRegion(size, qualifier));
  return regions;
}

function createFunctionScope(isUniform: boolean, returnJump: Jump): Scope {
  const uniformValues = ['gl_WorkGroupID.x', 'parameters.first', 'parameters.second'];
  return { isUniform, depth: 0, values: ['lid'], uniformValues, jumps: [returnJump] };
}

function formatFunction(signature: string, emitter: FunctionEmitter): string {
  return [`${signature} {`, '    uint lid = gl_LocalInvocationIndex;', ...emitter.lines, '}'].join('\n');
}

function generateHelper(kernel: KernelContext): string {
  const name = `helper${kernel.helpers.length}`;
  const needsUniformFlow = kernel.random.nextBoolean(0.6);
  const emitter = new FunctionEmitter(kernel, ['state', 'argument', 'globalState'], kernel.random.nextInteger(2, 4));
  const returnJump: Jump = { statement: 'return argument + 1u;', states: [] };
  const summary = emitter.hazards.summarizeCode(() => {
    emitStatements(emitter, { ...createFunctionScope(needsUniformFlow, returnJump), depth: 1 });
    emitter.hazards.mergeStates(...returnJump.states);
  });
  emitter.emitLines('return argument ^ state;');
  kernel.helpers.push({ name, needsUniformFlow, summary });
  return formatFunction(`uint ${name}(inout uint state, uint argument)`, emitter);
}

function emitWorkgroupInitialization(emitter: FunctionEmitter, scope: Scope): void {
  for (const region of emitter.kernel.regions.filter(({ mode }) => mode === 'workgroup')) {
    emitter.reserveAccess(scope, { region, kind: 'write', key: 'lid' });
    emitter.emitLines(...region.getCells('lid').map((cell, index) => `${cell} = second + ${index}u;`));
  }
}

/** Makes the final contents of most workgroup regions contribute to the result. */
function emitFinalLoads(emitter: FunctionEmitter, scope: Scope): void {
  for (const region of emitter.kernel.regions) {
    if (region.mode !== 'workgroup' || emitter.random.nextBoolean(0.25)) continue;
    emitter.reserveAccess(scope, { region, kind: 'read' });
    emitter.emitLines(generateAccumulation(emitter, region.getCells(generateForeignSlot(emitter, scope)).join(' + ')));
  }
}

function generateMain(kernel: KernelContext): string {
  const statementCount = kernel.options.statementCount ?? DEFAULT_STATEMENT_COUNT;
  const emitter = new FunctionEmitter(kernel, MAIN_VARIABLES, statementCount);
  const scope = createFunctionScope(true, { statement: 'STORE_RESULTS(); return;', states: [] });
  emitter.emitLines(...MAIN_PROLOGUE);
  emitWorkgroupInitialization(emitter, scope);
  emitStatements(emitter, { ...scope, jumps: [] }, statementCount / 2);
  if (kernel.options.messagePassing) emitMessagePassing(emitter, scope);
  emitStatements(emitter, scope);
  emitFinalLoads(emitter, scope);
  // No barrier follows, so invocations may now return separately.
  emitter.statementBudget = 2;
  emitStatements(emitter, { ...scope, isUniform: false });
  emitter.emitLines('STORE_RESULTS();');
  return formatFunction('void main()', emitter);
}

function createDispatch({ random, workgroupSize, options }: KernelContext): Dispatch {
  const invocationCount = workgroupSize * WORKGROUP_COUNT;
  const createWords = (count: number): Uint32Array => new Uint32Array(count).map(() => random.nextUint32());
  const createBuffer = (data: Uint32Array, ...bindings: number[]): BufferResource => ({
    bindings: bindings.map((binding) => ({ binding })),
    data,
  });
  const aliases = options.aliasedBindings ? [BINDINGS.exchangeAlias] : [];
  return {
    workgroupCount: [WORKGROUP_COUNT, 1, 1],
    pushConstants: createWords(2),
    buffers: [
      createBuffer(createWords(SOURCE_WORD_COUNT), BINDINGS.source),
      createBuffer(new Uint32Array(invocationCount * RESULT_WORD_COUNT), BINDINGS.result),
      createBuffer(createWords(invocationCount * 2), BINDINGS.exchange, ...aliases),
      createBuffer(createWords(invocationCount * 4), BINDINGS.vectors),
      createBuffer(new Uint32Array(1 + workgroupSize + invocationCount), BINDINGS.messages),
    ],
  };
}

function formatHeader({ options, workgroupSize, regions, declarations }: KernelContext): string {
  return [
    '#version 450',
    ...(options.wideFences ? ['#extension GL_KHR_memory_scope_semantics : require'] : []),
    ...(options.subgroupOperations ? ['#extension GL_KHR_shader_subgroup_arithmetic : require'] : []),
    `#define STORE_RESULTS() ${RESULT_STORES.join(' ').slice(0, -1)}`,
    `layout(local_size_x = ${workgroupSize}) in;`,
    'struct Record { uint key; uvec2 pair; };',
    'layout(push_constant) uniform Parameters { uint first; uint second; } parameters;',
    declareBuffer('source', 'readonly'),
    declareBuffer('result'),
    ...regions.map((region) => region.declaration),
    'uint globalState;',
    ...declarations,
  ].join('\n');
}

/**
 * Generates a compute kernel that is race-free and deterministic by construction: its results depend neither on the
 * order in which invocations run nor on the subgroup size. The same `seed` and `options` give the same kernel.
 */
export function generateKernel(seed: number, options: KernelOptions = {}): GeneratedKernel {
  const random = new Random(seed);
  const workgroupSize = random.pickItem([32, 32, 64]);
  const mask = workgroupSize - 1;
  const permutation = random.pickItem([`(${mask}u - lid)`, '(lid ^ 17u)', `((lid * 5u + 3u) & ${mask}u)`]);
  const kernel: KernelContext = {
    random,
    options,
    workgroupSize,
    regions: createRegions(random, workgroupSize, options),
    permutations: ['lid', 'lid', permutation],
    helpers: [],
    declarations: new Set(),
  };
  const functions = Array.from({ length: random.nextInteger(0, 2) }, () => generateHelper(kernel));
  functions.push(generateMain(kernel));
  const source = `${[formatHeader(kernel), ...functions].join('\n\n')}\n`;
  return { name: `kernel-${seed}`, source, workgroupSize, dispatch: createDispatch(kernel) };
}

/** Returns a seeded combination of options, so that a range of seeds covers all of them. */
export function pickKernelOptions(seed: number): KernelOptions {
  const random = new Random(~seed);
  return {
    surplusBarriers: random.nextBoolean(),
    wideFences: random.nextBoolean(),
    aliasedBindings: random.nextBoolean(0.3),
    messagePassing: random.nextBoolean(0.25),
    subgroupOperations: random.nextBoolean(0.3),
  };
}
