import { copyFileSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import {
  CLI_PATH,
  getToolPath,
  listCorpus,
  REPOSITORY_ROOT,
  runProgram,
  withTemporaryDirectory,
} from '../../conformance/support/index.ts';
import { computeMedian } from '../measure.ts';
import type { Comparison, Measurement, Suite } from '../suite.ts';

const START_UP_ROUND_COUNT = 21;
const MAXIMUM_LOOP_INPUT_COUNT = 100;
const COPY_COUNT = 5;

/** Preloaded into the command. Worker threads are part of its process, so one figure covers them. */
const MEMORY_PROBE = `if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeFileSync('peak-memory', String(process.resourceUsage().maxRSS)));
}`;

/** The environment is empty, because variables such as `NODE_EXTRA_CA_CERTS` slow down every start of Node. */
function measureSeconds(command: string, args: readonly string[], cwd: string): number {
  const start = performance.now();
  runProgram(command, args, { cwd, env: {} });
  return (performance.now() - start) / 1000;
}

function measureStartUp(directory: string): Comparison {
  copyFileSync(join(REPOSITORY_ROOT, 'packages', 'cli', 'demo', 'reduce.wgsl'), join(directory, 'small.wgsl'));
  runProgram(process.execPath, [CLI_PATH, 'opt', 'small.wgsl', '--passes', 'none', '-o', 'small.spv'], {
    cwd: directory,
  });
  const tools = [
    { tool: '`node -e 0`', args: ['-e', '0'] },
    { tool: '`fenceline info`, SPIR-V', args: [CLI_PATH, 'info', 'small.spv'] },
    { tool: '`fenceline opt`, SPIR-V', args: [CLI_PATH, 'opt', 'small.spv', '-o', 'out.spv'] },
    { tool: '`fenceline opt`, WGSL', args: [CLI_PATH, 'opt', 'small.wgsl', '-o', 'out.wgsl'] },
  ];
  const rounds = Array.from({ length: START_UP_ROUND_COUNT }, () =>
    tools.map(({ args }) => measureSeconds(process.execPath, args, directory)),
  );
  const measurements = tools.map(({ tool }, index) => ({
    tool,
    value: 1000 * computeMedian(rounds.map((round) => round[index]!)),
  }));
  return { workload: 'One small file', unit: 'ms', higherIsBetter: false, measurements };
}

function getMegabytes(paths: readonly string[]): number {
  return paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6;
}

function measureSpirvOptLoop(paths: readonly string[], directory: string): Measurement {
  const sample = paths.filter((_path, index) => index % Math.ceil(paths.length / MAXIMUM_LOOP_INPUT_COUNT) === 0);
  const seconds = sample.reduce(
    (sum, path) =>
      sum + measureSeconds(getToolPath('spirv-opt'), ['--skip-validation', path, '-o', 'out.spv'], directory),
    0,
  );
  return { tool: '`spirv-opt` loop, no passes', isPeer: true, value: getMegabytes(sample) / seconds };
}

function measureDirectory(paths: readonly string[], directory: string): Comparison[] {
  for (let copyIndex = 0; copyIndex < COPY_COUNT; copyIndex++) {
    mkdirSync(join(directory, 'input', String(copyIndex)), { recursive: true });
    for (const path of paths) symlinkSync(path, join(directory, 'input', String(copyIndex), basename(path)));
  }
  writeFileSync(join(directory, 'probe.cjs'), MEMORY_PROBE);
  const runOpt = (input: string, args: readonly string[]): { seconds: number; peakMegabytes: number } => ({
    seconds: measureSeconds(
      process.execPath,
      ['-r', './probe.cjs', CLI_PATH, 'opt', input, '-o', 'output', ...args],
      directory,
    ),
    peakMegabytes: (Number(readFileSync(join(directory, 'peak-memory'), 'utf8')) * 1024) / 1e6,
  });
  const threadCounts = [...new Set([1, Math.min(2, availableParallelism()), availableParallelism()])];
  const comparePipeline = (pipeline: string, peers: Measurement[]): Comparison => ({
    workload: `Corpus, \`--passes ${pipeline}\``,
    unit: 'MB/s',
    higherIsBetter: true,
    measurements: [
      ...threadCounts.map((count) => ({
        tool: `\`--jobs ${count}\``,
        value: getMegabytes(paths) / runOpt('input/0', ['--passes', pipeline, '--jobs', String(count)]).seconds,
      })),
      ...peers,
    ],
  });
  const measurements = [
    { tool: `${paths.length} files`, value: runOpt('input/0', []).peakMegabytes },
    { tool: `${paths.length * COPY_COUNT} files`, value: runOpt('input', []).peakMegabytes },
  ];
  return [
    comparePipeline('none', [measureSpirvOptLoop(paths, directory)]),
    comparePipeline('barriers', []),
    { workload: 'Peak memory of `fenceline opt`', unit: 'MB', higherIsBetter: false, measurements },
  ];
}

const suite: Suite = {
  title: 'The command line',
  method:
    'Wall-clock time of whole processes in an empty environment, with start-up and file access. The small file is the ' +
    'shader of `npm start`. Memory is the peak resident set with the default options, on the corpus and on ' +
    `${COPY_COUNT} copies of it.`,
  run({ sampleInputs }) {
    const paths = sampleInputs(listCorpus()).map(({ path }) => path);
    return withTemporaryDirectory((directory) => [measureStartUp(directory), ...measureDirectory(paths, directory)]);
  },
};

export default suite;
