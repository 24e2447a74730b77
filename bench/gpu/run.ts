import { rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { REPOSITORY_ROOT, describeDevice } from '../../conformance/support/index.ts';
import { parseCount, runCommand } from '../command.ts';
import { computeGeometricMean } from '../measure.ts';
import { publishResult } from '../report/page.ts';
import { formatTable } from '../report/table.ts';
import { type Comparison, type SuiteResult, computeSpeedup } from '../suite.ts';
import { compileVariants, copyRuntime } from './prepare.ts';
import { ROUND_COUNT, type TimingOptions, timeKernels } from './time.ts';
import { VARIANTS } from './variants.ts';

const USAGE = `Usage: npm run bench:gpu -- [options]

  --device NAME    Use the device whose name contains NAME (default: the first discrete GPU)
  --lavapipe       Use the installed software driver, which checks results but says nothing about speed
  --workgroups N   Workgroups in a dispatch (default: 16384)
  --runs N         Timed dispatches in a round (default: 100 on a GPU, otherwise 1)
  --write          Store the results and regenerate docs/benchmarks.md (on a GPU only)
  --prepare DIR    Only compile, and make DIR runnable with: node DIR/bench/gpu/run.js --run DIR
  --run DIR        Only time the kernels in DIR; on a GPU, also write DIR/gpu.json`;

function parseOptions(): Partial<Record<'device' | 'workgroups' | 'runs' | 'prepare' | 'run', string>> &
  Partial<Record<'lavapipe' | 'write' | 'help', boolean>> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const options = { device: text, workgroups: text, runs: text, prepare: text, run: text };
  return parseArgs({ options: { ...options, lavapipe: flag, write: flag, help: flag } }).values;
}

function summarizeKernels(comparisons: Comparison[]): Comparison {
  const measurements = VARIANTS.map(({ tool, isPeer }, index) => ({
    tool,
    isPeer,
    value: computeGeometricMean(comparisons.map((comparison) => comparison.measurements[index]!.value)),
  }));
  return { ...comparisons[0]!, workload: 'Geometric mean', measurements };
}

async function measureKernels(directory: string, deviceName: string, options: TimingOptions): Promise<SuiteResult> {
  console.log(`${deviceName}, ${options.workgroupCount} workgroups\n`);
  const kernels = await timeKernels(directory, options);
  const summary = summarizeKernels(kernels);
  const comparisons = [...kernels, summary];
  const speedup = computeSpeedup(summary, summary.measurements.at(-1)!)!;
  console.log(
    `${formatTable(comparisons)}\n\nAll results are identical. Geometric mean speedup: ${speedup.toFixed(2)}x`,
  );
  const method =
    `The kernels in \`fixtures/benchmarks\` run at ${options.workgroupCount.toLocaleString('en-US')} workgroups. Each ` +
    `figure is the median of ${ROUND_COUNT * options.runCount} dispatches, timed on the device with timestamp queries ` +
    'and with robust buffer access off. All variants of a kernel give bit-identical buffers.';
  return { title: 'Kernel time on a GPU', method, command: 'npm run bench:gpu', hardware: deviceName, comparisons };
}

await runCommand(async () => {
  const values = parseOptions();
  if (values.help) return console.log(USAGE);
  const workgroupCount = parseCount('workgroups', values.workgroups ?? '16384');
  const runCount = values.runs === undefined ? undefined : parseCount('runs', values.runs);
  const defaultDirectory = join(REPOSITORY_ROOT, '.cache', 'bench-gpu');
  const directory = resolve(values.prepare ?? values.run ?? defaultDirectory);
  if (directory === defaultDirectory && !values.run) rmSync(directory, { recursive: true, force: true });
  if (!values.run) compileVariants(directory);
  if (values.prepare) return copyRuntime(directory);

  const driver = values.lavapipe ? 'lavapipe' : 'system';
  const deviceOptions = {
    driver,
    deviceName: values.device,
    robustAccess: false,
    timeoutMilliseconds: 600_000,
  } as const;
  const device = await describeDevice(deviceOptions).catch((error: Error) => {
    throw new Error(`${error.message} Without a Vulkan driver, pass --lavapipe.`, { cause: error });
  });
  if (values.write && !device.isGpu) throw new Error(`--write needs a GPU, and ${device.name} is a software device.`);
  const options = { ...deviceOptions, workgroupCount, runCount: runCount ?? (device.isGpu ? 100 : 1) };
  const result = await measureKernels(directory, device.name, options);
  if (!device.isGpu) return console.log('This is a software device: its times do not predict those of a GPU.');
  writeFileSync(join(directory, 'gpu.json'), `${JSON.stringify(result, undefined, 2)}\n`);
  if (values.write) await publishResult('gpu', result);
});
