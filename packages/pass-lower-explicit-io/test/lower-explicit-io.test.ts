import { createKernel, PassTester } from '@fenceline/testing';
import { lowerExplicitIo } from '../src/index.ts';

const declarations = `
  Decorate %Record Block
  MemberDecorate %Record 0 Offset 8
  MemberDecorate %Record 0 RowMajor
  MemberDecorate %Record 0 MatrixStride 16
  MemberDecorate %Record 1 Offset 48
  MemberDecorate %Record 1 Coherent
  Decorate %records DescriptorSet 0
  Decorate %records Binding 1
  %Matrix = TypeMatrix vec2<f32> 2
  %Record = TypeStruct %Matrix %Words
  %Particle = TypeStruct u32 vec3<f32> u32
  %records: ptr<StorageBuffer,array<%Record,2>> = Variable StorageBuffer
  %particles: ptr<Workgroup,array<%Particle,8>> = Variable Workgroup`;
const createBody = (body) => createKernel(`%i: u32 = Load %localIndex\n${body}`, { declarations });
const tester = new PassTester(lowerExplicitIo);

test.each([
  [
    'workgroup memory by the std430 rules',
    `%p: ptr<Workgroup,u32> = AccessChain %particles %i u32(2)
     %old: u32 = AtomicIAdd %p u32(2) u32(0) u32(1)`,
    `%start: u32 = IMul %i u32(32)
     %offset: u32 = IAdd %start u32(28)
     %p: ptr<Workgroup,u32> = offset_pointer %particles %offset
     %old: u32 = AtomicIAdd %p u32(2) u32(0) u32(1)`,
  ],
  [
    'a column of a row-major matrix in an array of descriptors',
    `%p: ptr<StorageBuffer,vec2<f32>> = AccessChain %records %i u32(0) u32(1)
     %column: vec2<f32> = Load %p`,
    `%record: ptr<StorageBuffer,%Record> = AccessChain %records %i
     %p: ptr<StorageBuffer,f32> = offset_pointer %record u32(12)
     %x: f32 = Load %p
     %q: ptr<StorageBuffer,f32> = offset_pointer %record u32(28)
     %y: f32 = Load %q
     %column: vec2<f32> = CompositeConstruct %x %y`,
  ],
  [
    'an address with a 64-bit offset',
    `%address: ptr<PhysicalStorageBuffer,%Buffer> = ConvertUToPtr u64(16)
     %p: ptr<PhysicalStorageBuffer,u32> = AccessChain %address u32(0) %i
     Store %p %i 2 4`,
    `%address: ptr<PhysicalStorageBuffer,%Buffer> = ConvertUToPtr u64(16)
     %wide: u64 = SConvert %i
     %offset: u64 = IMul %wide u64(4)
     %base: ptr<PhysicalStorageBuffer,u32> = offset_pointer %address %offset
     %p: ptr<PhysicalStorageBuffer,u32> = offset_pointer %base u32(0)
     Store %p %i 2 4`,
  ],
])('lowers %s', (_name, before, after) => {
  tester.expectNoChange(tester.expectChange(createBody(before), createBody(after)).module);
});

test('keeps the mode, the effects and the coherence of an access', () => {
  const { module } = tester.run(
    createBody('%p: ptr<StorageBuffer,u32> = AccessChain %records %i u32(1) %i\nStore %p %i'),
  );
  const store = module.functions[0].entryBlock.terminator.previous;
  const { pointer, mode, isCoherent } = store.asMemoryAccess();
  expect([pointer.opcode, mode, isCoherent]).toEqual(['offset_pointer', 'ssbo', true]);
  expect([pointer.getEffects().isPure, `${store.getEffects().writes}`]).toEqual([true, 'ssbo']);
});
