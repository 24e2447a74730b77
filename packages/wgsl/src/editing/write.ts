import type { ShaderModule } from '@fenceline/ir';
import { lowerModule } from '../lowering/lower-module.ts';
import { checkSource, type WgslOptions } from '../read.ts';
import { BarrierPlan } from './barrier-plan.ts';
import { createUnwritableError, matchBlocks } from './compare-modules.ts';
import { editSource, type WgslOutput } from './source-editor.ts';
import { areInsertionsValid } from './validate-insertions.ts';

/**
 * Returns `source` with its barrier statements changed to match `module`, which is the result of {@link readWgsl} on
 * `source` after passes. Where WGSL cannot express an optimisation, the stronger original stays. Throws an `InputError`
 * if anything but barriers changed, or if a barrier was only added and no statement can stand for it.
 */
export function writeWgsl(source: string, module: ShaderModule, options: WgslOptions = {}): WgslOutput {
  const program = checkSource(source, { fileName: options.fileName });
  const { file } = program.unit;
  const plan = new BarrierPlan();
  for (const [actual, original] of matchBlocks(lowerModule(program, plan), module)) plan.addBlock(original, actual);

  const removals = plan.getRemovals();
  const insertions = plan.getInsertions();
  const output = editSource(file, removals, insertions);
  const addedCount = insertions.flatMap(({ names }) => names).length - removals.length;
  if (!plan.hasUnplacedBarrier && (insertions.length === 0 || areInsertionsValid(program, output.code, addedCount)))
    return output;
  // Any removal may rely on the barrier that cannot be inserted, so all of the original barriers stay.
  if (plan.hasWeakenedBarrier) return editSource(file, [], []);
  throw createUnwritableError('added a barrier where WGSL does not allow one', plan.insertedLocation);
}
