import { ConstantEvaluator } from '@fenceline/analysis';
import {
  type Block,
  type Construct,
  type EntryPoint,
  getPointeeType,
  InputError,
  type Instruction,
  type Scalar,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { ControlSummary, getBarrierFields } from '../analysis/control-summary.ts';
import { DependenceGraph, isInvocationId } from '../analysis/dependence-graph.ts';
import { LayoutTable } from '../analysis/layout.ts';
import type { MemoryClass } from '../analysis/memory-classes.ts';
import { AddressSlice } from '../analysis/slice.ts';
import { createUnsupportedError } from '../errors.ts';
import { BUILT_IN_GETTERS } from '../runtime/built-ins.ts';
import type { Executable } from '../runtime/machine.ts';
import type { CompileOptions, Triple } from '../types.ts';
import { ExternalTable } from './code-writer.ts';
import { ResourceTable } from './resource-table.ts';
import { SiteTable } from './site-table.ts';

/** The most invocations that a workgroup may have. */
const MAX_WORKGROUP_SIZE = 4096;
/** The most scalars that the private variables of one invocation may hold. */
const MAX_CELL_COUNT = 1 << 18;

/** What the functions of one entry point share while they are compiled. */
export class Program {
  readonly module: ShaderModule;
  readonly constants: ConstantEvaluator;
  readonly graph: DependenceGraph;
  readonly byteLayouts: LayoutTable;
  readonly cellLayouts: LayoutTable;
  readonly workgroupSize: Triple;
  readonly resources: ResourceTable;
  readonly slice: AddressSlice | undefined;
  readonly control: ControlSummary;
  readonly sites = new SiteTable(this);
  readonly externals = new ExternalTable();
  /** The functions that compiled code calls. It grows while they are compiled. */
  readonly functions = new Set<ShaderFunction>();
  /** The coverage index of each block that is not dead under the specialisation. */
  readonly blockIndices = new Map<Block, number>();
  /** The blocks whose condition is tested at run time. */
  readonly branchingBlocks = new Set<Block>();
  readonly builtIns: Executable['builtIns'][number][] = [];
  /** The initial contents of private variables, by first cell. */
  readonly initializers = new Map<number, readonly Scalar[]>();
  cellCount = 0;
  /** The private arrays that are used like workgroup memory, so that reads of unwritten elements are reported. */
  private readonly watched = new Set<MemoryClass>();
  private readonly firstCells = new Map<Instruction, number>();

  constructor(
    readonly entryPoint: EntryPoint,
    readonly options: CompileOptions,
  ) {
    this.module = entryPoint.function.module;
    this.constants = new ConstantEvaluator({ specialization: options.specialization, useDefaults: true });
    this.workgroupSize = this.resolveWorkgroupSize();
    this.graph = new DependenceGraph(entryPoint.function, options.allowAliasing ?? false);
    this.byteLayouts = new LayoutTable(this.constants, 'byte');
    this.cellLayouts = new LayoutTable(this.constants, 'cell');
    this.resources = new ResourceTable(this);
    if (options.detectViolations !== false) this.findWatchedArrays();
    this.slice = options.addressesOnly ? new AddressSlice(this.graph, (memory) => this.isTracked(memory)) : undefined;
    this.control = new ControlSummary(this.graph, (instruction) => this.isLive(instruction));
  }

  /** Whether the value of `instruction`, or the value that it writes, is computed. */
  isLive(instruction: Instruction): boolean {
    return this.slice?.nodes.has(instruction) ?? true;
  }

  /** Whether `instruction` calls a function that must run. */
  hasLiveCallee(instruction: Instruction): boolean {
    return instruction.getCallees().some(({ declaration }) => this.isLive(declaration));
  }

  /** Whether execution jumps over `construct`, in which nothing is live. */
  isSkipped(construct: Construct): boolean {
    return this.slice?.constructs.has(construct) === false;
  }

  /** Whether the accesses to `memory` are checked. */
  isTracked(memory: MemoryClass): boolean {
    return this.watched.has(memory) || this.resources.isTracked(memory);
  }

  /** Returns the name of the code of `target`, and schedules it for compilation. */
  requestFunction(target: ShaderFunction): string {
    if (!target.entryBlock) throw createUnsupportedError(`the imported function ${target.name}`);
    this.functions.add(target);
    return `f${target.declaration.id}`;
  }

  /** Returns the canonical scalars of the constant `constant`. */
  getConstant(constant: Instruction): readonly Scalar[] {
    if (constant.getDecoration('BuiltIn')?.[0] === 'WorkgroupSize') return this.workgroupSize;
    const scalars = this.constants.getScalars(constant);
    if (!scalars) throw createUnsupportedError(`the constant ${constant.describe()}`);
    return scalars;
  }

  /** Returns the first cell of a function, private or input variable. Without recursion, one frame serves all calls. */
  getFirstCell(variable: Instruction): number {
    let cellIndex = this.firstCells.get(variable);
    if (cellIndex !== undefined) return cellIndex;
    const count = this.cellLayouts.getLayout(getPointeeType(variable)!).size;
    if (!(this.cellCount + count <= MAX_CELL_COUNT))
      throw createUnsupportedError(`private memory of more than ${MAX_CELL_COUNT} scalars`);
    this.firstCells.set(variable, (cellIndex = this.cellCount));
    this.cellCount += count;
    const getComponent = BUILT_IN_GETTERS.get(variable.getDecoration('BuiltIn')?.[0]);
    if (getComponent) this.builtIns.push({ cellIndex, count, getComponent });
    if (!variable.block && variable.operands.length > 1)
      this.initializers.set(cellIndex, this.getConstant(variable.getOperand(1)));
    return cellIndex;
  }

  private resolveWorkgroupSize(): Triple {
    const declared = this.entryPoint.getWorkgroupSize()?.map((size, axis) => {
      const scalars = typeof size === 'number' ? [size] : this.constants.getScalars(size);
      return Number(scalars?.[axis] ?? scalars?.[0]);
    });
    const [x = 1, y = 1, z = 1] = this.options.workgroupSize ?? declared ?? [];
    if (![x, y, z].every((size) => Number.isInteger(size) && size >= 1) || x * y * z > MAX_WORKGROUP_SIZE) {
      throw new InputError(
        `the workgroup size ${x}x${y}x${z} must have between 1 and ${MAX_WORKGROUP_SIZE} invocations`,
      );
    }
    return [x, y, z];
  }

  /** Finds the private arrays that a kernel with barriers both writes and reads at an invocation's index. */
  private findWatchedArrays(): void {
    const { graph } = this;
    let hasBarrier = false;
    for (const target of graph.functions)
      target.forEachInstruction((instruction) => (hasBarrier ||= getBarrierFields(instruction) !== undefined));
    if (!hasBarrier) return;
    const isIndexedById = (accesses: readonly Instruction[]): boolean =>
      graph.getSources(accesses.flatMap((access) => graph.getAddressOperands(access))).some(isInvocationId);
    for (const memory of graph.memory.listClasses()) {
      const isCandidate =
        (memory.mode === 'function' || memory.mode === 'private') && memory.hasDynamicIndex && !memory.isEscaping;
      if (isCandidate && isIndexedById(memory.writes) && isIndexedById(memory.reads)) this.watched.add(memory);
    }
  }
}
