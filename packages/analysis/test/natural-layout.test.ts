import { getPointeeType, parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { NaturalLayout } from '../src/index.ts';

function parseType(type) {
  const declarations = `
    Decorate %Strided ArrayStride 32
    %count: u32 = SpecConstant 1
    %Strided = TypeArray u32 u32(2)
    %Unsized = TypeArray u32 %count
    %Padded = TypeStruct u32 vec3<u32> u32 vec2<u32>
    %Open = TypeStruct u32 %Unsized u32
    %value: ptr<Workgroup,${type}> = Variable Workgroup`;
  return getPointeeType(parseModule(createKernel('', { declarations })).variables.at(-1));
}

test.each([
  ['vec3<u32>', { size: 12, alignment: 16 }],
  ['array<vec3<u32>,3>', { size: 48, alignment: 16 }],
  ['%Padded', { size: 48, alignment: 16, memberOffsets: [0, 16, 28, 32] }],
  ['%Open', { size: NaN, alignment: 4, memberOffsets: [0, 4, NaN] }],
])('the extent of %s', (type, expected) => {
  expect(new NaturalLayout().getExtent(parseType(type))).toEqual(expected);
});

test('ArrayStride applies only with usesDecorations', () => {
  const getStride = (options) => new NaturalLayout(options).getArrayStride(parseType('%Strided'));
  expect([getStride({}), getStride({ usesDecorations: true })]).toEqual([4, 32]);
});

test('an offset that is not a constant, or a stride of 2^31 bytes, is undefined', () => {
  expect(new NaturalLayout().getMemberOffset(parseType('%Open'), 2)).toBeUndefined();
  expect(new NaturalLayout().getArrayStride(parseType('array<array<u32,536870912>,2>'))).toBeUndefined();
});
