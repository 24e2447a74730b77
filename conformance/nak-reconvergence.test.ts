import { readFileSync } from 'node:fs';
import { subgroupDivergenceAnalysis, workgroupDivergenceAnalysis } from '@fenceline/analysis';
import { Builder, cloneModule, createAnalysisProvider, runPasses } from '@fenceline/ir';
import { inline } from '@fenceline/pass-inline';
import { nakAddBarriers } from '@fenceline/pass-nak-add-barriers';
import { varsToSsa } from '@fenceline/pass-vars-to-ssa';
import { readSpirv } from '@fenceline/spirv';
import {
  getFixturePath,
  hasPublicSets,
  listControlFlowModules,
  listFiles,
  listPublicModules,
  listSeeds,
} from './support/index.ts';
import { generateControlFlow } from './support/warp/graphs.ts';
import { traceLanes } from './support/warp/tangles.ts';
import { runWarp } from './support/warp/warp.ts';

function addBarriers(module, verify = true) {
  const lowered = cloneModule(module);
  runPasses(lowered, nakAddBarriers, { verify });
  return lowered;
}

/** Runs `lowered` with each seed at which `module` terminates, and returns the number of those runs. */
function checkReconvergence(module, lowered, seedCount, laneCount = 32) {
  let runCount = 0;
  for (let seed = 0; seed < seedCount; seed++) {
    const traces = traceLanes(module, laneCount, seed, 1000);
    if (!traces) continue;
    runWarp(lowered, traces, seed, seed);
    runCount++;
  }
  return runCount;
}

/** Makes each branch depend on a new divergent value, and gives each block an instruction whose lanes are checked. */
function makeBranchesDivergent(module) {
  const builder = new Builder(module);
  for (const block of module.functions.flatMap(({ blocks }) => blocks)) {
    const { opcode } = block.terminator;
    const isBranch = opcode === 'BranchConditional' || opcode === 'Switch';
    const type = isBranch ? block.terminator.getOperand(0).type : builder.types.getUint();
    const value = builder.setCursorAtEnd(block).create('ReadClockKHR', type, [builder.constants.getUint(3)]);
    if (isBranch) block.terminator.setOperand(0, value);
  }
  return module;
}

describe.each(listFiles(getFixturePath('mesa-output', 'nak', 'spv'), '.spv'))('$name', ({ path }) => {
  const module = readSpirv(readFileSync(path));
  runPasses(module, [inline, varsToSsa]);

  test('reconverges', () => expect(checkReconvergence(module, addBarriers(module), 24)).toBe(24));

  test('does not reconverge without any one of its syncs', () => {
    const listSyncs = ({ functions }) =>
      functions[0].blocks.flatMap((block) => block.toArray()).filter(({ opcode }) => opcode === 'bar_sync_nv');
    const syncCount = listSyncs(addBarriers(module)).length;
    expect(syncCount === 0).toBe(/uniform-(if|loop)\.spv/.test(path));
    for (let index = 0; index < syncCount; index++) {
      const lowered = addBarriers(module);
      listSyncs(lowered)[index].remove();
      expect(() => checkReconvergence(module, lowered, 24)).toThrow(/no reconvergence|deadlock/);
    }
  });
});

test.each(listControlFlowModules())('$name reconverges with divergent branches', (input) => {
  const module = makeBranchesDivergent(readSpirv(input.readBytes()));
  expect(checkReconvergence(module, addBarriers(module), 12)).toBeGreaterThan(0);
});

(hasPublicSets() ? test : test.skip)('the control-flow tests of Tint reconverge with divergent branches', () => {
  const failures = [];
  let terminatingCount = 0;
  for (const input of listPublicModules('tint-spv-cfg')) {
    const module = makeBranchesDivergent(readSpirv(input.readBytes()));
    try {
      if (checkReconvergence(module, addBarriers(module), 3, 8) > 0) terminatingCount++;
    } catch (error) {
      failures.push(`${input.name}: ${error.message}`);
    }
  }
  expect(failures).toEqual([]);
  expect(terminatingCount).toBeGreaterThan(120);
});

/** Throws if a value that `divergence` calls uniform differs in a tangle, or a uniform block runs without some lane. */
function checkDivergence(divergence, traces) {
  const valuesByTangle = new Map();
  for (const { instruction, value, tangle } of traces.flat()) {
    if (tangle.laneMask !== 2 ** traces.length - 1 && divergence.isUniformControlFlow(instruction.block)) {
      throw new Error(`${instruction.describe()} is not in uniform control flow`);
    }
    if (instruction.id === 0 || divergence.isDivergent(instruction)) continue;
    const values = valuesByTangle.get(tangle) ?? valuesByTangle.set(tangle, new Map()).get(tangle);
    if ((values.get(instruction) ?? value) !== value) throw new Error(`${instruction.describe()} is not uniform`);
    values.set(instruction, value);
  }
}

test('generated control-flow graphs reconverge, and the divergence analysis holds on them', () => {
  const seeds = listSeeds(10_100, 100_000);
  const failures = [];
  let runCount = 0;
  for (const seed of seeds) {
    const module = generateControlFlow(seed);
    // A quarter of the graphs keep their variables in memory, and another quarter are inlined.
    if (seed % 4 > 0) runPasses(module, seed % 4 === 1 ? [inline, varsToSsa] : varsToSsa);
    const traces = traceLanes(module, 6, seed);
    if (!traces) continue;
    try {
      const analysis = seed % 8 < 4 ? subgroupDivergenceAnalysis : workgroupDivergenceAnalysis;
      checkDivergence(createAnalysisProvider(module).get(analysis), traces);
      runPasses(module, nakAddBarriers, { verify: seed % 25 === 0 });
      runWarp(module, traces, seed, seed);
      runCount++;
    } catch (error) {
      failures.push(`seed ${seed}: ${error.message}`);
    }
  }
  expect(failures.slice(0, 10)).toEqual([]);
  expect(runCount).toBeGreaterThanOrEqual(10_000);
}, 1_200_000);
