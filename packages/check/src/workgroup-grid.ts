import { getPointerRoot, type Instruction } from '@fenceline/ir';
import type { CompiledShader, Triple } from '@fenceline/sim';
import { solveComparison, splitConstantOperand } from './comparisons.ts';

/** The most workgroups of a guessed dispatch. */
const MAX_WORKGROUP_COUNT = 18;
const AXES = [0, 1, 2];

/** Returns the axes of the vector that `load` reads which are used, and the scalar values that it gives for each. */
function listComponents(shader: CompiledShader, load: Instruction): [axis: number, value?: Instruction][] {
  const pointer = load.getOperand(0);
  if (pointer.opcode !== 'Variable') return [[pointer.getOperand(1).asInteger() ?? 0, load]];
  return load.getUsers().flatMap((user): [number, Instruction?][] => {
    if (user.opcode === 'CompositeExtract') return [[user.getLiteral(1), user]];
    const axes = user.opcode === 'VectorShuffle' ? user.operands.slice(2) : AXES;
    // Which components of a vector matter later is not tracked, but a workgroup extends only along axes that do.
    return AXES.filter((axis) => axes.includes(axis) && shader.workgroupSize[axis]! > 1).map((axis) => [axis]);
  });
}

/** Lists the workgroup indices at which a comparison or a remainder of `workgroupIndex` with a constant changes. */
function listThresholds({ constants }: CompiledShader, workgroupIndex: Instruction): number[] {
  const values = new Set([workgroupIndex]);
  const thresholds: number[] = [];
  for (const value of values) {
    for (const user of value.getUsers()) {
      const comparison = solveComparison(user, constants);
      if (comparison) thresholds.push(Math.max(comparison.trueValue, comparison.falseValue));
      else if (/^[SU](Mod|Rem)$/.test(user.opcode))
        thresholds.push(splitConstantOperand(user, constants)?.constant ?? 0);
      else if (user.opcode === 'Store' && user.operands[1] === value) values.add(user.getOperand(0));
      else if (/^(Load|Bitcast|CopyObject)$/.test(user.opcode)) values.add(user);
    }
  }
  return thresholds;
}

/**
 * Returns a grid that extends `initial` to two workgroups along each axis that the shader reads, and past the small
 * constants that it compares a workgroup's index with. Returns nothing if `initial` already does.
 */
export function extendWorkgroupGrid(shader: CompiledShader, initial: Triple): Triple | undefined {
  const grid: [number, number, number] = [...initial];
  const extendAxis = (axis: number, count: number): void => {
    const volume = ((grid[0] * grid[1] * grid[2]) / grid[axis]!) * count;
    if (count > grid[axis]! && volume <= MAX_WORKGROUP_COUNT) grid[axis] = count;
  };
  const thresholds: [axis: number, index: number][] = [];
  for (const target of shader.dependences.functions) {
    target.forEachInstruction((load) => {
      if (load.opcode !== 'Load' || !shader.isReachable(load)) return;
      const builtIn = getPointerRoot(load.getOperand(0)).getDecoration('BuiltIn')?.[0];
      if (builtIn !== 'WorkgroupId' && builtIn !== 'GlobalInvocationId') return;
      for (const [axis, value] of listComponents(shader, load)) {
        extendAxis(axis, 2);
        if (value && builtIn === 'WorkgroupId')
          for (const index of listThresholds(shader, value)) thresholds.push([axis, index]);
      }
    });
  }
  for (const [axis, index] of thresholds) extendAxis(axis, index + 1);
  return AXES.some((axis) => grid[axis] !== initial[axis]) ? grid : undefined;
}
