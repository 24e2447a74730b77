import { getScalarFormat } from '@fenceline/analysis';
import type { Block, Instruction, ShaderFunction, StructureTree } from '@fenceline/ir';
import { createUnsupportedError, SimulationAbort } from '../errors.ts';
import { type BlockCode, joinBlocks } from './block-nesting.ts';
import { formatTerm, formatTerms, type Term } from './code-writer.ts';
import { Frame } from './frame.ts';
import { compileInstruction } from './instructions.ts';
import type { Program } from './program.ts';

/** Compiles one function. Blocks that only branches on known conditions lead to are left out. */
export class FunctionCompiler {
  private readonly frame: Frame;
  private readonly structure: StructureTree;
  private readonly indices = new Map<Block, number>();
  private readonly reached = new Set<Block>();
  /** The scalars that each phi has received so far, if they are known and the same on every edge. */
  private readonly knownPhis = new Map<Instruction, readonly Term[] | undefined>();

  constructor(
    private readonly program: Program,
    private readonly target: ShaderFunction,
  ) {
    this.frame = new Frame(program);
    this.structure = program.graph.getStructure(target);
    this.structure.blocks.forEach((block, index) => this.indices.set(block, index));
  }

  /** Returns the declaration of the JavaScript function. */
  compile(): string {
    const { frame, program, target } = this;
    const parameters = target.parameters.toArray().flatMap((parameter) => {
      const names = this.getNames('a', parameter);
      frame.bindTerms(parameter, names);
      return names;
    });
    this.reached.add(target.entryBlock!);
    const blocks: BlockCode[] = [];
    for (const [block, index] of this.indices)
      if (this.reached.has(block)) blocks.push({ index, code: this.compileBlock(block) });
    const isGenerator = program.control.isSuspending(target) || target === program.entryPoint.function;
    const head = `function${isGenerator ? '*' : ''} ${program.requestFunction(target)}(${['S', 'I', 'd', ...parameters]})`;
    return `${head}{var D=S.detector,C=S.coverage,m=I.memory,P=I.path;${frame.writer.formatDeclarations()}${joinBlocks(blocks)}}`;
  }

  private getNames(prefix: string, value: Instruction): string[] {
    return Array.from(
      { length: this.frame.getScalarCount(value.type!) },
      (_, index) => `${prefix}${value.id}_${index}`,
    );
  }

  private getPathDepth(block: Block): number {
    let depth = 0;
    for (let loop = this.structure.getLoop(block); loop; loop = loop.parent!.loop)
      if (this.program.control.waiting.has(loop)) depth += 2;
    return depth;
  }

  private compileBlock(block: Block): string {
    const { frame, program } = this;
    const { writer } = frame;
    const construct = this.structure.getConstructOfHeader(block);
    const isSkipped = construct !== undefined && program.isSkipped(construct);
    program.blockIndices.set(block, program.blockIndices.size);
    writer.emit(`C[${program.blockIndices.size - 1}]++;`);
    frame.pathDepth = this.getPathDepth(block);
    try {
      if (construct && program.control.waiting.has(construct)) frame.emitPosition(frame.pathDepth - 2);
      for (const phi of this.getLivePhis(block)) {
        frame.bindTerms(phi, (!block.continueTarget && this.knownPhis.get(phi)) || this.getNames('p', phi));
      }
      for (let instruction = block.first!; instruction !== block.last; instruction = instruction.next!)
        compileInstruction(frame, instruction);
      if (isSkipped) this.emitJump(block, construct.mergeBlock!);
      else this.compileTerminator(block, block.last!);
    } catch (error) {
      if (!(error instanceof SimulationAbort)) throw error;
      // An unsupported operation matters only if a run reaches its block.
      writer.takeBlock();
      writer.emit(`throw ${program.externals.getName(error)};`);
    }
    return writer.takeBlock();
  }

  private getLivePhis(block: Block): Instruction[] {
    return block.getPhis().filter((phi) => this.program.isLive(phi));
  }

  private compileTerminator(block: Block, terminator: Instruction): void {
    const { frame } = this;
    const { writer } = frame;
    switch (terminator.opcode) {
      case 'Branch':
        return this.emitJump(block, terminator.getBlock(0));
      case 'BranchConditional':
        return this.compileConditional(block, terminator);
      case 'Switch':
        return this.compileSwitch(block, terminator);
      case 'ReturnValue': {
        const terms = this.program.isLive(terminator) ? frame.getTerms(terminator.getOperand(0)) : [0];
        return writer.emit(`return ${terms.length === 1 ? formatTerm(terms[0]!) : `[${formatTerms(terms)}]`};`);
      }
      case 'Return':
        return writer.emit('return;');
      case 'EmitMeshTasksEXT':
        if (this.target === this.program.entryPoint.function) return writer.emit('return;');
    }
    const error = createUnsupportedError(`executing ${terminator.describe()}`);
    const name = this.program.externals.getName(error);
    writer.emit(
      this.target === this.program.entryPoint.function ? `S.deferredAbort=${name};return;` : `throw ${name};`,
    );
  }

  private compileConditional(block: Block, terminator: Instruction): void {
    const condition = this.frame.getTerm(terminator.getOperand(0));
    const [whenTrue, whenFalse] = [terminator.getBlock(1), terminator.getBlock(2)];
    if (typeof condition !== 'string') return this.emitJump(block, condition ? whenTrue : whenFalse);
    this.program.branchingBlocks.add(block);
    // The jump to the nearer block comes last, where it may fall through.
    const isTrueNext = this.indices.get(whenTrue) === this.indices.get(block)! + 1;
    this.frame.writer.emit(`if(${isTrueNext ? '!' : ''}${condition}){`);
    this.emitJump(block, isTrueNext ? whenFalse : whenTrue);
    this.frame.writer.emit('}');
    this.emitJump(block, isTrueNext ? whenTrue : whenFalse);
  }

  private compileSwitch(block: Block, terminator: Instruction): void {
    const { writer } = this.frame;
    const { width } = getScalarFormat(terminator.getOperand(0).type!);
    const selector = this.frame.getTerm(terminator.getOperand(0));
    const wordCount = width === 64 ? 2 : 1;
    const cases = new Map<Term, Block>();
    for (let index = 2; index < terminator.operands.length; index += wordCount + 1) {
      const low = terminator.getLiteral(index);
      const value =
        width === 64
          ? (BigInt(terminator.getLiteral(index + 1) | 0) << 32n) | BigInt(low)
          : (low << (32 - width)) >> (32 - width);
      cases.set(value, terminator.getBlock(index + wordCount));
    }
    if (typeof selector !== 'string' || cases.size === 0)
      return this.emitJump(block, cases.get(selector) ?? terminator.getBlock(1));
    this.program.branchingBlocks.add(block);
    writer.emit(`switch(${selector}){`);
    for (const [value, successor] of cases) {
      writer.emit(`case ${formatTerm(value)}:`);
      this.emitJump(block, successor);
    }
    writer.emit('}');
    this.emitJump(block, terminator.getBlock(1));
  }

  private emitJump(source: Block, successor: Block): void {
    const { writer } = this.frame;
    const { control } = this.program;
    this.reached.add(successor);
    this.emitPhiCopies(source, successor);
    const isBackEdge = this.indices.get(successor)! <= this.indices.get(source)!;
    const loop = successor.continueTarget && this.structure.getConstructOfHeader(successor);
    if (loop && control.waiting.has(loop))
      writer.emit(`P[d+${this.getPathDepth(successor) - 1}]${isBackEdge ? '++' : '=0'};`);
    if (isBackEdge) writer.emit(loop && control.polling.has(loop) ? 'yield;' : 'if(--S.fuel<0)S.refuel();');
    writer.emit(`@${this.indices.get(successor)};`);
  }

  private emitPhiCopies(source: Block, successor: Block): void {
    const { writer } = this.frame;
    const copies: string[] = [];
    for (const phi of this.getLivePhis(successor)) {
      const terms = this.frame.getTerms(phi.getOperand(phi.operands.indexOf(source.label) - 1));
      const previous = this.knownPhis.has(phi) ? this.knownPhis.get(phi) : terms;
      const isKnown = terms.every((term, index) => typeof term !== 'string' && Object.is(term, previous?.[index]));
      this.knownPhis.set(phi, isKnown ? terms : undefined);
      this.getNames('p', phi).forEach((name, index) => {
        // The copies are parallel, so other phis are read before any is written.
        const text = formatTerm(terms[index]!);
        copies.push(`${writer.declare(name)}=${text.startsWith('p') ? writer.define(text) : text};`);
      });
    }
    writer.emit(copies.join(''));
  }
}
