import { ShaderModule } from '@fenceline/ir';

test('getSplat gives a scalar for a scalar type, and repeats it for a vector type', () => {
  const { constants, types } = new ShaderModule();
  const scalar = constants.getSplat(types.getFloat(), 0.5);
  expect(scalar.asConstant()).toBe(0.5);
  const vector = constants.getSplat(types.getVector(types.getFloat(), 3), 0.5);
  expect(vector.getIdOperands().map(({ id }) => id)).toEqual([scalar.id, scalar.id, scalar.id]);
});
