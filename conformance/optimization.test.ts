import { Builder, PassManager } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import {
  compileGlsl,
  compileGlslFile,
  createCaseDispatch,
  findKernelMismatches,
  findMismatches,
  generateKernel,
  hasPublicSets,
  listControlFlowModules,
  listCorpus,
  listGlslCases,
  listPublicModules,
  listSeeds,
  optimizeWithSpirvTools,
  pickKernelOptions,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const manager = new PassManager([standardPlugin]);
const testPublic = hasPublicSets() ? test : test.skip;
const createKernels = (count, fullCount) =>
  listSeeds(count, fullCount).map((seed) => generateKernel(seed, pickKernelOptions(seed)));

function optimize(bytes, pipeline = 'all') {
  const module = readSpirv(bytes);
  manager.run(module, pipeline);
  return writeSpirv(module);
}

function countInstructions(bytes, isCounted = () => true) {
  let count = 0;
  readSpirv(bytes).forEachInLayoutOrder((instruction) => (count += Number(isCounted(instruction))));
  return count;
}

/** Lists the inputs whose output is invalid or not a fixed point. Some public inputs are invalid themselves. */
function findFailures(inputs, pipeline = 'all') {
  return inputs.flatMap(({ name, readBytes }) => {
    const bytes = readBytes();
    const module = readSpirv(bytes);
    manager.run(module, pipeline);
    if (pipeline === 'all' && manager.run(module, pipeline).madeProgress) return [`${name}: not a fixed point`];
    const error = validateSpirv(writeSpirv(module));
    return error && !validateSpirv(bytes) ? [`${name}: ${error}`] : [];
  });
}

describe('the output passes spirv-val', () => {
  test.each(['cleanup', 'all'])('for %s on the corpus', (pipeline) => {
    expect(findFailures(sampleSweep(listCorpus(), 20), pipeline)).toEqual([]);
  });

  test('for the cases and the control-flow modules', () => {
    expect(findFailures([...listGlslCases(), ...listControlFlowModules()])).toEqual([]);
  });

  testPublic.each(['dat3m', 'spirv-cross', 'tint-spv-cfg'])('for %s', (set) => {
    expect(findFailures(listPublicModules(set))).toEqual([]);
  });
});

describe('awkward control flow stays valid when it is inlined', () => {
  /** Moves each entry point to a new function that calls the old one from a loop header and from a continue construct. */
  function wrapEntryPoints(bytes) {
    const module = readSpirv(bytes);
    const builder = new Builder(module);
    for (const entryPoint of module.entryPoints) {
      const callee = entryPoint.function;
      const caller = module.createFunction(callee.declaration.type);
      builder.setCursorAtEnd(caller.createBlock()).pushLoop();
      builder.createBreakIf(module.constants.getUndefined(module.types.getBool()));
      builder.popLoop();
      builder.create('Return', undefined);
      const header = caller.blocks.find((block) => block.continueTarget);
      for (const block of [header, header.continueTarget]) builder.setCursorAtEnd(block).createCall(callee);
      entryPoint.instruction.setOperand(1, caller.declaration);
      for (const mode of module.sections.executionModes) {
        if (mode.operands[0] === callee.declaration) mode.setOperand(0, caller.declaration);
      }
    }
    return writeSpirv(module);
  }

  function expectValid(inputs) {
    const wrapped = inputs.map(({ name, readBytes }) => ({ name, readBytes: () => wrapEntryPoints(readBytes()) }));
    expect(validateSpirv(wrapped[0].readBytes())).toBeUndefined();
    expect(findFailures(wrapped, 'inline')).toEqual([]);
    expect(findFailures(wrapped, 'vars-to-ssa,inline,vars-to-ssa')).toEqual([]);
    expect(findFailures(wrapped)).toEqual([]);
  }

  test('for the control-flow modules', () => expectValid(listControlFlowModules()));
  testPublic.each(['spirv-cross', 'tint-spv-cfg'])('for %s', (set) =>
    expectValid(sampleSweep(listPublicModules(set), 60)),
  );
});

describe.each(['-g', '-gVS'])('debug information from %s', (debug) => {
  const countStatements = (bytes) => countInstructions(bytes, (instruction) => instruction.block !== undefined);

  test('stays valid and changes no decision', () => {
    const compilers = [
      ...sampleSweep(listGlslCases(), 5).map(
        ({ path }) =>
          (options) =>
            compileGlslFile(path, options),
      ),
      ...createKernels(3, 40).map(
        ({ source }) =>
          (options) =>
            compileGlsl(source, options),
      ),
    ];
    for (const compile of compilers) {
      const output = optimize(compile({ debug }));
      expect(validateSpirv(output)).toBeUndefined();
      expect(countStatements(output)).toBe(countStatements(optimize(compile({}))));
    }
  });
});

describe('buffers are bit-identical on lavapipe', () => {
  test('for the clean cases', async () => {
    // The order of atomics decides the results of a case with an advisory.
    const cases = listGlslCases().filter(({ expected }) => expected.verdict === 'clean' && !expected.advisory);
    const pairs = cases.map(({ name, source, readBytes }) => ({
      name,
      before: readBytes(),
      after: optimize(readBytes()),
      dispatch: createCaseDispatch(source),
    }));
    expect(await findMismatches(pairs)).toEqual([]);
  });

  test('for generated kernels', async () => {
    const transform = (bytes) => {
      const output = optimize(bytes);
      expect(validateSpirv(output)).toBeUndefined();
      return output;
    };
    expect(await findKernelMismatches(createKernels(24, 1000), transform)).toEqual([]);
  });

  test('for generated kernels that are inlined in SSA form', async () => {
    const transform = (bytes) => optimize(bytes, 'cleanup,eliminate-common-subexpressions,inline,cleanup');
    expect(await findKernelMismatches(createKernels(8, 200), transform)).toEqual([]);
  });

  test('unless a pass ignores barriers', async () => {
    // A load from workgroup or buffer memory moves above the barrier before it.
    const hoistLoads = {
      name: 'hoist-loads',
      apiVersion: 1,
      run: ({ module }) =>
        module.forEachBarrier(({ instruction }) => {
          let load = instruction.next;
          while (load && !['shared', 'ssbo'].includes(load.asMemoryAccess()?.mode)) load = load.next;
          if (load?.opcode === 'Load') load.block.insert(instruction, load.next);
        }),
    };
    const mismatches = await findKernelMismatches(createKernels(10, 10), (bytes) =>
      optimize(bytes, ['all', hoistLoads]),
    );
    expect(mismatches.filter(({ message }) => message.startsWith('buffer')).length).toBeGreaterThan(0);
  });
});

test('cleanup leaves at most 2% more instructions than SPIRV-Tools on the corpus', () => {
  const flags = ['--ssa-rewrite', '--simplify-instructions', '--eliminate-dead-code-aggressive'];
  const inputs = sampleSweep(listCorpus(), 40).map((kernel) => kernel.readBytes());
  const countAll = (transform) => inputs.reduce((sum, bytes) => sum + countInstructions(transform(bytes)), 0);
  const peerCount = countAll((bytes) => optimizeWithSpirvTools(bytes, flags));
  expect(countAll((bytes) => optimize(bytes, 'cleanup'))).toBeLessThanOrEqual(1.02 * peerCount);
});
