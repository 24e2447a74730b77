import type { ShaderModule } from '@fenceline/ir';
import type { Triple } from '@fenceline/sim';

/** The first and the last of the push-constant instructions of NonSemantic.ClspvReflection. */
const [GLOBAL_OFFSET, REGION_GROUP_OFFSET] = [15, 20];

/** Returns the push constants through which clspv passes the shape of a dispatch, by offset. */
export function getDispatchConstants(
  module: ShaderModule,
  workgroupSize: Triple,
  workgroupCount: Triple,
): Map<number, number> {
  const values = new Map<number, number>();
  const set = module.sections.imports
    .toArray()
    .find((instruction) => instruction.getString(0).startsWith('NonSemantic.ClspvReflection.'));
  if (!set) return values;
  const zeros = [0, 0, 0];
  const vectors = [
    zeros,
    workgroupSize,
    workgroupSize.map((size, axis) => size * workgroupCount[axis]!),
    zeros,
    workgroupCount,
    zeros,
  ];
  module.forEachInLayoutOrder((instruction) => {
    const number = instruction.operands[0] === set ? Number(instruction.operands[1]) : 0;
    if (number < GLOBAL_OFFSET || number > REGION_GROUP_OFFSET) return;
    vectors[number - GLOBAL_OFFSET]!.forEach((value, axis) =>
      values.set(instruction.getOperand(2).asInteger()! + 4 * axis, value),
    );
  });
  return values;
}
