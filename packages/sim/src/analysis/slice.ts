import type { Block, Construct, Instruction, ShaderFunction } from '@fenceline/ir';
import { appendToList, type DependenceGraph, type DependenceNode, getCondition } from './dependence-graph.ts';
import { MemoryClass } from './memory-classes.ts';

/** Whether `sum` adds one to a value that `isCounter` accepts. */
function isIncrement(sum: Instruction, isCounter: (value: Instruction) => boolean): boolean {
  return sum.opcode === 'IAdd' && isCounter(sum.getOperand(0)) && sum.getOperand(1).asInteger() === 1;
}

/** Whether `loop` counts up by one to a constant, in a phi or in a variable, so that it certainly ends. */
function isCountedLoop(graph: DependenceGraph, loop: Construct): boolean {
  const { header, mergeBlock, continueTarget } = loop;
  const test = header.terminator!.opcode === 'Branch' ? header.terminator!.getBlock(0) : header;
  const condition = getCondition(test);
  if (!condition || !/^[SU]LessThan$/.test(condition.opcode) || test.terminator!.operands[2] !== mergeBlock!.label)
    return false;
  const [counter, limit] = condition.getIdOperands() as [Instruction, Instruction];
  const structure = graph.getStructure(header.function);
  if (limit.block) return false;
  if (counter.opcode === 'Phi' && counter.block === header) {
    const isFromLoop = (_: Instruction, index: number): boolean =>
      index % 2 === 0 && structure.contains(loop, counter.getBlock(index + 1));
    return counter
      .getIdOperands()
      .filter(isFromLoop)
      .every((next) => isIncrement(next, (value) => value === counter));
  }
  const variable = counter.opcode === 'Load' && counter.block === test ? counter.getOperand(0) : undefined;
  const memory = variable?.opcode === 'Variable' ? graph.memory.getClass(variable) : undefined;
  if (memory?.mode !== 'function' || memory.isEscaping) return false;
  const [write, ...others] = memory.writes.filter(({ block }) => structure.contains(loop, block!));
  const isCounter = (value: Instruction): boolean =>
    value.opcode === 'Load' && value.block === continueTarget && value.operands[0] === variable;
  return (
    others.length === 0 &&
    write?.opcode === 'Store' &&
    write.block === continueTarget &&
    isIncrement(write.getOperand(1), isCounter)
  );
}

/** Whether `instruction` must run although nothing uses its result, memory accesses and terminators aside. */
function isObservable(instruction: Instruction): boolean {
  const { category, isTerminator } = instruction.definition;
  if (category === 'Arithmetic' || category === 'Composite' || isTerminator) return false;
  const effects = instruction.getEffects();
  return effects.hasSideEffects || effects.isOpaque;
}

/** The values and constructs that decide which barriers and tracked accesses an entry point executes. */
export class AddressSlice {
  /** The values that are needed, the writes whose values are, and the functions that must be called. */
  readonly nodes = new Set<DependenceNode>();
  /** The constructs that cannot be skipped. */
  readonly constructs = new Set<Construct>();
  /** For each construct, the inner ones that jump to its merge block or its continue target. */
  private readonly exits = new Map<Construct, Construct[]>();

  constructor(
    private readonly graph: DependenceGraph,
    isTracked: (memory: MemoryClass) => boolean,
  ) {
    for (const target of graph.functions) this.collectExits(target);
    for (const target of graph.functions) {
      for (const construct of graph.getStructure(target).constructs)
        if (construct.kind === 'loop' && !isCountedLoop(graph, construct)) this.markConstruct(construct);
      target.forEachInstruction((instruction) => this.markIfRoot(instruction, isTracked));
    }
    this.markBlock(graph.functions.at(-1)!.entryBlock!);
    const addNode = (node: DependenceNode): unknown => this.nodes.add(node);
    // A function is a node through its declaration, so that one worklist serves both.
    for (const node of this.nodes) {
      if (!(node instanceof MemoryClass)) this.markDefinition(node);
      graph.forEachDependency(node, addNode);
    }
  }

  private markDefinition(value: Instruction): void {
    if (value.opcode === 'Function')
      for (const caller of this.graph.callers.get(value.function!) ?? []) this.markExecuted(caller);
    if (!value.block) return;
    this.markBlock(value.block);
    for (const callee of value.getCallees()) if (callee.entryBlock) this.markBlock(callee.entryBlock);
    if (value.opcode !== 'Phi') return;
    for (let index = 1; index < value.operands.length; index += 2) this.markEdgeSource(value.getBlock(index));
  }

  private markIfRoot(instruction: Instruction, isTracked: (memory: MemoryClass) => boolean): void {
    const { memory } = this.graph;
    const accesses = memory.accesses.get(instruction);
    const callees = instruction.getCallees();
    if (accesses?.some(({ pointer, mode }) => mode !== 'constant' && isTracked(memory.getClass(pointer)))) {
      this.markExecuted(instruction);
    } else if (callees.length > 0 ? !callees[0]!.entryBlock : !accesses && isObservable(instruction)) {
      this.nodes.add(instruction);
    }
  }

  /** Makes `instruction` execute, with the addresses that it accesses but not the values. */
  private markExecuted(instruction: Instruction): void {
    for (const operand of this.graph.getAddressOperands(instruction)) this.nodes.add(operand);
    if (/^AtomicCompare|Reduce/.test(instruction.opcode)) this.nodes.add(instruction);
    this.markBlock(instruction.block!);
  }

  private collectExits(target: ShaderFunction): void {
    const structure = this.graph.getStructure(target);
    const owners = new Map<Block | undefined, Construct>();
    for (const construct of structure.constructs) owners.set(construct.mergeBlock, construct);
    for (const construct of structure.constructs)
      if (construct.continueTarget) owners.set(construct.continueTarget, construct);
    for (const block of structure.blocks) {
      const construct = structure.getConstructOfHeader(block) ?? structure.getConstruct(block);
      const successors = block.getSuccessors();
      if (successors.length === 0 && block.terminator?.opcode !== 'Unreachable')
        appendToList(this.exits, structure.root, construct);
      for (const successor of successors) {
        const owner = owners.get(successor);
        if (owner && owner !== construct) appendToList(this.exits, owner, construct);
      }
    }
  }

  private markEdgeSource(block: Block): void {
    const structure = this.graph.getStructure(block.function);
    this.markConstruct(structure.getConstructOfHeader(block) ?? structure.getConstruct(block));
  }

  private markBlock(block: Block): void {
    this.markConstruct(this.graph.getStructure(block.function).getConstruct(block));
  }

  private markConstruct(first: Construct): void {
    if (this.constructs.has(first)) return;
    const pending = [first];
    for (const construct of pending) {
      if (this.constructs.has(construct)) continue;
      this.constructs.add(construct);
      if (construct.parent) pending.push(construct.parent);
      else this.nodes.add(construct.header.function.declaration);
      for (const inner of this.exits.get(construct) ?? []) pending.push(inner);
      const ownBlocks = construct.blocks.filter((block) => !block.merge);
      for (const block of construct.parent ? [construct.header, ...ownBlocks] : ownBlocks) {
        const condition = getCondition(block);
        if (condition) this.nodes.add(condition);
      }
    }
  }
}
