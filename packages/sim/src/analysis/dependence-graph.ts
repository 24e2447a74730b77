import {
  type AnalysisProvider,
  type Block,
  type Construct,
  createAnalysisProvider,
  getPointerRoot,
  getPostorder,
  type Instruction,
  type ShaderFunction,
  type StructureTree,
} from '@fenceline/ir';
import { MemoryClass, MemoryClasses } from './memory-classes.ts';

/** A value, or the contents of a class of memory. */
export type DependenceNode = Instruction | MemoryClass;

/** Appends `value` to the list of `key`. */
export function appendToList<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** Returns the condition or the selector of the terminator of `block`. */
export function getCondition(block: Block): Instruction | undefined {
  const { terminator } = block;
  return terminator?.opcode === 'BranchConditional' || terminator?.opcode === 'Switch'
    ? terminator.getOperand(0)
    : undefined;
}

const INVOCATION_BUILT_IN_PATTERN = /Invocation(Id|Index)$|^SubgroupId$/;

/** Whether `source` reads a built-in whose value differs within a workgroup. */
export function isInvocationId(source: Instruction): boolean {
  const builtIn = source.opcode === 'Load' && getPointerRoot(source.getOperand(0)).getDecoration('BuiltIn')?.[0];
  return typeof builtIn === 'string' && INVOCATION_BUILT_IN_PATTERN.test(builtIn);
}

/** What each value of an entry point is computed from, through calls and memory. It is flow-insensitive. */
export class DependenceGraph {
  /** The functions that the entry point may call, callees first. */
  readonly functions: readonly ShaderFunction[];
  /** @internal */
  readonly memory: MemoryClasses;
  /** @internal The instructions that name each function. */
  readonly callers = new Map<ShaderFunction, Instruction[]>();
  /** @internal The instructions that are operands. */
  readonly usedValues = new Set<Instruction>();
  /** @internal Those of them that a phi or another block uses. */
  readonly nonLocalValues = new Set<Instruction>();
  private readonly returns = new Map<ShaderFunction, Instruction[]>();
  private readonly analyses: AnalysisProvider;

  /** @internal */
  constructor(entryFunction: ShaderFunction, allowAliasing: boolean) {
    this.analyses = createAnalysisProvider(entryFunction.module);
    this.functions = getPostorder([entryFunction], (target) => this.collectCallees(target));
    this.memory = new MemoryClasses(this.functions, allowAliasing);
  }

  /** Returns the tree of constructs of `target`. */
  getStructure(target: ShaderFunction): StructureTree {
    return this.analyses.get('structure', target);
  }

  /**
   * Returns the instructions through which `values` depend on the outside: reads of inputs, buffers and images,
   * atomics, subgroup operations and specialisation constants.
   */
  getSources(values: Iterable<Instruction>): Instruction[] {
    return this.getDependencies(values).filter((instruction) => this.isSource(instruction));
  }

  /** Returns `values` and all instructions that they are computed from. */
  getDependencies(values: Iterable<Instruction>): Instruction[] {
    const nodes = new Set<DependenceNode>(values);
    const addNode = (dependency: DependenceNode): unknown => nodes.add(dependency);
    for (const node of nodes) this.forEachDependency(node, addNode);
    return [...nodes].filter((node): node is Instruction => !(node instanceof MemoryClass));
  }

  /** Returns the blocks that branch to `block`, or that call the function which it starts. */
  getPredecessors(block: Block): readonly Block[] {
    if (block !== block.function.entryBlock)
      return this.analyses.get('control-flow-graph', block.function).getPredecessors(block);
    return this.callers.get(block.function)?.map((caller) => caller.block!) ?? [];
  }

  /** Returns the operands that decide which memory `instruction` accesses. */
  getAddressOperands(instruction: Instruction): Instruction[] {
    const accesses = this.memory.accesses.get(instruction);
    if (!accesses) return [];
    if (accesses[0]!.extent === 'pointee') return accesses.map(({ pointer }) => pointer);
    const data =
      instruction.opcode === 'CooperativeMatrixLoadTensorNV' ? instruction.getOperand(1) : accesses[0]!.value;
    return instruction.getIdOperands().filter((operand) => operand !== data && operand.opcode !== 'Function');
  }

  /** Returns the conditions that decide whether and how often `instruction` executes, less those of early returns. */
  getGuards(instruction: Instruction): Instruction[] {
    const guards = new Set<Instruction>();
    const blocks = new Set([instruction.block!]);
    for (const block of blocks) {
      let construct: Construct = this.getStructure(block.function).getConstruct(block);
      for (; construct.parent; construct = construct.parent) {
        for (const condition of this.getConditions(construct)) guards.add(condition);
      }
      for (const caller of this.callers.get(block.function) ?? []) blocks.add(caller.block!);
    }
    return [...guards];
  }

  /** Returns the conditions that select an arm of `construct`, or that may leave a loop. */
  getConditions(construct: Construct): Instruction[] {
    if (construct.kind !== 'loop')
      return [getCondition(construct.header)].filter((condition) => condition !== undefined);
    const conditions = new Set<Instruction | undefined>();
    const pending = [construct];
    for (const current of pending) {
      pending.push(...current.children);
      for (const block of current.blocks) {
        const successors = block.getSuccessors();
        if (successors.length > 0 && !successors.includes(construct.mergeBlock!)) continue;
        conditions.add(getCondition(block));
        for (let outer = current; outer !== construct; outer = outer.parent!)
          conditions.add(getCondition(outer.header));
      }
    }
    return [...conditions].filter((condition) => condition !== undefined);
  }

  /** @internal Calls `visit` on what `node` is directly computed from. */
  forEachDependency(node: DependenceNode, visit: (dependency: DependenceNode) => void): void {
    if (node instanceof MemoryClass) {
      for (const write of node.writes) visit(write);
      for (const variable of node.variables) visit(variable);
      return;
    }
    if (node.opcode === 'FunctionParameter') return this.forEachArgument(node, visit);
    for (const operand of node.operands) {
      if (typeof operand !== 'object' || !operand.type) continue;
      if (operand.opcode === 'Function') this.returns.get(operand.function!)?.forEach((value) => visit(value));
      else if (node.opcode !== 'FunctionCall') visit(operand);
    }
    for (const access of this.memory.accesses.get(node) ?? []) {
      if (access.isRead && node.type?.opcode !== 'TypeImage') visit(this.memory.getClass(access.pointer));
    }
  }

  private forEachArgument(parameter: Instruction, visit: (dependency: DependenceNode) => void): void {
    const target = parameter.function!;
    const index = target.parameters.toArray().indexOf(parameter);
    for (const caller of this.callers.get(target) ?? []) {
      let operandIndex =
        caller.opcode === 'FunctionCall' ? index + 1 : caller.opcode === 'CooperativeMatrixReduceNV' ? 0 : -1;
      // This callback receives the row, the column, the element and then the extra operands.
      if (caller.opcode === 'CooperativeMatrixPerElementOpNV' && index >= 2) operandIndex = index === 2 ? 0 : index - 1;
      if (operandIndex >= 0) visit(caller.getOperand(operandIndex));
      if (operandIndex === 0) visit(caller);
    }
  }

  private isSource(instruction: Instruction): boolean {
    const { category, name } = instruction.definition;
    if (category === 'Constant-Creation') return instruction.hasDecoration('SpecId');
    if (category === 'Non-Uniform' || category === 'Group' || category === 'Atomic') return true;
    if (category === 'Image') return name !== 'ImageWrite' && name !== 'Image' && name !== 'SampledImage';
    if (name === 'ArrayLength' || name === 'ReadClockKHR' || name.startsWith('CooperativeMatrixLength')) return true;
    const access = this.memory.accesses.get(instruction)?.[0];
    return access?.isRead === true && !['function', 'private', 'shared', 'output', 'constant'].includes(access.mode);
  }

  private collectCallees(target: ShaderFunction): ShaderFunction[] {
    const callees: ShaderFunction[] = [];
    target.forEachInstruction((instruction) => {
      if (instruction.opcode === 'ReturnValue') appendToList(this.returns, target, instruction);
      for (const operand of instruction.operands) {
        if (typeof operand !== 'object' || !operand.block) continue;
        this.usedValues.add(operand);
        if (operand.block !== instruction.block || instruction.opcode === 'Phi') this.nonLocalValues.add(operand);
      }
      for (const callee of instruction.getCallees()) {
        appendToList(this.callers, callee, instruction);
        if (callee.entryBlock) callees.push(callee);
      }
    });
    return callees;
  }
}
