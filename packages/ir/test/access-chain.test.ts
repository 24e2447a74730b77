import { Builder, parseModule, validateModule } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { createKernel, getSampleShader } from '@fenceline/testing';

/** Returns, for each step of each access chain, the opcode of the indexed type and the element count or its opcode. */
function describeSteps(module) {
  const builder = new Builder(module);
  const descriptions = [];
  module.forEachInstruction((instruction) => {
    for (const step of instruction.getAccessChainSteps()) {
      const count = builder.setCursorBefore(instruction).createElementCount(step);
      descriptions.push(`${step.compositeType.opcode} ${count?.asInteger() ?? count?.opcode}`);
    }
  });
  expect(validateModule(module)).toEqual([]);
  return descriptions;
}

test('element counts of sized and runtime arrays, also across two chains', () => {
  const module = parseModule(
    createKernel(`
      %a: ptr<Workgroup,u32> = AccessChain %tile u32(3)
      %words: ptr<StorageBuffer,%Words> = AccessChain %buffer u32(0)
      %b: ptr<StorageBuffer,u32> = AccessChain %words u32(5)`),
  );
  expect(describeSteps(module)).toEqual(['TypeArray 256', 'TypeStruct undefined', 'TypeRuntimeArray ArrayLength']);
});

test('a runtime array has a count in an array of buffers, and none behind a physical pointer', () => {
  const descriptions = describeSteps(readSpirv(getSampleShader('narrow-types').spirv));
  expect(descriptions.filter((description) => description.startsWith('TypeRuntimeArray'))).toEqual([
    'TypeRuntimeArray ArrayLength',
    'TypeRuntimeArray ArrayLength',
    'TypeRuntimeArray undefined',
  ]);
});

test('a specialisable length stays a specialisation constant', () => {
  expect(describeSteps(readSpirv(getSampleShader('matmul').spirv))).toContain('TypeArray SpecConstant');
});

test('createUintCast converts only where the type differs', () => {
  const module = parseModule(createKernel(''));
  const builder = new Builder(module).setCursorAtEnd(module.functions[0].entryBlock);
  const { constants, types } = module;
  const values = [constants.getUint(1), constants.getInt(1), constants.getScalar(types.getInt(16), 1)];
  expect(values.map((value) => builder.createUintCast(value).opcode)).toEqual(['Constant', 'Bitcast', 'UConvert']);
  expect(() => builder.createUintCast(constants.getFloat(1))).toThrow('value must be a scalar integer');
});
