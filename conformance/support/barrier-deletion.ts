import { checkModule, type CheckResult } from '@fenceline/check';
import { type Instruction, PassManager, type ShaderModule } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import type { Random } from './random.ts';

const getKeys = ({ findings }: CheckResult): string[] =>
  findings.map(({ kind, locations }) => `${kind} ${locations.map(({ instruction }) => instruction)}`);

/**
 * Optimises `module`, deletes one of the control barriers that remain, and returns whether the check then has a new finding. Returns
 * `undefined` if there is no barrier. A `Nop` replaces it, so that the other instructions keep their indices.
 */
export function isDeletionDetected(module: ShaderModule, random: Random): boolean | undefined {
  new PassManager([standardPlugin]).run(module, 'barriers', { distinctBindings: true });
  const barriers: Instruction[] = [];
  module.forEachBarrier(({ instruction, isControlBarrier }) => isControlBarrier && barriers.push(instruction));
  if (barriers.length === 0) return undefined;
  const known = getKeys(checkModule(module));
  random.pickItem(barriers).rewrite('Nop', []);
  return getKeys(checkModule(module)).some((key) => !known.includes(key));
}
