import { deepStrictEqual, strictEqual } from 'node:assert';
import { checkModule, type CheckOptions, chooseDispatch, type Finding, replayWitness } from '@fenceline/check';
import type { ShaderModule } from '@fenceline/ir';
import { type Dispatch, extendContents } from '@fenceline/sim';

/** How two modules are compared. */
export interface CompareOptions extends CheckOptions {
  /** The inputs. The default is the dispatch that a check of the first module starts with. */
  readonly dispatch?: Dispatch;
}

/** Instructions and lines may change, so findings are compared by kind and variable. */
function describeFindings(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(({ kind, variable }) => (variable ? `${kind} on ${variable}` : kind)))];
}

function findDifference(expected: Uint32Array, actual: Uint32Array): string | undefined {
  const index = expected.findIndex((word, position) => word !== actual[position]);
  return index < 0 ? undefined : `word ${index} is ${actual[index]}, expected ${expected[index]}`;
}

/**
 * Simulates both modules, and throws if `after` has a finding that `before` lacks or leaves other words in a buffer or
 * an image. Results are not compared if `before` races, because they then depend on the schedule.
 */
export function expectSameBehavior(before: ShaderModule, after: ShaderModule, options: CompareOptions = {}): void {
  const known = describeFindings(checkModule(before, options).findings);
  const added = describeFindings(checkModule(after, options).findings).filter((finding) => !known.includes(finding));
  deepStrictEqual(added, [], `the output has new findings: ${added.join(', ')}`);

  const chosen = chooseDispatch(before, options);
  const witness = { ...chosen, dispatch: options.dispatch ?? chosen.dispatch };
  const first = replayWitness(before, witness, { timeout: options.timeout });
  strictEqual(first.status, 'completed', `the input cannot be simulated: ${first.reason}`);
  if (first.findings.length > 0) return;
  const second = replayWitness(after, witness, { timeout: options.timeout });
  strictEqual(second.status, 'completed', `the output cannot be simulated: ${second.reason}`);
  for (const kind of ['buffers', 'images'] as const) {
    witness.dispatch[kind]?.forEach((input, index) => {
      // Memory is allocated as it is touched, so one module may have touched more of it.
      const wordCount = Math.max(first[kind][index]!.length, second[kind][index]!.length);
      const [expected, actual] = [first, second].map((result) =>
        extendContents(result[kind][index]!, input, wordCount),
      );
      const difference = findDifference(expected!, actual!);
      strictEqual(difference, undefined, `the results differ at binding ${input.bindings[0]?.binding}: ${difference}`);
    });
  }
}
