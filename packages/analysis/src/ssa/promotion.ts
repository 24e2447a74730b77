import {
  type AnalysisProvider,
  Builder,
  getPointeeType,
  type Instruction,
  type Opcode,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { AccessRewriter, recordAccess } from './access-rewriter.ts';
import { SsaConstruction } from './construction.ts';
import type { Slot } from './slot.ts';
import { ValueReplacements } from './value-replacements.ts';
import { VariablePart } from './variable-part.ts';

/** A kind of mutable storage that SSA construction replaces, such as variables or registers. */
export interface StorageKind {
  /** The operation that reads its first operand. */
  readonly loadOpcode: Opcode;
  /** The operation that writes its second operand to its first. */
  readonly storeOpcode: Opcode;
  /** Returns the declarations that only `target` uses and that may be promoted. */
  listDeclarations(target: ShaderFunction): readonly Instruction[];
  /** Returns the type of the value that `declaration` holds. */
  getValueType(declaration: Instruction): Instruction;
}

const VOLATILE_BIT = 0x1;

/** Promotes the storage of one function. */
class FunctionPromotion {
  private readonly accesses: Instruction[] = [];
  /** The declarations and the pointers derived from them. */
  private readonly pointers: Instruction[] = [];

  constructor(
    private readonly target: ShaderFunction,
    private readonly kind: StorageKind,
    private readonly partsById: (VariablePart | undefined)[],
  ) {}

  run(declarations: readonly Instruction[], analyses: AnalysisProvider, replacements: ValueReplacements): void {
    const { partsById, kind } = this;
    for (const declaration of declarations) {
      this.addPointer(declaration, new VariablePart(declaration, kind.getValueType(declaration)));
    }
    this.collectAccesses();
    const slots: Slot[] = [];
    for (const { id } of declarations) partsById[id]!.assignSlots(slots);

    const getPart = (access: Instruction): VariablePart => partsById[access.getOperand(0).id]!;
    const accesses = this.accesses.filter((access) => getPart(access).staticPart.isPromoted);
    if (accesses.length > 0) {
      for (const access of accesses) recordAccess(getPart(access), access.block!, access.opcode === kind.storeOpcode);
      const construction = new SsaConstruction(this.target, analyses, replacements);
      const rewriter = new AccessRewriter(construction, replacements);
      construction.run(slots, accesses, (access) => {
        if (access.opcode === kind.storeOpcode) rewriter.rewriteStore(access, getPart(access));
        else rewriter.rewriteLoad(access, getPart(access));
      });
    }
    for (const pointer of this.pointers) if (partsById[pointer.id]!.staticPart.isPromoted) pointer.remove();
  }

  private addPointer(pointer: Instruction, part: VariablePart): void {
    this.partsById[pointer.id] = part;
    this.pointers.push(pointer);
  }

  private collectAccesses(): void {
    const phis: Instruction[] = [];
    for (let block = this.target.entryBlock; block !== undefined; block = block.nextBlock) {
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        if (instruction.opcode === 'Phi') phis.push(instruction);
        else if (instruction.opcode === 'CopyMemory') this.visitCopy(instruction);
        else this.visitOperands(instruction);
      }
    }
    // Only a phi can use a pointer before its definition.
    for (const phi of phis) this.visitOperands(phi);
  }

  /** Splits a plain copy from or to a candidate into a load and a store. */
  private visitCopy(copy: Instruction): void {
    const [destination, source] = copy.getIdOperands() as [Instruction, Instruction];
    const type = getPointeeType(source);
    const isPlain = copy.operands.length === 2 && type !== undefined && type === getPointeeType(destination);
    if (isPlain && (this.partsById[destination.id] ?? this.partsById[source.id])) {
      const load = new Builder(this.target.module).setCursorBefore(copy).createLoad(source);
      copy.rewrite('Store', [destination, load]);
      this.visitOperands(load);
    }
    this.visitOperands(copy);
  }

  private visitOperands(user: Instruction): void {
    const { operands } = user;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      const part = typeof operand === 'object' ? this.partsById[operand.id] : undefined;
      if (part !== undefined && (index > 0 || !this.visitPointerUse(user, part))) part.root.isInMemory = true;
    }
  }

  /** Records a use of the pointer to `part` as the first operand of `user`. Returns false if the pointer escapes. */
  private visitPointerUse(user: Instruction, part: VariablePart): boolean {
    const { opcode, operands } = user;
    if (opcode === this.kind.loadOpcode || opcode === this.kind.storeOpcode) {
      part.isAccessed = true;
      this.accesses.push(user);
      const mask = operands[opcode === this.kind.loadOpcode ? 1 : 2];
      return typeof mask !== 'number' || (mask & VOLATILE_BIT) === 0;
    }
    if (opcode !== 'AccessChain' && opcode !== 'InBoundsAccessChain' && opcode !== 'CopyObject') return false;
    let selected = part;
    for (let index = 1; index < operands.length; index++) selected = selected.selectElement(user.getOperand(index));
    this.addPointer(user, selected);
    return true;
  }
}

/**
 * Replaces storage of `kind` with SSA values, and removes the declarations that are no longer needed. Aggregates are
 * split along their constant indices; an element with a dynamic index stays in memory. Control flow does not change.
 */
export function promoteToSsa(module: ShaderModule, analyses: AnalysisProvider, kind: StorageKind): void {
  let partsById: (VariablePart | undefined)[] | undefined;
  let replacements: ValueReplacements | undefined;
  for (const target of module.functions) {
    const declarations = kind.listDeclarations(target);
    if (declarations.length === 0) continue;
    partsById ??= new Array<VariablePart | undefined>(module.idBound);
    replacements ??= new ValueReplacements(module);
    new FunctionPromotion(target, kind, partsById).run(declarations, analyses, replacements);
  }
}
