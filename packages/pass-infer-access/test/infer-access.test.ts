import { createKernel, PassTester } from '@fenceline/testing';
import { inferAccess } from '../src/index.ts';

const DECLARATIONS = `
  Decorate %source DescriptorSet 0
  Decorate %source Binding 1
  Decorate %image DescriptorSet 0
  Decorate %image Binding 2
  %Image = TypeImage u32 Buffer 0 0 0 2 R32ui
  %image: ptr<UniformConstant,%Image> = Variable UniformConstant
  %source: ptr<StorageBuffer,%Buffer> = Variable StorageBuffer`;
const READ = '%input: ptr<StorageBuffer,u32> = AccessChain %source u32(0) u32(0)\n%value: u32 = Load %input';
const WRITE = '%output: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)\nStore %output u32(1)';
const WRITE_IMAGE = '%handle: %Image = Load %image\nImageWrite %handle u32(0) u32(1)';
const WRITE_ADDRESS = '%address: ptr<PhysicalStorageBuffer,u32> = ConvertUToPtr u64(16)\nStore %address u32(1) 2 4';

/** Returns the bindings that get each decoration. */
function inferBindings(lines, { decoration = '', ...options } = {}) {
  const input = createKernel(lines.join('\n'), { declarations: `${DECLARATIONS}\n${decoration}` });
  const { variables } = new PassTester(inferAccess, options).run(input).module;
  const getBindings = (name) =>
    variables
      .filter((variable) => variable.hasDecoration(name))
      .map((variable) => variable.getDecoration('Binding')[0]);
  return [getBindings('NonWritable'), getBindings('NonReadable')];
}

test.each([
  ['a buffer that is only read', [READ], {}, [1], []],
  ['an image that is only written', [WRITE_IMAGE], {}, [], [2]],
  ['buffers that may alias', [READ, WRITE], {}, [], []],
  ['a buffer and a texel buffer', [READ, WRITE_IMAGE], {}, [], []],
  ['distinct bindings', [READ, WRITE], { distinctBindings: true }, [1], [0]],
  ['a Restrict buffer', [READ, WRITE], { decoration: 'Decorate %source Restrict' }, [1], [0]],
  ['a write through an address', [READ, WRITE_ADDRESS], { distinctBindings: true }, [], []],
  ['an atomic', [READ, '%old: u32 = AtomicIAdd %input u32(1) u32(0) u32(1)'], {}, [], []],
  ['a non-private load after a barrier', ['barrier execution=workgroup', `${READ} 32`], {}, [], []],
])('infers the access of %s', (_name, lines, options, readOnlyBindings, writeOnlyBindings) => {
  expect(inferBindings(lines, options)).toEqual([readOnlyBindings, writeOnlyBindings]);
});
