import { type CheckResult, checkModule, checkWgsl, fixWgsl } from '@fenceline/check';
import { renderControlFlowGraph } from '@fenceline/graph';
import { isInputError, type SourceLocation } from '@fenceline/ir';
import type { ShaderInput, WgslInput } from '../input.ts';
import { traceAccesses } from './accesses.ts';
import { optimizeBarriers, optimizeSpirv } from './barriers.ts';
import { computeCosts } from './costs.ts';
import { diffPasses } from './passes.ts';
import { listSpirv, readShader } from './read.ts';

function checkShader(input: ShaderInput): CheckResult {
  return input.kind === 'wgsl' ? checkWgsl(input.source, { fileName: input.name }) : checkModule(readShader(input));
}

/** Returns the text with the missing barriers. */
function insertBarriers({ source, name }: WgslInput): string {
  return fixWgsl(source, { fileName: name }).source;
}

function drawGraph(input: ShaderInput, showsAllInstructions: boolean): string {
  return renderControlFlowGraph(readShader(input), { showsAllInstructions });
}

const TASKS = {
  checkShader,
  computeCosts,
  diffPasses,
  drawGraph,
  insertBarriers,
  listSpirv,
  optimizeBarriers,
  optimizeSpirv,
  traceAccesses,
};

export type TaskName = keyof typeof TASKS;
export type TaskArguments<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>;
export type TaskValue<Name extends TaskName> = ReturnType<(typeof TASKS)[Name]>;

/** The message to the worker. */
export interface TaskRequest<Name extends TaskName = TaskName> {
  readonly name: Name;
  readonly taskArguments: TaskArguments<Name>;
}

export interface TaskError {
  readonly message: string;
  readonly location?: SourceLocation;
}

/** The message from the worker: a value or an error. */
export interface TaskOutcome<Value> {
  readonly value?: Value;
  readonly error?: TaskError;
}

/** Runs the task that `request` names. */
export function executeTask({ name, taskArguments }: TaskRequest): TaskOutcome<unknown> {
  try {
    return { value: Reflect.apply(TASKS[name], undefined, taskArguments) };
  } catch (error) {
    if (isInputError(error)) return { error: { message: error.message, location: error.location } };
    return { error: { message: `internal error in ${name}: ${(error as Error).message}` } };
  }
}
