import type { Pass } from '@fenceline/ir';

/** Replaces each index that may be out of bounds with `min(index, count - 1)`. Arrays must not be empty. */
export default {
  name: 'clamp-indices',
  apiVersion: 1,
  description: 'Clamps indices to the bounds of their arrays.',
  preserves: ['control-flow'],
  run({ module, builder }) {
    module.forEachInstruction((instruction) => {
      for (const step of instruction.getAccessChainSteps()) {
        const { index, operandIndex, compositeType } = step;
        if (index.asInteger() !== undefined && compositeType.opcode !== 'TypeRuntimeArray') continue;
        const count = builder.setCursorBefore(instruction).createElementCount(step);
        if (!count) continue;
        const uint = builder.types.getUint();
        const lastIndex = builder.create('ISub', uint, [count, builder.constants.getUint(1)]);
        // A negative index compares as a large unsigned one.
        instruction.setOperand(
          operandIndex,
          builder.createGlsl('UMin', uint, [builder.createUintCast(index), lastIndex]),
        );
      }
    });
  },
} satisfies Pass;
