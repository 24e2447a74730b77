import { checkModule, type CheckResult, checkWgsl, VERDICTS } from '@fenceline/check';
import { readSpirv } from '@fenceline/spirv';
import {
  createCaseDispatch,
  importWgslReflect,
  listCorpus,
  listGlslCases,
  listWgslCases,
  type ShaderCase,
} from '../../conformance/support/index.ts';
import { computeMedian, measureCpuSeconds, measureWarmSeconds } from '../measure.ts';
import type { Comparison, Measurement, Suite } from '../suite.ts';

const TOOL = 'Fenceline';
const PEER = 'wgsl_reflect detectRaces';

function createComparison(
  workload: string,
  unit: string,
  higherIsBetter: boolean,
  ...measurements: Measurement[]
): Comparison {
  return { workload, unit, higherIsBetter, measurements };
}

function measureChecks(inputs: readonly Uint8Array[]): { median: number; results: CheckResult[] } {
  const results: CheckResult[] = [];
  const seconds = inputs.map((bytes) =>
    measureCpuSeconds(() => results.push(checkModule(readSpirv(bytes), { timeout: 60_000 }))),
  );
  return { median: 1000 * computeMedian(seconds), results };
}

async function compareWithPeer(): Promise<Comparison[]> {
  const { detectRaces } = await importWgslReflect();
  const cases = listWgslCases().map((input) => ({ ...input, buffers: createCaseDispatch(input.source).buffers }));
  const runPeer = ({ source, buffers }: (typeof cases)[number]): boolean | undefined => {
    const bindGroup = Object.fromEntries(buffers.map(({ data }, binding) => [binding, data.slice().buffer]));
    try {
      const { races, errors } = detectRaces(source, 'main', [2, 1, 1], { 0: bindGroup });
      return races.length + errors.length > 0;
    } catch {
      return undefined;
    }
  };
  const runOwn = ({ source }: ShaderCase): boolean => checkWgsl(source).findings.length > 0;
  const compare = (
    workload: string,
    unit: string,
    higherIsBetter: boolean,
    measure: (run: typeof runPeer) => number,
  ): Comparison =>
    createComparison(
      workload,
      unit,
      higherIsBetter,
      { tool: TOOL, value: measure(runOwn) },
      { tool: PEER, isPeer: true, value: measure(runPeer) },
    );
  const faulty = cases.filter(({ expected }) => expected.verdict !== 'clean');
  const clean = cases.filter(({ expected }) => expected.verdict === 'clean');
  return [
    compare('WGSL cases, mean time', 'ms', false, (run) => (1000 * measureWarmSeconds(cases, run)) / cases.length),
    compare(`WGSL faults reported, of ${faulty.length}`, 'cases', true, (run) => faulty.filter(run).length),
    compare(
      `Clean WGSL cases passed, of ${clean.length}`,
      'cases',
      true,
      (run) => clean.filter((input) => run(input) === false).length,
    ),
  ];
}

const suite: Suite = {
  title: 'Checking',
  method:
    'Times are the CPU time of a whole check on one thread, from the binary or the text to the verdict, with the ' +
    'compiler threads of V8 included. A check runs as many dispatches as it needs; `detectRaces` runs one of the same size. ' +
    'A race or an error of `detectRaces` counts as a report, whatever its kind, and an exception as a wrong answer. The labels of the cases are model-labelled.',
  async run({ sampleInputs }) {
    const cases = measureChecks(listGlslCases().map((input) => input.readBytes()));
    const corpus = measureChecks(sampleInputs(listCorpus()).map((kernel) => kernel.readBytes()));
    const peakMegabytes = process.resourceUsage().maxRSS / 1000;
    const shares = VERDICTS.map((verdict) => {
      const value =
        (100 * corpus.results.filter((result) => result.verdict === verdict).length) / corpus.results.length;
      return createComparison(`Corpus, ${verdict}`, '%', verdict === 'proved' || verdict === 'tested', {
        tool: TOOL,
        value,
      });
    });
    return [
      createComparison('GLSL cases, median time', 'ms', false, { tool: TOOL, value: cases.median }),
      createComparison('Corpus, median time', 'ms', false, { tool: TOOL, value: corpus.median }),
      createComparison('Peak memory of the process', 'MB', false, { tool: TOOL, value: peakMegabytes }),
      ...shares,
      ...(await compareWithPeer()),
    ];
  },
};

export default suite;
