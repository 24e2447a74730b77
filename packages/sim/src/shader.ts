import type { ConstantEvaluator } from '@fenceline/analysis';
import { type Block, type EntryPoint, InputError, type Instruction, type ShaderModule } from '@fenceline/ir';
import type { DependenceGraph } from './analysis/dependence-graph.ts';
import type { Layout } from './analysis/layout.ts';
import { linkProgram } from './compiler/link.ts';
import { Program } from './compiler/program.ts';
import { createUnsupportedError, SimulationAbort } from './errors.ts';
import { type Executable, Machine } from './runtime/machine.ts';
import { Scheduler } from './runtime/scheduler.ts';
import { sampleWorkgroups } from './runtime/workgroup-sample.ts';
import type { CompileOptions, Dispatch, SimulationResult, Triple } from './types.ts';

const MAX_SUBGROUP_SIZE = 128;
const MAX_INVOCATION_COUNT = 2 ** 31;

/** Lists the entry points of `module` that the simulator can run: compute, task, mesh and tessellation control. */
export function listRunnableEntryPoints(module: ShaderModule): EntryPoint[] {
  return module.entryPoints.filter((entryPoint) => entryPoint.stage === 'compute' || entryPoint.hasSharedOutputs);
}

/** Returns the runnable entry point called `name`, or without a name the first. */
export function selectEntryPoint(module: ShaderModule, name?: string): EntryPoint {
  const candidates = listRunnableEntryPoints(module);
  const selected = candidates.find((candidate) => name === undefined || candidate.name === name);
  if (selected) return selected;
  const others =
    candidates.length > 0 ? `; it has ${candidates.map((candidate) => `"${candidate.name}"`).join(', ')}` : '';
  throw new InputError(
    `the module has no compute, task, mesh or tessellation-control entry point${name === undefined ? '' : ` called "${name}"`}${others}`,
  );
}

/** Returns why no entry point of `module` can be compiled, if it uses a value or a type that raw words define. */
export function findUnknownDefinition(module: ShaderModule): string | undefined {
  if (!module.hasUnknownInstructions) return undefined;
  let reason: string | undefined;
  const visit = (user: Instruction): void => {
    const value = [user.type, ...user.getIdOperands()].find((operand) => operand?.opcode === 'Unknown');
    if (value)
      reason ??= `${user.describe()} uses %${value.id}, whose definition is an Unknown instruction, which is not supported`;
  };
  module.sections.executionModes.forEach(visit);
  module.sections.globals.forEach(visit);
  module.forEachInstruction(visit);
  return reason;
}

/** An entry point compiled to JavaScript. It can run any number of dispatches, while its module stays unchanged. */
export class CompiledShader {
  /** The entry point. */
  readonly entryPoint: EntryPoint;
  /** The size of a workgroup. */
  readonly workgroupSize: Triple;
  /** What each value is computed from. */
  readonly dependences: DependenceGraph;
  /** The constants under the specialisation. */
  readonly constants: ConstantEvaluator;
  private readonly program: Program;
  private readonly executable: Executable | SimulationAbort;

  /** Compiles an entry point of `module`. */
  constructor(module: ShaderModule, options: CompileOptions = {}) {
    this.entryPoint = selectEntryPoint(module, options.entryPoint);
    const reason = findUnknownDefinition(module);
    if (reason) throw new InputError(reason);
    this.program = new Program(this.entryPoint, options);
    this.workgroupSize = this.program.workgroupSize;
    this.dependences = this.program.graph;
    this.constants = this.program.constants;
    try {
      this.executable = linkProgram(this.program);
    } catch (error) {
      this.executable = convertToAbort(error);
    }
  }

  /** Returns the layout of `type` in a buffer. */
  getLayout(type: Instruction): Layout {
    return this.program.byteLayouts.getLayout(type);
  }

  /** Whether `instruction` is compiled: its block is not dead under the specialisation. */
  isReachable(instruction: Instruction): boolean {
    return this.program.blockIndices.has(instruction.block!);
  }

  /** Whether the compiled code tests the condition of `block`: it is not known, and its construct is not skipped. */
  isBranching(block: Block): boolean {
    return this.program.branchingBlocks.has(block);
  }

  /** Lists the reachable accesses that are checked. */
  listCheckedAccesses(): Instruction[] {
    return [...new Set(this.program.sites.accessSites.map(({ instruction }) => instruction))];
  }

  /** Runs one dispatch. */
  run(dispatch: Dispatch = {}): SimulationResult {
    const { workgroupCount: [x, y, z] = [1, 1, 1], subgroupSize = 32, buffers = [], images = [] } = dispatch;
    if (!Number.isInteger(subgroupSize) || subgroupSize < 1 || subgroupSize > MAX_SUBGROUP_SIZE) {
      throw new InputError(`subgroupSize must be an integer between 1 and ${MAX_SUBGROUP_SIZE}, not ${subgroupSize}`);
    }
    const invocationCount = this.workgroupSize.reduce((product, size) => product * size, x * y * z);
    if (![x, y, z].every((count) => Number.isInteger(count) && count >= 0) || invocationCount > MAX_INVOCATION_COUNT) {
      throw new InputError(
        `workgroupCount ${x}x${y}x${z} must be non-negative integers that give at most ${MAX_INVOCATION_COUNT} invocations`,
      );
    }
    let machine: Machine | undefined;
    let abort: SimulationAbort | undefined;
    try {
      if (this.executable instanceof SimulationAbort) throw this.executable;
      machine = new Machine(this.executable, dispatch);
      const { maxWorkgroupCount = Infinity } = dispatch;
      const sample =
        x * y * z > maxWorkgroupCount ? sampleWorkgroups([x, y, z], Math.max(maxWorkgroupCount, 1)) : undefined;
      new Scheduler(machine, dispatch.order === 'reverse').run(sample?.length ?? x * y * z, sample);
      abort = machine.deferredAbort;
    } catch (error) {
      abort = convertToAbort(error);
    }
    const coverage = machine?.coverage;
    const { blockIndices, options } = this.program;
    const getExecutionCount = ({ block }: Instruction): number => coverage?.[blockIndices.get(block!) ?? -1] ?? 0;
    const getWords = (inputs: typeof buffers): Uint32Array[] =>
      machine && !options.addressesOnly ? inputs.map((input) => machine.getWords(input)) : [];
    return {
      status: abort?.status ?? 'completed',
      reason: abort?.message,
      violations: options.detectViolations === false ? [] : (machine?.log.violations ?? []),
      buffers: getWords(buffers),
      images: getWords(images),
      trace: machine?.log.trace ?? [],
      stepCount: machine?.stepCount ?? 0,
      hasDiscardedAccesses: machine?.detector.hasDiscardedAccesses ?? false,
      hasAtomicSynchronization: machine?.order.hasAtomicSynchronization ?? false,
      isExecuted: (instruction) => getExecutionCount(instruction) > 0,
      getExecutionCount,
    };
  }
}

/** Returns the reason for which `error` ends a run, and rethrows an internal error. */
function convertToAbort(error: unknown): SimulationAbort {
  if (error instanceof SimulationAbort) return error;
  if (/call stack|recursion/i.test((error as Error).message)) return createUnsupportedError('a call chain this deep');
  throw error;
}

/** Compiles an entry point of `module` and runs one dispatch. */
export function runShader(module: ShaderModule, options: CompileOptions & Dispatch = {}): SimulationResult {
  const inputs = [...(options.buffers ?? []), ...(options.images ?? [])];
  const allowAliasing = inputs.some((input) => input.bindings.length + Number('address' in input) > 1);
  return new CompiledShader(module, { allowAliasing, ...options }).run(options);
}
