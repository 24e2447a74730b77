import { type CheckResult, checkWgsl } from '@fenceline/check';
import { readWgsl } from '@fenceline/wgsl';
import {
  createWgslDispatch,
  hasPublicSets,
  importWgslReflect,
  listPublicWgsl,
  listWgslCases,
  type WgslInput,
  type WgslReflectModule,
} from '../../conformance/support/index.ts';
import { LONG_WARM_UP_SECONDS, measureWarmSeconds, warmUp } from '../measure.ts';
import type { Comparison, Suite } from '../suite.ts';

/** The two tools' checks of one dispatch. The peer's result is `undefined` if it throws. */
interface Workload {
  runFenceline(): CheckResult;
  runPeer(): ReturnType<WgslReflectModule['detectRaces']> | undefined;
}

function createWorkload({ source }: WgslInput, { detectRaces }: WgslReflectModule): Workload {
  const { entryPoint, workgroupCount, buffers } = createWgslDispatch(
    readWgsl(source, { onDiagnostic: () => undefined }),
  );
  return {
    runFenceline: () => checkWgsl(source, { entryPoint, workgroupCount, buffers }),
    runPeer() {
      const bindGroups: Record<number, Record<number, unknown>> = {};
      for (const { bindings, data, type } of buffers) {
        const { set = 0, binding } = bindings[0]!;
        const { buffer } = data.slice();
        (bindGroups[set] ??= {})[binding] = type === 'uniform' ? { uniform: buffer } : buffer;
      }
      // It prints each construct that it cannot execute, and goes on.
      const printError = console.error;
      const printed: string[] = [];
      console.error = (message) => void printed.push(String(message));
      try {
        const { races, errors } = detectRaces(source, entryPoint!, [...workgroupCount], bindGroups);
        return printed.length > 0 && races.length + errors.length === 0 ? undefined : { races, errors };
      } catch {
        return undefined;
      } finally {
        console.error = printError;
      }
    },
  };
}

function createComparison(
  workload: string,
  unit: string,
  higherIsBetter: boolean,
  value: number,
  peerValue: number,
): Comparison {
  const measurements = [
    { tool: 'Fenceline', value },
    // A ratio of two counts says nothing, so only speeds have a peer.
    { tool: 'wgsl_reflect detectRaces', value: peerValue, isPeer: unit.endsWith('/s') },
  ];
  return { workload, unit, higherIsBetter, measurements };
}

function compareSpeed(name: string, workloads: readonly Workload[]): Comparison {
  const supported = workloads.filter(({ runPeer }) => runPeer()?.errors.length === 0);
  const [rate, peerRate] = (['runFenceline', 'runPeer'] as const).map((key) => {
    const runWorkload = (workload: Workload): unknown => workload[key]();
    warmUp(supported, runWorkload);
    return supported.length / measureWarmSeconds(supported, runWorkload);
  });
  return createComparison(
    `${name}, ${supported.length} of ${workloads.length}`,
    'dispatches/s',
    true,
    rate!,
    peerRate!,
  );
}

function compareScores(peer: WgslReflectModule): Comparison[] {
  const outcomes = listWgslCases().map((input) => {
    const { runFenceline, runPeer } = createWorkload(input, peer);
    const { findings, reason } = runFenceline();
    const peerResult = runPeer();
    const isPeerFlagged =
      peerResult !== undefined &&
      (peerResult.races.length > 0 || peerResult.errors.some((error) => /barrier/i.test(error)));
    return {
      isFaulty: input.expected.verdict !== 'clean',
      own: findings.length > 0 ? 'flagged' : reason ? 'failed' : 'passed',
      peer: isPeerFlagged ? 'flagged' : peerResult?.errors.length === 0 ? 'passed' : 'failed',
    };
  });
  const [faulty, clean] = [outcomes.filter(({ isFaulty }) => isFaulty), outcomes.filter(({ isFaulty }) => !isFaulty)];
  const compareCounts = (
    title: string,
    list: typeof outcomes,
    outcome: string,
    higherIsBetter: boolean,
  ): Comparison => {
    const [count, peerCount] = (['own', 'peer'] as const).map(
      (tool) => list.filter((item) => item[tool] === outcome).length,
    );
    return createComparison(`${title}, of ${list.length}`, 'cases', higherIsBetter, count!, peerCount!);
  };
  return [
    compareCounts('Faulty cases reported', faulty, 'flagged', true),
    compareCounts('Correct cases reported', clean, 'flagged', false),
    compareCounts('Cases not executed', outcomes, 'failed', false),
  ];
}

const suite: Suite = {
  title: 'Checking WGSL',
  method:
    '`checkWgsl` and `detectRaces` of wgsl_reflect each get the source text and the same dispatch: two workgroups, and buffers ' +
    'of 4,096 seeded words. Speeds are in CPU time and include parsing; shaders on which `detectRaces` has an error are left out of them. ' +
    `Both tools first run for ${LONG_WARM_UP_SECONDS} seconds on each set. ` +
    'The scores are on the model-labelled WGSL files in `fixtures/cases`, which were written for Fenceline. A case counts as reported if a tool has any finding, ' +
    'even a possible one or one on another line.',
  async run({ sampleInputs }) {
    const peer = await importWgslReflect();
    const sets: Record<string, WgslInput[]> = {
      Cases: listWgslCases(),
      ...(hasPublicSets() && { 'TensorFlow.js kernels': listPublicWgsl('tfjs') }),
    };
    const speeds = Object.entries(sets).map(([name, inputs]) =>
      compareSpeed(
        name,
        sampleInputs(inputs).map((input) => createWorkload(input, peer)),
      ),
    );
    return [...speeds, ...compareScores(peer)];
  },
};

export default suite;
