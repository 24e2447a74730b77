import type { Construct, Instruction, StructureTree } from '@fenceline/ir';
import { PHASE_COUNT } from './atoms.ts';
import { findScalarFunction, isIndexScalar } from './scalar-functions.ts';

const MAX_EXPRESSION_DEPTH = 6;
const MAX_PERIODIC_PHI_COUNT = 16;

/** A phi in the header of a loop. */
export interface LoopPhi {
  readonly phi: Instruction;
  readonly loop: Construct;
  readonly initial: Instruction;
  /** Its value in the next iteration. */
  readonly next: Instruction;
}

/** Returns the parts of `phi`, if it is in a loop header with one entry and one back edge. */
export function matchLoopPhi(phi: Instruction, structure: StructureTree): LoopPhi | undefined {
  const loop = structure.getConstructOfHeader(phi.block!);
  if (loop?.kind !== 'loop' || phi.operands.length !== 4) return undefined;
  const isFirstInside = structure.contains(loop, phi.getBlock(1));
  if (isFirstInside === structure.contains(loop, phi.getBlock(3))) return undefined;
  return { phi, loop, initial: phi.getOperand(isFirstInside ? 2 : 0), next: phi.getOperand(isFirstInside ? 0 : 2) };
}

/** Returns the constant that each iteration adds to the phi, if that is all that changes it. */
export function findConstantStep({ phi, next }: LoopPhi): number | undefined {
  let step = 0;
  let value = next;
  for (let depth = 0; value !== phi; depth++) {
    if (depth === MAX_EXPRESSION_DEPTH || (value.opcode !== 'IAdd' && value.opcode !== 'ISub')) return undefined;
    const constantIndex = value.opcode === 'IAdd' && value.getOperand(1).asInteger() === undefined ? 0 : 1;
    const constant = value.getOperand(constantIndex).asInteger();
    if (constant === undefined) return undefined;
    step = (value.opcode === 'IAdd' ? step + constant : step - constant) | 0;
    value = value.getOperand(1 - constantIndex);
  }
  return step;
}

type PhiValues = ReadonlyMap<Instruction, number | undefined>;

function evaluate(value: Instruction, phiValues: PhiValues, depth = 0): number | undefined {
  const constant = isIndexScalar(value) ? value.asConstant() : undefined;
  if (constant !== undefined) return Number(constant) | 0;
  const scalarFunction = depth < MAX_EXPRESSION_DEPTH ? findScalarFunction(value) : undefined;
  if (!scalarFunction) return phiValues.get(value);
  const operands = scalarFunction.operands.map((operand) => evaluate(operand, phiValues, depth + 1));
  return operands.includes(undefined) ? undefined : scalarFunction.compute(operands as number[]);
}

/** Returns, by phase, the values of the phis of `loop` that repeat, as those of `side = 1 - side` or of a swap do. */
export function findPeriodicPhis(loop: Construct, structure: StructureTree): Map<Instruction, Int32Array> {
  let candidates = loop.header
    .getPhis()
    .flatMap((phi) => (isIndexScalar(phi) && matchLoopPhi(phi, structure)) || [])
    .filter((loopPhi) => evaluate(loopPhi.initial, new Map()) !== undefined && findConstantStep(loopPhi) === undefined)
    .slice(0, MAX_PERIODIC_PHI_COUNT);
  for (;;) {
    const states: PhiValues[] = [new Map(candidates.map(({ phi, initial }) => [phi, evaluate(initial, new Map())]))];
    const isKnown = (value: number | undefined): boolean => value !== undefined;
    for (let phase = 0; phase < PHASE_COUNT && [...states[phase]!.values()].some(isKnown); phase++) {
      states.push(new Map(candidates.map(({ phi, next }) => [phi, evaluate(next, states[phase]!)])));
    }
    // A phi repeats only if all that it depends on does, so the survivors are simulated again without the others.
    const periodic = candidates.filter(
      ({ phi }) =>
        states.every((state) => state.get(phi) !== undefined) && states[0]!.get(phi) === states.at(-1)!.get(phi),
    );
    if (periodic.length === candidates.length) {
      return new Map(
        periodic.map(({ phi }) => [phi, Int32Array.from(states.slice(0, -1), (state) => state.get(phi)!)]),
      );
    }
    candidates = periodic;
  }
}
