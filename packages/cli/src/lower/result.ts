import type { LoweredEntryPoint, SourceLocation, Stage } from '@fenceline/ir';
import type { PassTimes } from '../debugging/timing.ts';

/** Successive target instructions with one cause. */
export interface Cost {
  /** The source position that costs them. */
  readonly location?: SourceLocation;
  /** The IR operation that costs the first of them. */
  readonly operation: string;
  readonly instructions: string[];
}

/** One entry point on one target. */
export interface EntryPointResult {
  readonly name: string;
  readonly stage: Stage;
  readonly statistics: LoweredEntryPoint['statistics'];
  readonly costs: readonly Cost[];
}

/** One input on one target. */
export interface TargetResult {
  readonly target: string;
  /** The instructions of all entry points, in program order. */
  readonly instructions: readonly string[];
  readonly entryPoints: readonly EntryPointResult[];
}

/** The first target's result, and with several targets the result of each. */
export interface LowerResult extends TargetResult {
  readonly targets?: readonly TargetResult[];
  readonly passTimes?: PassTimes;
}

function groupCosts({ instructions }: LoweredEntryPoint): Cost[] {
  const costs: Cost[] = [];
  instructions.forEach(({ text, source, location }, index) => {
    const previous = instructions[index - 1];
    const isSameLine =
      location && location.line === previous?.location?.line && location.file === previous.location.file;
    if (isSameLine || source === previous?.source) return void costs.at(-1)!.instructions.push(text);
    const barrier = source.asBarrier();
    const operation = barrier?.hasMemoryPart ? `barrier ${barrier.memoryScope} ${barrier.modes}` : source.opcode;
    costs.push({ location, operation, instructions: [text] });
  });
  return costs;
}

/** Returns the plain form of what a backend gave for `target`. */
export function createTargetResult(target: string, lowered: readonly LoweredEntryPoint[]): TargetResult {
  return {
    target,
    instructions: lowered.flatMap(({ instructions }) => instructions.map(({ text }) => text)),
    entryPoints: lowered.map((entryPoint) => {
      const { name, stage, statistics } = entryPoint;
      return { name, stage, statistics, costs: groupCosts(entryPoint) };
    }),
  };
}
