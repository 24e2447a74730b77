import {
  type AnalysisProvider,
  type Block,
  getPointerRoot,
  getStorageClass,
  type Instruction,
  type MemoryAccess,
  type ShaderFunction,
  type ShaderModule,
  type StructureTree,
} from '@fenceline/ir';
import { aliasAnalysis, isOffsetPointer } from '../alias/index.ts';
import { ControlFlowRules, forEachExitedLoop, isStructured } from './control-flow.ts';
import { type DivergenceScope, Fact, ModuleFacts } from './facts.ts';
import { isBetweenPinnedBarriers, WrittenMemory } from './shared-memory.ts';
import { describeDivergentInput, getSubgroupDependencies } from './sources.ts';

/**
 * Overrides the rule for one instruction with a result: it is always `uniform`, always `divergent`, or divergent
 * exactly when one of its `operands` is. `undefined` selects the built-in rule.
 */
export type DivergenceRule = (instruction: Instruction) => 'uniform' | 'divergent' | 'operands' | undefined;

/** Whether `value` points to memory of which each invocation has its own copy. */
function isLocalPointer(value: Instruction): boolean {
  const storageClass = getStorageClass(value);
  return storageClass === 'Function' || storageClass === 'Private';
}

/** States the implications between the facts of a module, in one walk over its instructions. */
export class FactCollector {
  readonly facts = new ModuleFacts();
  readonly structures = new Map<ShaderFunction, StructureTree>();
  private readonly writtenMemory: WrittenMemory;
  /** The reads that are divergent if the shader may write their memory. */
  private readonly sharedReads: [MemoryAccess, Fact][] = [];
  private readonly localRoots = new Set<Instruction>();
  private readonly discardingFunctions = new Set<ShaderFunction>();
  /** An instruction that may write any variable of the invocation. */
  private opaqueWriter: Instruction | undefined;
  private structure!: StructureTree;
  private controlFlow: ControlFlowRules | undefined;

  constructor(
    private readonly module: ShaderModule,
    private readonly analyses: AnalysisProvider,
    private readonly scope: DivergenceScope,
    private readonly rule: DivergenceRule | undefined,
  ) {
    this.writtenMemory = new WrittenMemory(analyses.get(aliasAnalysis));
  }

  collectFacts(): void {
    const callGraph = this.analyses.get('call-graph');
    const entryFunctions = new Set(this.module.entryPoints.map((entryPoint) => entryPoint.function));
    for (const target of callGraph.bottomUpOrder) {
      if (!target.entryBlock) continue;
      const hasKnownCallers = entryFunctions.has(target) || callGraph.getCallSites(target).length > 0;
      if (!hasKnownCallers || target.declaration.hasDecoration('LinkageAttributes')) this.addUnknownCall(target);
      this.addFunction(target);
    }
    for (const [access, result] of this.sharedReads) {
      if (this.writtenMemory.mayBeWritten(access)) result.markAsSource('reads memory that the shader may write');
    }
    if (!this.opaqueWriter) return;
    const write = new Fact(this.opaqueWriter);
    write.markAsSource('may write any variable');
    for (const root of this.localRoots) this.facts.contents.getFact(root).addPremise(write);
  }

  private addFunction(target: ShaderFunction): void {
    const structure = (this.structure = this.analyses.get('structure', target));
    this.structures.set(target, structure);
    this.controlFlow = isStructured(structure) ? new ControlFlowRules(this.facts, structure) : undefined;
    const graph = this.analyses.get('control-flow-graph', target);
    const blocks = structure.blocks.filter((block) => graph.isReachable(block));
    const returnCount = blocks.filter(({ last }) => last?.opcode === 'ReturnValue').length;
    for (const block of blocks) {
      for (let instruction = block.first; instruction; instruction = instruction.next) {
        if (instruction.definition.isTerminator) this.addTerminator(instruction, block, returnCount);
        else this.addInstruction(instruction, block);
      }
      if (this.controlFlow) this.controlFlow.addBlock(block);
      else this.addUnstructuredBlock(block);
    }
  }

  private addUnstructuredBlock(block: Block): void {
    const { partialBlocks, values, loopExits } = this.facts;
    const reason = 'is in unstructured control flow';
    if (block === block.function.entryBlock) return;
    partialBlocks.getFact(block.label).markAsSource(reason);
    if (block.continueTarget) loopExits.getFact(block.label).markAsSource(reason);
    for (const instruction of block) if (instruction.id !== 0) values.getFact(instruction).markAsSource(reason);
  }

  private addTerminator(terminator: Instruction, block: Block, returnCount: number): void {
    const { facts } = this;
    const { opcode } = terminator;
    const { declaration } = block.function;
    if (opcode === 'BranchConditional' || opcode === 'Switch') {
      if (block.getSuccessors().length < 2) return;
      this.addUse(facts.branches.getFact(block.label), terminator.getOperand(0), block);
    } else if (opcode === 'ReturnValue') {
      const result = facts.returnValues.getFact(declaration);
      this.addUse(result, terminator.getOperand(0), block);
      if (returnCount > 1 || this.structure.getLoop(block)) result.addPremise(facts.partialBlocks.getFact(block.label));
      this.addEscapes(terminator);
    } else if (opcode !== 'Branch' && opcode !== 'Return' && opcode !== 'Unreachable') {
      this.addDiscard(block);
    }
  }

  private addDiscard(block: Block): void {
    const { partialDiscards, partialBlocks } = this.facts;
    this.discardingFunctions.add(block.function);
    partialDiscards.getFact(block.function.declaration).addPremise(partialBlocks.getFact(block.label));
  }

  private addInstruction(instruction: Instruction, block: Block): void {
    const { opcode } = instruction;
    const verdict = instruction.id === 0 ? undefined : this.rule?.(instruction);
    // An overridden instruction keeps its effects on memory, but they no longer decide its result.
    const result = instruction.id === 0 || verdict ? new Fact(instruction) : this.facts.values.getFact(instruction);
    if (verdict === 'divergent')
      this.facts.values.getFact(instruction).markAsSource('is divergent by a rule of the target');
    if (verdict === 'operands') this.addOperandUses(this.facts.values.getFact(instruction), instruction, block);

    if (opcode === 'Phi') return this.addPhi(instruction, block, result);
    if (opcode === 'FunctionCall') return this.addCall(instruction, block, result);
    const effects = instruction.getEffects();
    if (effects.isPure) return this.addPureOperation(instruction, block, result);
    if (effects.barrier) return;
    if (effects.isOpaque) return this.addOpaqueOperation(instruction, result);
    const accesses = instruction.getMemoryAccesses();
    const dependencies = this.scope === 'subgroup' && effects.isConvergent && getSubgroupDependencies(instruction);
    if (accesses.length > 0) this.addAccesses(accesses, block, result);
    else if (dependencies) for (const operand of dependencies) this.addUse(result, operand, block);
    else result.markAsSource(`is a ${opcode}, whose result may differ within a ${this.scope}`);
  }

  private addPureOperation(instruction: Instruction, block: Block, result: Fact): void {
    const { opcode, definition } = instruction;
    if (opcode === 'Variable') return;
    // A pure intrinsic may read a register of the invocation, unless it is known to depend on its operands alone.
    if (definition.intrinsic && !definition.intrinsic.evaluate && !isOffsetPointer(instruction))
      result.markAsSource(`is the intrinsic ${opcode}`);
    if (this.scope === 'workgroup' && opcode.startsWith('CooperativeMatrixLength')) {
      result.markAsSource('depends on the layout of a cooperative matrix');
    }
    this.addOperandUses(result, instruction, block);
    const isDerivedPointer = isLocalPointer(instruction) && getPointerRoot(instruction) !== instruction;
    if (!isDerivedPointer) this.addEscapes(instruction);
  }

  private addOpaqueOperation(instruction: Instruction, result: Fact): void {
    const callees = instruction.getCallees();
    const accesses = instruction.getMemoryAccesses();
    result.markAsSource(`is a ${instruction.opcode}, whose result may differ within a ${this.scope}`);
    for (const callee of callees) this.addUnknownCall(callee);
    this.addEscapes(instruction);
    // The bodies of the functions that an operation calls are walked like any other.
    if (
      callees.length > 0 &&
      instruction.opcode.startsWith('CooperativeMatrix') &&
      !accesses.some(({ isWrite }) => isWrite)
    )
      return;
    const { writes } = instruction.getEffects();
    this.writtenMemory.addOpaqueWrite(writes);
    if (writes.has('private') || writes.has('function')) this.opaqueWriter ??= instruction;
  }

  private addPhi(phi: Instruction, block: Block, result: Fact): void {
    const sources = phi.getIdOperands().filter((source, index) => index % 2 === 0 && source !== phi);
    for (const source of sources) this.addUse(result, source, block);
    this.addEscapes(phi);
    // Invocations execute a loop header together only in the same iteration, so the back edge makes no join.
    const isForward = (index: number): boolean =>
      !block.continueTarget || !this.structure.contains(this.structure.getConstruct(block), phi.getBlock(index + 1));
    const joined = phi.operands.filter((_, index) => index % 2 === 0 && isForward(index));
    if (joined.some((source) => source !== joined[0])) result.addPremise(this.controlFlow?.getJoinFact(block));
  }

  private addCall(call: Instruction, block: Block, result: Fact): void {
    const { facts } = this;
    const declaration = call.getOperand(0);
    const callee = declaration.function!;
    if (!callee.entryBlock) return this.addOpaqueOperation(call, result);
    callee.parameters.toArray().forEach((parameter, index) => {
      const argument = call.getOperand(index + 1);
      this.addUse(facts.values.getFact(parameter), argument, block);
      if (!isLocalPointer(argument)) return;
      const [outer, inner] = [this.getContents(argument), this.getContents(parameter)];
      inner.addPremise(outer);
      outer.addPremise(inner);
    });
    result.addPremise(facts.returnValues.getFact(declaration));
    this.addPartialExecution(facts.partialCalls.getFact(declaration), block, true);
    if (!this.discardingFunctions.has(callee)) return;
    facts.partialBlocks.getFact(block.label).addPremise(facts.partialDiscards.getFact(declaration));
    this.controlFlow?.addFunctionExit(block);
    this.addDiscard(block);
  }

  private addUnknownCall(callee: ShaderFunction): void {
    const { partialCalls, values } = this.facts;
    partialCalls.getFact(callee.declaration).markAsSource('may be called by any subset of the invocations');
    for (const parameter of callee.parameters) {
      values.getFact(parameter).markAsSource('is a parameter of a function with unknown callers');
    }
  }

  /** `result` is the fact for the data that the instruction moves: its result, or what it stores. */
  private addAccesses(accesses: readonly MemoryAccess[], block: Block, result: Fact): void {
    const { instruction } = accesses[0]!;
    this.addOperandUses(result, instruction, block);
    for (const access of accesses) {
      if (access.isRead) this.addRead(access, result);
      if (!access.isWrite) continue;
      if (access.value && isLocalPointer(access.value)) this.addEscapes(instruction);
      if (!isLocalPointer(access.pointer)) {
        this.writtenMemory.addWrite(access);
        continue;
      }
      const contents = this.getContents(access.pointer);
      const write = new Fact(instruction, 'stores a divergent value, or stores in only some invocations');
      write.addPremise(result);
      if (instruction.id !== 0) this.addOperandUses(write, instruction, block);
      // A function's own variables start afresh in each call, so it does not matter which invocations call it.
      const root = getPointerRoot(access.pointer);
      this.addPartialExecution(write, block, root.opcode !== 'Variable' || !root.function);
      contents.addPremise(write);
    }
  }

  private addRead(access: MemoryAccess, result: Fact): void {
    const { mode, instruction, pointer } = access;
    if (mode === 'function' || mode === 'private') return result.addPremise(this.getContents(pointer));
    if (access.isCollective) result.markAsSource('loads a cooperative matrix');
    if (result.holds || mode === 'ubo' || mode === 'push-constant' || mode === 'constant') return;
    if (mode === 'shared' && !access.isWrite && isBetweenPinnedBarriers(instruction)) return;
    const reason = this.describeDivergentRead(access);
    if (reason) result.markAsSource(reason);
    else if (this.scope === 'workgroup' && mode !== 'input') this.sharedReads.push([access, result]);
  }

  private describeDivergentRead(access: MemoryAccess): string | undefined {
    const { mode } = access;
    if (access.isAtomic) return 'is the result of an atomic operation';
    if (access.isVolatile) return 'reads volatile memory';
    if (mode === 'input') return describeDivergentInput(getPointerRoot(access.pointer), this.scope);
    if (mode === 'output' || mode === 'other') return 'reads memory of the invocation';
    if (mode === 'image' && access.pointer.type?.operands[1] === 'SubpassData') return 'reads an input attachment';
    return this.scope === 'workgroup' && access.isCoherent ? 'reads coherent memory' : undefined;
  }

  /** The analysis does not follow a local pointer that `user` selects, stores or passes to an unknown operation. */
  private addEscapes({ operands }: Instruction): void {
    for (const operand of operands) {
      if (typeof operand !== 'object' || operand.opcode === 'Function' || !isLocalPointer(operand)) continue;
      this.getContents(operand).markAsSource('may be written through a pointer that escapes');
    }
  }

  private getContents(pointer: Instruction): Fact {
    const root = getPointerRoot(pointer);
    const contents = this.facts.contents.getFact(root);
    this.localRoots.add(root);
    if (root.opcode !== 'Variable' && root.opcode !== 'FunctionParameter')
      contents.markAsSource('is a computed pointer');
    return contents;
  }

  private addPartialExecution(fact: Fact, block: Block, includesCallers: boolean): void {
    fact.addPremise(this.facts.partialBlocks.getFact(block.label));
    if (includesCallers) fact.addPremise(this.facts.partialCalls.getFact(block.function.declaration));
  }

  private addOperandUses(fact: Fact, { operands }: Instruction, block: Block): void {
    for (const operand of operands) if (typeof operand === 'object') this.addUse(fact, operand, block);
  }

  private addUse(fact: Fact, value: Instruction, block: Block): void {
    if (value.isRemoved) fact.markAsSource('uses the result of an unknown instruction');
    if (fact.holds || !value.function || value.opcode === 'Variable') return;
    fact.addPremise(this.facts.values.getFact(value));
    if (!value.block || value.block === block) return;
    forEachExitedLoop(this.structure, value.block, block, ({ label }) =>
      fact.addPremise(this.facts.loopExits.getFact(label)),
    );
  }
}
