import type { Pass } from '@fenceline/ir';

/** The options of the pass. */
export interface Options {
  /** Whether to rewrite remainders too. */
  readonly includeRemainders: boolean;
}

const pass: Pass<Options> = {
  name: 'PASS_NAME',
  apiVersion: 1,
  description: 'Replaces unsigned division by a power of two with a shift.',
  options: {
    includeRemainders: { description: 'Also replaces a remainder with a bit mask.', default: true },
  },
  // No block or branch changes, so the control-flow analyses stay valid.
  preserves: ['control-flow'],
  run({ module, builder, options, report }) {
    module.forEachInstruction((instruction) => {
      const isRemainder = options.includeRemainders && instruction.opcode === 'UMod';
      if (instruction.opcode !== 'UDiv' && !isRemainder) return;
      const divisor = instruction.getOperand(1).asInteger();
      if (!divisor || divisor > 2 ** 31 || (divisor & (divisor - 1)) !== 0) return;

      const type = instruction.type!;
      const constant = builder.constants.getScalar(type, isRemainder ? divisor - 1 : 31 - Math.clz32(divisor));
      const opcode = isRemainder ? 'BitwiseAnd' : 'ShiftRightLogical';
      report({ severity: 'remark', message: `replaced ${instruction.opcode} with ${opcode}`, instruction });
      builder.setCursorBefore(instruction);
      instruction.replaceWith(builder.create(opcode, type, [instruction.getOperand(0), constant]));
    });
  },
};

export default pass;
