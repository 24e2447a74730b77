import { declareConstant, evaluateConstant, findFloatCodec, foldInstruction } from '@fenceline/analysis';
import { decodeHalf, encodeHalf, ShaderModule } from '@fenceline/ir';

const shader = new ShaderModule();
const { types } = shader;
const [u8, i16, u32, i32] = [types.getUint(8), types.getInt(16), types.getUint(), types.getInt()];
const [u64, f16, f32, bool] = [types.getUint(64), types.getFloat(16), types.getFloat(), types.getBool()];
const [uvec2, vec2] = [types.getVector(u32, 2), types.getVector(f32, 2)];
const mat2 = types.getType('TypeMatrix', [vec2, 2]);
const pair = types.getType('TypeStruct', [u32, u32]);

function fold(name, type, operands) {
  const values = operands.map((operand) =>
    Array.isArray(operand) ? declareConstant(operand[0], operand[1]) : operand,
  );
  const glslPrefix = name.startsWith('glsl.') ? [shader.getImport('GLSL.std.450'), name.slice(5)] : undefined;
  return foldInstruction(
    shader.createInstruction(glslPrefix ? 'ExtInst' : name, type, [...(glslPrefix ?? []), ...values]),
  );
}

// prettier-ignore
test.each([
  ['IAdd', u8, [[u8, 200], [u8, 100]], 'exact', 44],
  ['UDiv', u8, [[u8, 200], [u8, 3]], 'exact', 66],
  ['UDiv', u32, [[u32, 0xffffffff], [u32, 2]], 'exact', 0x7fffffff],
  ['UDiv', u32, [[u32, 1], [u32, 0]], 'undefined', 0],
  ['SDiv', i16, [[i16, -32768], [i16, -1]], 'undefined', -32768],
  ['IMul', u64, [[u64, 2n ** 63n + 1n], [u64, 3n]], 'exact', 2n ** 63n + 3n],
  ['ShiftRightLogical', u64, [[u64, 2n ** 63n], [u32, 62]], 'exact', 2n],
  ['ShiftLeftLogical', u8, [[u8, 1], [u32, 8]], 'undefined', 0],
  ['ULessThan', bool, [[i32, 1], [i32, -1]], 'exact', true],
  ['BitReverse', u8, [[u8, 3]], 'exact', 192],
  ['BitCount', u32, [[u64, 2n ** 64n - 1n]], 'exact', 64],
  ['BitFieldSExtract', i32, [[i32, 0xf0], [u32, 4], [u32, 4]], 'exact', -1],
  ['BitFieldInsert', u32, [[u32, 0xffff], [u32, 2], [u32, 4], [u32, 4]], 'exact', 0xff2f],
  ['UMulExtended', pair, [[u32, 0xffffffff], [u32, 0xffffffff]], 'exact', [1, 0xfffffffe]],
  ['UConvert', u64, [[i32, -1]], 'exact', 0xffffffffn],
  ['ConvertFToU', u32, [[f32, -2]], 'undefined', 0],
  ['ConvertUToF', f32, [[u32, 0x80000000]], 'exact', 2 ** 31],
  ['Bitcast', u32, [[f32, 1]], 'exact', 0x3f800000],
  ['Bitcast', u64, [[uvec2, [0xffffffff, 2]]], 'exact', 0x2ffffffffn],
  ['Bitcast', uvec2, [[u64, 0x2ffffffffn]], 'exact', [0xffffffff, 2]],
  ['SDot', i32, [[u32, 0x02ff], [u32, 0x0304], 'PackedVectorFormat4x8Bit'], 'exact', 2],
  ['FAdd', f16, [[f16, 2048], [f16, 1]], 'exact', 2048],
  ['FMul', f32, [[f32, 2 ** -140], [f32, 2 ** 40]], 'inexact', 2 ** -100],
  ['FDiv', f32, [[f32, 1], [f32, 3]], 'inexact', Math.fround(1 / 3)],
  ['MatrixTimesVector', vec2, [[mat2, [[1, 2], [3, 4]]], [vec2, [1, 10]]], 'inexact', [31, 42]],
  ['VectorExtractDynamic', u32, [[uvec2, [5, 6]], [u32, 1]], 'exact', 6],
  ['VectorShuffle', uvec2, [[uvec2, [5, 6]], [uvec2, [7, 8]], 3, 0xffffffff], 'undefined', [8, 5]],
  ['CompositeInsert', mat2, [[f32, 9], [mat2, [[1, 2], [3, 4]]], 1, 0], 'exact', [[1, 2], [9, 4]]],
  ['glsl.MatrixInverse', mat2, [[mat2, [[1, 2], [3, 4]]]], 'inexact', [[-2, 1], [1.5, -0.5]]],
  ['CompositeConstructReplicateEXT', uvec2, [[u32, 7]], 'exact', [7, 7]],
  ['glsl.FindILsb', i32, [[u32, 0]], 'exact', -1],
  ['glsl.Sqrt', f32, [[f32, -1]], 'undefined', NaN],
  ['glsl.PackHalf2x16', u32, [[vec2, [1, -2]]], 'exact', 0xc0003c00],
])('%s (case %#) folds as specified', (name, type, operands, status, value) => {
  expect(fold(name, type, operands)).toEqual({ status, value });
});

test('a specialisation constant is known only when it is given', () => {
  const size = shader.addGlobal('SpecConstant', u32, [1]);
  shader.addDecoration(size, 'SpecId', 3);
  let sum = size;
  for (let count = 0; count < 20_000; count++) sum = shader.addGlobal('SpecConstantOp', u32, ['IAdd', sum, size]);
  expect(evaluateConstant(sum)).toBeUndefined();
  expect(evaluateConstant(sum, { 3: 2 })).toBe(40_002);
  expect(fold('IAdd', u32, [size, size]).status).toBe('not-constant');
});

test('the half-precision codec agrees with the IR on every value and every tie', () => {
  const { decode, encode } = findFloatCodec({ kind: 'float', width: 16 });
  const values = Array.from({ length: 0x7c00 }, (_, bits) => [
    decodeHalf(bits),
    -(decodeHalf(bits) + decodeHalf(bits + 1)) / 2,
  ]);
  expect(values.flat().filter((value) => (encode(value) & 0xffff) !== encodeHalf(value))).toEqual([]);
  expect(values.filter(([value], bits) => decode(bits) !== value)).toEqual([]);
});
