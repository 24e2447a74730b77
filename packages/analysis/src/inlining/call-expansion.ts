import { type Block, Builder, cloneInstruction, type Instruction, type ShaderModule } from '@fenceline/ir';
import { isNonUniform, type ValueReplacements } from '../ssa/value-replacements.ts';
import { rematerialize } from './demotion.ts';
import { isReturnBlock } from './merge-returns.ts';

/** Called with each instruction of a callee, its copy in the caller, and the call that the copy replaces. */
export type InliningObserver = (template: Instruction, copy: Instruction, call: Instruction) => void;

/** Replaces calls with the bodies of their callees, which have at most one return, outside every construct. */
export class CallExpander {
  private readonly builder: Builder;
  /** The counterpart of each value of the current callee. */
  private readonly copiesById: (Instruction | undefined)[] = [];
  // V8 allocates an arrow function in a field in the old generation, where it would keep the whole module alive.
  private readonly mapValue = this.getCounterpart.bind(this);

  constructor(
    private readonly module: ShaderModule,
    private readonly replacements: ValueReplacements,
    private readonly keepsDecorations: boolean,
    private readonly observe: InliningObserver,
  ) {
    this.builder = new Builder(module);
  }

  /** Inlines `call`. Expanding the calls of a block from last to first moves each instruction once. */
  expand(call: Instruction): void {
    const callee = call.getOperand(0).function!;
    const returnBlock = callee.blocks.find(isReturnBlock);
    const blocks = returnBlock && returnBlock === callee.entryBlock ? [returnBlock] : callee.blocks;
    while (this.copiesById.length < this.module.idBound) this.copiesById.push(undefined);
    // The call's debug records, such as the caller's scope, stay before the inlined code.
    const recordHolder = call.debugRecords && this.builder.setCursorBefore(call).create('Nop', undefined);
    if (recordHolder) [recordHolder.debugRecords, call.debugRecords] = [call.debugRecords, undefined];
    this.bindParameters(call);

    const destinations =
      blocks.length === 1 && returnBlock ? [call.block!] : this.createBlocks(call, blocks, returnBlock);
    const phis: Instruction[] = [];
    blocks.forEach((block, index) => {
      const destination = destinations[index]!;
      const next = block === returnBlock ? call : undefined;
      for (let template = block.first; template !== undefined; template = template.next) {
        if (next && template === block.last) break;
        if (template.opcode === 'Variable') this.copyVariable(template, call, destination, next);
        else destination.insert(this.copyInstruction(template, call), next);
        if (template.opcode === 'Phi') phis.push(template);
      }
      if (block.merge) destination.setMerge(this.copyInstruction(block.merge, call));
    });
    for (const phi of phis) this.mapValue(phi).setOperands(phi.getIdOperands().map(this.mapValue));
    recordHolder?.remove();

    if (call.type!.opcode === 'TypeVoid') return call.remove();
    const result = returnBlock && this.mapValue(returnBlock.last!.getOperand(0));
    this.replacements.replace(call, result ?? this.module.constants.getUndefined(call.type!));
  }

  private getCounterpart(value: Instruction): Instruction {
    const isLocal = value.parent?.function !== undefined && value.opcode !== 'Function';
    return isLocal ? this.copiesById[value.id]! : value;
  }

  private bindParameters(call: Instruction): void {
    let index = 1;
    for (let parameter = call.getOperand(0).function!.parameters.first; parameter; parameter = parameter.next) {
      let value = call.getOperand(index++);
      if (isNonUniform(parameter)) {
        value = this.builder.setCursorBefore(call).create('CopyObject', value.type, [value]);
        this.module.addDecoration(value, 'NonUniform');
      }
      this.copiesById[parameter.id] = value;
    }
  }

  /** Returns the block that receives each of `blocks`. The call's block is split: its halves take the entry and the return. */
  private createBlocks(call: Instruction, blocks: readonly Block[], returnBlock: Block | undefined): Block[] {
    if (call.block!.continueTarget) this.splitLoopHeader(call.block!);
    const head = call.block!;
    const tail = this.splitBlock(call);
    let previous = head;
    return blocks.map((block, index) => {
      if (index > 0) previous = block === returnBlock ? tail : head.function.createBlock(previous);
      this.copiesById[block.label.id] = previous.label;
      if (index > 0) this.observe(block.label, previous.label, call);
      return previous;
    });
  }

  /** Leaves only the phis and the merge instruction in `header`, since the back edge must still reach them. */
  private splitLoopHeader(header: Block): void {
    const { mergeBlock, continueTarget } = header;
    const body = this.splitBlock(header.firstStatement!);
    this.builder.setCursorAtEnd(header).createBranch(body);
    const successors = body.getSuccessors();
    if (continueTarget === header && successors.includes(header)) {
      const latch = body.splitBefore(body.last);
      this.builder.setCursorAtEnd(body).createBranch(latch);
      header.merge!.setOperand(1, latch.label);
    } else if (
      successors.length === 2 &&
      !successors.some((block) => block === mergeBlock || block === continueTarget)
    ) {
      const unreachableMerge = header.function.createBlock();
      this.builder.setCursorAtEnd(unreachableMerge).create('Unreachable', undefined);
      this.builder.setCursorAtEnd(body).create('SelectionMerge', undefined, [unreachableMerge.label, 0]);
    }
  }

  /** Moves `first` and all after it to a new block. A `SampledImage` must be in the block of its users. */
  private splitBlock(first: Instruction): Block {
    const tail = first.block!.splitBefore(first);
    for (let user = tail.first; user !== undefined; user = user.next) {
      const image = user.operands[0];
      if (typeof image !== 'object' || image.opcode !== 'SampledImage' || image.parent === tail) continue;
      user.setOperand(0, rematerialize(this.builder.setCursorBefore(user), image));
    }
    return tail;
  }

  private copyInstruction(template: Instruction, call: Instruction): Instruction {
    // A phi may name a value that has no copy yet.
    const copy = cloneInstruction(template, template.opcode === 'Phi' ? undefined : this.mapValue);
    if (template.id !== 0) this.copiesById[template.id] = copy;
    if (template.annotations && this.keepsDecorations) this.module.copyAnnotations(template, copy);
    this.observe(template, copy, call);
    return copy;
  }

  /** Declares the variable in the caller's entry block. Its initializer becomes a store, which runs on each call. */
  private copyVariable(
    template: Instruction,
    call: Instruction,
    destination: Block,
    next: Instruction | undefined,
  ): void {
    const variable = this.copyInstruction(template, call);
    const entryBlock = destination.function.entryBlock!;
    entryBlock.insert(variable, entryBlock.first);
    if (variable.operands.length === 1) return;
    const store = this.module.createInstruction('Store', undefined, [variable, variable.getOperand(1)]);
    variable.setOperands(['Function']);
    destination.insert(store, next);
    this.observe(template, store, call);
  }
}
