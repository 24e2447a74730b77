import { checkModule, type CheckResult, VERDICTS } from '@fenceline/check';
import { readSpirv } from '@fenceline/spirv';
import { listCorpus, listGlslCases } from '../../conformance/support/index.ts';
import { computeMedian, measureCpuSeconds } from '../measure.ts';
import type { Comparison, Measurement, Suite } from '../suite.ts';

const TOOL = 'Fenceline';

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
  const seconds = inputs.map((bytes) => measureCpuSeconds(() => results.push(checkModule(readSpirv(bytes)))));
  return { median: 1000 * computeMedian(seconds), results };
}

const suite: Suite = {
  title: 'Checking',
  method:
    'Times are the CPU time of a whole check on one thread, from the binary or the text to the verdict, with the ' +
    'compiler threads of V8 included. A check runs as many dispatches as it needs, within the default timeout.',
  run({ sampleInputs }) {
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
    ];
  },
};

export default suite;
