// Mutation testing of the barrier passes and the conflict analysis. See docs/testing.md.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Instrumenter, type InstrumentResult } from '@stryker-mutator/instrumenter';
import { build, type Plugin } from 'esbuild';
import fc from 'fast-check';
import { compileTests, runWithTimeout, type UnitTest } from './test-runner.ts';

const PASSES = ['pass-combine-barriers', 'pass-narrow-barriers', 'pass-remove-barriers'];
const SOURCE_DIRECTORIES = [
  ...PASSES.map((name) => `packages/${name}/src`),
  ...['barriers', 'conflicts', 'indices'].map((name) => `packages/analysis/src/${name}`),
];
const TEST_DIRECTORIES = [...PASSES, 'analysis'].map((name) => `packages/${name}/test`);
const TIMEOUT_MILLISECONDS = 30_000;

/** A mutant that executes this many times more often than the original code is assumed not to terminate. */
const HIT_LIMIT_FACTOR = 100;

type Mutant = InstrumentResult['mutants'][number];
type HitCounts = Record<string, number>;

/** The global through which Stryker's instrumented code selects a mutant and records coverage. */
interface StrykerState {
  activeMutant?: string;
  currentTestId?: string;
  hitCount?: number;
  hitLimit?: number;
  mutantCoverage?: { static: HitCounts; perTest: Record<string, HitCounts> };
}

function setState(state: StrykerState): StrykerState {
  Object.assign(globalThis, { __stryker__: state });
  return state;
}

function listFiles(directories: readonly string[], suffix: string): string[] {
  return directories
    .flatMap((directory) => readdirSync(directory).map((name) => join(directory, name)))
    .filter((path) => path.endsWith(suffix));
}

function instrumentSources(): Promise<InstrumentResult> {
  const logger = new Proxy({}, { get: () => () => false }) as ConstructorParameters<typeof Instrumenter>[0];
  const files = listFiles(SOURCE_DIRECTORIES, '.ts').map((name) => ({
    name,
    content: readFileSync(name, 'utf8'),
    mutate: true,
  }));
  return new Instrumenter(logger).instrument(files, { plugins: null, excludedMutations: [], ignorers: [] });
}

async function bundleTests({ files }: InstrumentResult): Promise<string> {
  const contentsByPath = new Map(files.map(({ name, content }) => [resolve(name), content]));
  const loadInstrumented: Plugin = {
    name: 'load-instrumented',
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        contentsByPath.has(path) ? { contents: contentsByPath.get(path), loader: 'ts' } : undefined,
      ),
  };
  const imports = listFiles(TEST_DIRECTORIES, '.test.ts').map((path) => `import ${JSON.stringify(resolve(path))};`);
  const { outputFiles } = await build({
    stdin: { contents: imports.join('\n'), resolveDir: '.' },
    bundle: true,
    write: false,
    platform: 'node',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL('packages/testing/src/index.ts')) },
    // The packages declare `sideEffects: false`, which would drop the test files.
    ignoreAnnotations: true,
    plugins: [loadInstrumented],
  });
  return outputFiles[0]!.text;
}

/** Runs every test without a mutant. Returns the hit counts of loading the modules, and those of each test. */
function measureCoverage(loadTests: () => UnitTest[]): { loading: HitCounts; tests: HitCounts[] } {
  const state = setState({});
  const tests = loadTests().map(({ name, run }, index) => {
    state.currentTestId = String(index);
    try {
      run();
    } catch (cause) {
      throw new Error(`The test "${name}" fails without a mutant.`, { cause });
    }
    return state.mutantCoverage!.perTest[index] ?? {};
  });
  return { loading: state.mutantCoverage!.static, tests };
}

function testMutant(
  { id }: Mutant,
  loadTests: () => UnitTest[],
  coverage: ReturnType<typeof measureCoverage>,
): 'killed' | 'survived' | 'uncovered' {
  const testIndices = [...coverage.tests.keys()].filter((index) => coverage.loading[id] ?? coverage.tests[index]![id]);
  if (testIndices.length === 0) return 'uncovered';
  const hitCount = coverage.tests.reduce((sum, counts) => sum + (counts[id] ?? 0), coverage.loading[id] ?? 0);
  setState({ activeMutant: id, hitCount: 0, hitLimit: hitCount * HIT_LIMIT_FACTOR });
  try {
    const tests = loadTests();
    for (const index of testIndices) runWithTimeout(tests[index]!.run, TIMEOUT_MILLISECONDS);
    return 'survived';
  } catch {
    return 'killed';
  }
}

function formatMutant({ fileName, location: { start, end }, replacement }: Mutant): string {
  const line = readFileSync(fileName, 'utf8').split('\n')[start.line]!;
  const original = line.slice(start.column, start.line === end.line ? end.column : undefined);
  return `${fileName}:${start.line + 1}: ${original} -> ${replacement.replace(/\s+/g, ' ')}`;
}

const { values } = parseArgs({
  options: { sample: { type: 'string', default: '250' }, seed: { type: 'string', default: '1' } },
});
const [sampleSize, seed] = [Number(values.sample), Number(values.seed)];
if (!Number.isInteger(sampleSize) || sampleSize < 1 || !Number.isInteger(seed))
  throw new Error('--sample must be a positive integer, and --seed an integer.');

const instrumented = await instrumentSources();
const length = Math.min(sampleSize, instrumented.mutants.length);
const subsets = fc.subarray([...instrumented.mutants], { minLength: length, maxLength: length });
const mutants = fc.sample(subsets, { seed, numRuns: 1, unbiased: true })[0]!;
const loadTests = compileTests(await bundleTests(instrumented));
const coverage = measureCoverage(loadTests);
console.log(`Running ${coverage.tests.length} tests on ${length} of ${instrumented.mutants.length} mutants.`);

let killedCount = 0;
for (const mutant of mutants) {
  const status = testMutant(mutant, loadTests, coverage);
  if (status === 'killed') killedCount++;
  else console.log(`${status} ${formatMutant(mutant)}`);
}
console.log(`Killed ${killedCount} of ${length} mutants (${((100 * killedCount) / length).toFixed(1)}%).`);
