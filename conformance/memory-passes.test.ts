import { Builder, getPointerRoot, getPostorder, PassManager, validateModule } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { runShader } from '@fenceline/sim';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import {
  compileGlsl,
  createCaseDispatch,
  findDifference,
  findMismatches,
  generateKernel,
  generateMemoryKernel,
  listBenchmarkKernels,
  listCorpus,
  listGlslCases,
  listSeeds,
  optimizeWithSpirvTools,
  pickKernelOptions,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const manager = new PassManager([standardPlugin]);

function optimize(spirv, pipeline, options = {}) {
  const module = readSpirv(spirv);
  manager.run(module, pipeline, options);
  return module;
}

function listInstructions(module, predicate) {
  const instructions = [];
  module.forEachInstruction((instruction) => predicate(instruction) && instructions.push(instruction));
  return instructions;
}

const isLoadOrStore = ({ opcode }) => opcode === 'Load' || opcode === 'Store';
const isSharedAccess = (instruction) => ['shared', 'ssbo', 'global'].includes(instruction.asMemoryAccess()?.mode);

describe('the k* cases after all', () => {
  /** The control barriers, subgroup operations and accesses to workgroup and buffer memory, in order. */
  const SEQUENCES = {
    k01: 'Load:src Store:box barrier Load:box barrier Store:box barrier Load:box Store:dst',
    k02: 'Store:cursor barrier AtomicIAdd:cursor Load:src Store:dst',
    k03: 'Load:src Store:few barrier Load:few Store:dst',
    k05: 'Load:src Store:item barrier Store:dst Load:dst Load:item Store:dst',
    k07: 'Load:src Store:quad barrier Load:quad Store:dst',
    k08: 'Load:src GroupNonUniformBroadcastFirst GroupNonUniformIAdd Store:dst',
    k09: 'Load:src Store:near barrier Load:near Store:relay barrier Load:relay Store:dst',
    k11: 'Load:src Store:duo barrier Load:duo Load:duo Store:duo barrier Load:duo Store:dst',
    k12: 'Store:bins barrier Load:src AtomicIAdd:bins barrier Load:bins Store:dst',
  };
  const cases = listGlslCases().filter(({ name }) => name.startsWith('k'));
  const getModule = (prefix) => optimize(cases.find(({ name }) => name.startsWith(prefix)).readBytes(), 'all');

  function describeInstruction(instruction) {
    const pointer = instruction.asMemoryAccess()?.pointer;
    const root = pointer && getPointerRoot(pointer);
    return root
      ? `${instruction.opcode}:${root.name || root.type.getOperand(1).name.toLowerCase()}`
      : instruction.opcode;
  }

  test.each(cases)('$name keeps the order of its accesses and barriers', ({ name }) => {
    const isListed = (instruction) => isSharedAccess(instruction) || instruction.getEffects().isConvergent;
    const sequence = listInstructions(getModule(name), isListed).map(describeInstruction).join(' ');
    expect(sequence).toBe(SEQUENCES[name.slice(0, 3)]);
  });

  test('k05 loads the running total in its loop', () => {
    const [load] = listInstructions(getModule('k05'), (instruction) => describeInstruction(instruction) === 'Load:dst');
    expect(getPostorder(load.block.getSuccessors(), (block) => block.getSuccessors()).includes(load.block)).toBe(true);
  });

  test('k07 stores one component', () => {
    const [store] = listInstructions(
      getModule('k07'),
      (instruction) => describeInstruction(instruction) === 'Store:quad',
    );
    expect(store.getOperand(1).type.opcode).toBe('TypeInt');
  });

  test('k08 scans in the block that breaks, not in the merge block of the loop', () => {
    const module = getModule('k08');
    const [{ block }] = listInstructions(module, ({ opcode }) => opcode === 'GroupNonUniformIAdd');
    const loopHeader = block.function.blocks.find(({ continueTarget }) => continueTarget);
    expect(block.getSuccessors().map(({ label }) => label.id)).toEqual([loopHeader.mergeBlock.label.id]);
  });

  test('k09 keeps the storage class of each barrier', () => {
    const barriers = listInstructions(getModule('k09'), ({ opcode }) => opcode === 'barrier');
    const [first, second] = barriers.map((barrier) => barrier.asBarrier().modes);
    expect([first.has('shared'), second.has('ssbo')]).toEqual([true, true]);
  });

  test('all of them compute the same buffers', async () => {
    const pairs = cases.map(({ name, source, readBytes }) => ({
      name,
      before: readBytes(),
      after: writeSpirv(getModule(name)),
      dispatch: createCaseDispatch(source),
    }));
    expect(await findMismatches(pairs)).toEqual([]);
  });
});

test('all leaves no more loads and stores than spirv-opt -O, and fewer on workgroup and buffer memory', () => {
  const kernels = listSeeds(15, 200).flatMap((seed) => [
    generateKernel(seed, pickKernelOptions(seed)),
    generateMemoryKernel(seed),
  ]);
  const inputs = [
    ...[...listGlslCases(), ...listBenchmarkKernels()].map(({ name, readBytes }) => ({ name, spirv: readBytes() })),
    ...kernels.map(({ name, source }) => ({ name, spirv: compileGlsl(source) })),
  ];
  const sharedCounts = { ours: 0, peer: 0 };
  const regressions = inputs.flatMap(({ name, spirv }) => {
    const ours = listInstructions(optimize(spirv, 'all'), isLoadOrStore);
    const peer = listInstructions(readSpirv(optimizeWithSpirvTools(spirv, ['-O'])), isLoadOrStore);
    sharedCounts.ours += ours.filter(isSharedAccess).length;
    sharedCounts.peer += peer.filter(isSharedAccess).length;
    return ours.length > peer.length ? [`${name}: ${ours.length} against ${peer.length}`] : [];
  });
  expect(regressions).toEqual([]);
  expect(sharedCounts.ours).toBeLessThan(sharedCounts.peer);
});

/** Makes a lowered memory kernel executable: each access through an offset pointer becomes accesses to an array of words. */
function raiseOffsetPointers(module) {
  const builder = new Builder(module);
  const { types, constants } = module;
  const word = types.getUint();
  const wordBlock = module.variables.find(({ type }) => type.getOperand(1).name === 'WordBlock').type;
  const views = new Map();
  const getView = (variable) => {
    const isShared = variable.operands[0] === 'Workgroup';
    if (!views.has(variable)) {
      const type = isShared
        ? types.getPointer('Workgroup', module.addGlobal('TypeArray', undefined, [word, constants.getUint(512)]))
        : wordBlock;
      views.set(variable, module.addGlobal('Variable', type, [variable.operands[0]]));
      module.copyAnnotations(variable, views.get(variable));
    }
    return [views.get(variable), isShared ? [] : [0]];
  };
  const isLowered = (instruction) => instruction.asMemoryAccess()?.pointer.opcode === 'offset_pointer';
  for (const instruction of listInstructions(module, isLowered)) {
    const { pointer, value } = instruction.asMemoryAccess();
    const [view, indices] = getView(pointer.getOperand(0));
    const type = pointer.type.getOperand(1);
    const { length = 1, element = type } = type.asType();
    const convert = (operand, target) =>
      operand.type === target ? operand : builder.create('Bitcast', target, [operand]);
    builder.setCursorBefore(instruction);
    const start = builder.create('UDiv', word, [pointer.getOperand(1), constants.getUint(4)]);
    const pointers = Array.from({ length }, (_, index) =>
      builder.createAccessChain(view, [...indices, builder.create('IAdd', word, [start, constants.getUint(index)])]),
    );
    if (instruction.opcode === 'Load') {
      const components = pointers.map((wordPointer) => convert(builder.createLoad(wordPointer), element));
      instruction.replaceWith(length === 1 ? components[0] : builder.create('CompositeConstruct', type, components));
    } else if (instruction.opcode === 'Store') {
      pointers.forEach((wordPointer, index) =>
        builder.createStore(wordPointer, convert(length === 1 ? value : builder.createExtract(value, [index]), word)),
      );
      instruction.remove();
    } else {
      instruction.setOperand(0, pointers[0]);
    }
  }
  for (const pointer of listInstructions(module, ({ opcode }) => opcode === 'offset_pointer')) pointer.remove();
}

describe('generated memory kernels compute the same buffers', () => {
  const MEMORY_PASSES = 'copy-prop-vars,dead-write-vars,combine-stores,load-store-vectorize';
  const LOWERED = 'inline,cleanup,lower-explicit-io,load-store-vectorize(robustBuffers=false)';

  const PIPELINES = ['all', MEMORY_PASSES, `${LOWERED},${MEMORY_PASSES}`];

  function createPairs(seed) {
    const { name, source, dispatch } = generateMemoryKernel(seed);
    const before = compileGlsl(source);
    return PIPELINES.map((pipeline) => {
      const module = optimize(before, pipeline);
      if (pipeline.startsWith(LOWERED)) raiseOffsetPointers(module);
      return { name: `${name} after ${pipeline}`, before, after: writeSpirv(module), dispatch };
    });
  }

  test.each(listSeeds(24, 500))('in the simulator, without a race, for seed %i', (seed) => {
    const pairs = createPairs(seed);
    const expected = runShader(readSpirv(pairs[0].before), pairs[0].dispatch);
    expect([expected.status, expected.violations.length]).toEqual(['completed', 0]);
    for (const { name, after, dispatch } of pairs) {
      const { buffers, violations } = runShader(readSpirv(after), dispatch);
      const problem = validateSpirv(after) ?? violations[0]?.kind ?? findDifference(expected.buffers, buffers);
      expect({ name, problem }).toEqual({ name, problem: undefined });
    }
  });

  // lavapipe takes about a second to compile each of these kernels.
  test.each(listSeeds(1, 20))('on lavapipe for seed %i', async (seed) => {
    expect(await findMismatches(createPairs(seed))).toEqual([]);
  });
});

test('the lowered and vectorised corpus is valid IR with fewer accesses', () => {
  let mergedCount = 0;
  for (const { readBytes } of sampleSweep(listCorpus(), 25)) {
    const module = optimize(readBytes(), 'lower-explicit-io');
    mergedCount += listInstructions(module, isLoadOrStore).length;
    manager.run(module, 'load-store-vectorize');
    expect(validateModule(module)).toEqual([]);
    mergedCount -= listInstructions(module, isLoadOrStore).length;
  }
  expect(mergedCount).toBeGreaterThan(0);
});
