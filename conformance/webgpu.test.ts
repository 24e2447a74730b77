// Runs TensorFlow.js and three.js on Dawn, with and without the device wrapper.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { CLI_PATH, getDawnEnvironment, REPOSITORY_ROOT, runProgram, WGSL_PEERS_DIRECTORY } from './support/index.ts';
import { installEngines } from './support/install.ts';
import { writeFiles } from './support/packaging/workspace.ts';

const TIMEOUT = 300_000;
jest.setTimeout(TIMEOUT);

let directory, wrapperPath;

beforeAll(() => {
  directory = mkdtempSync(join(tmpdir(), 'fenceline-'));
  wrapperPath = join(directory, 'wrapper.mjs');
  // A bundle for the browser platform fails on any import of a Node module.
  const entryPoints = [join(REPOSITORY_ROOT, 'packages/webgpu/src/index.ts')];
  buildSync({ entryPoints, outfile: wrapperPath, bundle: true, format: 'esm', platform: 'browser' });
});

afterAll(() => rmSync(directory, { recursive: true }));

/** Returns the outputs and the reports of the wrapped run, after comparing it with a plain one. */
function runWorkload(name) {
  const args = [
    join(REPOSITORY_ROOT, 'conformance/support/engines/run.js'),
    name,
    installEngines(),
    WGSL_PEERS_DIRECTORY,
  ];
  const [plain, wrapped] = [args, [...args, wrapperPath]].map((list) =>
    JSON.parse(
      runProgram(process.execPath, list, { env: getDawnEnvironment(), timeout: TIMEOUT }).trim().split('\n').at(-1),
    ),
  );
  expect([plain.errors, wrapped.errors, wrapped.skippedCount]).toEqual([[], [], 0]);
  expect(wrapped.outputs).toEqual(plain.outputs);
  // A dispatch that Dawn rejects would leave equal zeros in both runs.
  expect(Object.keys(plain.outputs).filter((key) => new Set(plain.outputs[key]).size < 2)).toEqual([]);
  return wrapped;
}

const listNames = (reports, verdicts) =>
  reports.filter(({ verdict }) => verdicts.includes(verdict)).map(({ capture }) => capture.fileName);

test('the kernels of TensorFlow.js are clean, and its results are unchanged', () => {
  const { reports } = runWorkload('tfjs');
  expect(listNames(reports, ['bug', 'suspect', 'unknown'])).toEqual([]);
  expect(listNames(reports, ['proved']).length).toBeGreaterThanOrEqual(30);
  expect(reports.filter(({ capture }) => capture.code.includes('workgroupBarrier')).length).toBeGreaterThanOrEqual(10);
});

test('of the kernels of three.js only the one without its barrier is a bug, also for the command', () => {
  const { reports, outputs } = runWorkload('three');
  expect(outputs.bitonicSort).toEqual([...outputs.bitonicSort.keys()]);
  expect(reports.length).toBeGreaterThanOrEqual(20);
  expect(listNames(reports, ['bug', 'unknown'])).toEqual([expect.stringContaining('racingReversal')]);

  writeFiles(
    join(directory, 'captures'),
    Object.fromEntries(reports.map(({ capture }) => [capture.fileName, capture.code])),
  );
  const args = [CLI_PATH, 'check', '.', '--format', 'json', '--fail-on', 'none', '--timeout', '60'];
  const { files } = JSON.parse(runProgram(process.execPath, args, { cwd: join(directory, 'captures') }));
  expect(Object.fromEntries(files.map(({ file, verdict }) => [file, verdict]))).toEqual(
    Object.fromEntries(reports.map(({ capture, verdict }) => [capture.fileName, verdict])),
  );
});
