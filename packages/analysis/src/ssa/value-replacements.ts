import type { Instruction, ShaderFunction, ShaderModule } from '@fenceline/ir';

/** Whether `instruction` carries a decoration that would be lost if its users took another value instead. */
export function isNonUniform(instruction: Instruction): boolean {
  return instruction.annotations !== undefined && instruction.hasDecoration('NonUniform');
}

/** Collects replacements of values and applies them in one walk, which is cheaper than building use lists. */
export class ValueReplacements {
  private replacementsById: (Instruction | undefined)[] = [];
  private hasUnappliedEntries = false;

  /** Creates an empty table for the values of `module`. */
  constructor(private readonly module: ShaderModule) {}

  /** Removes `instruction` in favour of `value`. It stays, as a copy, if only it is decorated `NonUniform`. */
  replace(instruction: Instruction, value: Instruction): void {
    if (isNonUniform(instruction) && !isNonUniform(value)) {
      if (instruction.opcode !== 'CopyObject') instruction.rewrite('CopyObject', [value]);
      return;
    }
    if (this.replacementsById.length === 0) this.replacementsById = new Array(this.module.idBound);
    // A write past the end would make the array a dictionary.
    while (this.replacementsById.length <= instruction.id) this.replacementsById.push(undefined);
    this.replacementsById[instruction.id] = value;
    this.hasUnappliedEntries = true;
    instruction.remove();
  }

  /** Returns the value that now stands for `value`. */
  resolve(value: Instruction): Instruction {
    if (value.parent !== undefined) return value;
    const table = this.replacementsById;
    let result = value;
    for (let next = table[result.id]; next !== undefined; next = table[result.id]) result = next;
    for (let current = value; current !== result;) {
      const next = table[current.id]!;
      table[current.id] = result;
      current = next;
    }
    return result;
  }

  /** Redirects the operands of `user`. */
  updateOperands(user: Instruction): void {
    const { operands } = user;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (typeof operand === 'object' && operand.parent === undefined) user.setOperand(index, this.resolve(operand));
    }
  }

  /** Redirects every operand in `target`, those of debug records included. Call it before moving to another function. */
  apply(target: ShaderFunction): void {
    if (!this.hasUnappliedEntries) return;
    this.hasUnappliedEntries = false;
    for (let block = target.entryBlock; block !== undefined; block = block.nextBlock) {
      for (const record of block.merge?.debugRecords ?? []) this.updateOperands(record);
      for (let instruction = block.first; instruction !== undefined; instruction = instruction.next) {
        this.updateOperands(instruction);
        if (instruction.debugRecords) for (const record of instruction.debugRecords) this.updateOperands(record);
      }
    }
  }
}

/** Returns the only value that `phi` can have besides its own, if there is just one. */
function findOnlySource(phi: Instruction, replacements: ValueReplacements): Instruction | undefined {
  let source: Instruction | undefined;
  for (let index = 0; index < phi.operands.length; index += 2) {
    const value = replacements.resolve(phi.operands[index] as Instruction);
    if (value === phi || value === source) continue;
    if (source) return undefined;
    source = value;
  }
  return source ?? phi.parent!.module.constants.getUndefined(phi.type!);
}

/** Replaces each of `phis` that has one source with it, and returns the others. In program order, few rounds are needed. */
export function removeTrivialPhis(
  phis: readonly Instruction[],
  replacements: ValueReplacements,
): readonly Instruction[] {
  for (let previousCount = -1; phis.length !== previousCount;) {
    previousCount = phis.length;
    phis = phis.filter((phi) => {
      const source = isNonUniform(phi) ? undefined : findOnlySource(phi, replacements);
      if (source) replacements.replace(phi, source);
      return !source;
    });
  }
  return phis;
}
