import type { Block, Instruction, Operand, SpirvOpcode } from '@fenceline/ir';
import { findElement } from './composites.ts';
import type { SsaConstruction } from './construction.ts';
import type { ValueReplacements } from './value-replacements.ts';
import type { VariablePart } from './variable-part.ts';

/** Tells the slots within `part` that `block` loads or stores it. */
export function recordAccess(part: VariablePart, block: Block, isStore: boolean): void {
  const { owner, children } = part.staticPart;
  if (!owner) return children!.forEach((child) => recordAccess(child, block, isStore));
  if (!isStore || owner !== part) owner.slot!.recordRead(block);
  if (isStore) owner.slot!.recordWrite(block);
}

/** Turns the loads and stores of promoted parts into operations on the values of their slots. */
export class AccessRewriter {
  constructor(
    private readonly construction: SsaConstruction,
    private readonly replacements: ValueReplacements,
  ) {}

  /** Replaces `load`, which reads `part`. */
  rewriteLoad(load: Instruction, part: VariablePart): void {
    this.replacements.replace(load, this.readPart(part, load));
  }

  /** Removes `store`, which writes its second operand to `part`. */
  rewriteStore(store: Instruction, part: VariablePart): void {
    this.writePart(part, this.replacements.resolve(store.getOperand(1)), store);
    store.remove();
  }

  private readPart(part: VariablePart, access: Instruction): Instruction {
    const { owner, index, type } = part;
    if (typeof index !== 'number') {
      return this.insertBefore(access, 'VectorExtractDynamic', type, [this.readPart(part.staticPart, access), index]);
    }
    if (!owner) {
      const elements = Array.from(part.children!, (_, childIndex) =>
        this.readPart(part.children!.get(childIndex)!, access),
      );
      return this.insertBefore(access, 'CompositeConstruct', type, elements);
    }
    const value = this.construction.read(owner.slot!);
    return owner === part ? value : this.extractElement(value, part.getPathFromOwner(), type, access);
  }

  private writePart(part: VariablePart, value: Instruction, access: Instruction): void {
    const { owner, index } = part;
    if (typeof index !== 'number') {
      const vector = part.staticPart;
      const operands = [this.readPart(vector, access), value, index];
      this.writePart(vector, this.insertBefore(access, 'VectorInsertDynamic', vector.type, operands), access);
    } else if (!owner) {
      for (const [childIndex, child] of part.children!) {
        if (child.slot?.isRead === false) continue;
        this.writePart(child, this.extractElement(value, [childIndex], child.type, access), access);
      }
    } else if (owner === part) {
      this.construction.write(owner.slot!, value);
    } else {
      const operands = [value, this.construction.read(owner.slot!), ...part.getPathFromOwner()];
      this.construction.write(owner.slot!, this.insertBefore(access, 'CompositeInsert', owner.type, operands));
    }
  }

  private extractElement(composite: Instruction, path: number[], type: Instruction, access: Instruction): Instruction {
    const element = path.length === 1 ? findElement(composite, path[0]!) : undefined;
    if (element) return this.replacements.resolve(element);
    return this.insertBefore(access, 'CompositeExtract', type, [composite, ...path]);
  }

  private insertBefore(access: Instruction, opcode: SpirvOpcode, type: Instruction, operands: Operand[]): Instruction {
    const block = access.parent!;
    const instruction = block.module.createInstruction(opcode, type, operands);
    instruction.location = access.location;
    block.insert(instruction, access);
    return instruction;
  }
}
