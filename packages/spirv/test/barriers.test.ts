import { formatBarrier, MEMORY_SEMANTICS } from '@fenceline/ir';
import fc from 'fast-check';
import { readSpirv, writeSpirv } from '../src/index.ts';
import { assembleKernel, createModule, readFixture } from './support.ts';

const [CROSS_DEVICE, DEVICE, WORKGROUP, SUBGROUP, INVOCATION, QUEUE_FAMILY, SHADER_CALL] = [0, 1, 2, 3, 4, 5, 6];
const [ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL, AVAILABLE, VISIBLE] = [0x2, 0x4, 0x8, 0x10, 0x2000, 0x4000];
const [UNIFORM, SUBGROUP_MEMORY, SHARED, CROSS_WORKGROUP, COUNTER, IMAGE, OUTPUT] = [
  0x40, 0x80, 0x100, 0x200, 0x400, 0x800, 0x1000,
];
const VULKAN = { memoryModel: 'Vulkan' };

function listBarriers(bytes) {
  const barriers = [];
  readSpirv(bytes).forEachBarrier((barrier) => barriers.push(barrier));
  return barriers;
}

/** Returns the four fields without their keys. */
const formatFields = (barrier) => formatBarrier(barrier).replace(/\w+=/g, '');

const formatOperation = (values) =>
  `${values.length === 3 ? 'ControlBarrier' : 'MemoryBarrier'} ${values.map((value) => `u32(${value})`).join(' ')}`;

const listOperandValues = (bytes) =>
  listBarriers(bytes).map(({ instruction }) => instruction.operands.map((operand) => operand.asInteger()));

describe('decoding', () => {
  test.each([
    ['Acquire', [DEVICE, ACQUIRE | SHARED], 'none device acquire shared'],
    ['Release', [WORKGROUP, RELEASE | IMAGE], 'none workgroup release image'],
    ['AcquireRelease', [SUBGROUP, ACQUIRE_RELEASE | UNIFORM], 'none subgroup acquire|release ssbo|global'],
    ['SequentiallyConsistent', [INVOCATION, SEQUENTIAL | SHARED], 'none invocation acquire|release shared'],
    ['several ordering bits', [SHADER_CALL, ACQUIRE | RELEASE | IMAGE], 'none shader-call acquire|release image'],
    [
      'MakeAvailable',
      [QUEUE_FAMILY, RELEASE | AVAILABLE | OUTPUT],
      'none queue-family release|make-available output',
      VULKAN,
    ],
    ['MakeVisible', [WORKGROUP, ACQUIRE | VISIBLE | IMAGE], 'none workgroup acquire|make-visible image', VULKAN],
    [
      'storage that Vulkan ignores',
      [DEVICE, ACQUIRE | SUBGROUP_MEMORY | CROSS_WORKGROUP | COUNTER],
      'none none acquire none',
    ],
    [
      'CrossWorkgroup in a kernel',
      [DEVICE, ACQUIRE | CROSS_WORKGROUP],
      'none device acquire global',
      { declarations: 'Capability Kernel' },
    ],
    [
      'atomic counters',
      [DEVICE, ACQUIRE | COUNTER],
      'none device acquire atomic-counter',
      { declarations: 'Capability AtomicStorage' },
    ],
    ['a fence without ordering', [DEVICE, SHARED], 'none none none shared'],
    ['a control barrier without ordering', [WORKGROUP, DEVICE, SHARED], 'workgroup none none shared'],
    ['a control barrier without storage', [SUBGROUP, DEVICE, ACQUIRE], 'subgroup none acquire none'],
    ['old glslang', [DEVICE, DEVICE, 0], 'workgroup workgroup acquire|release shared', { generator: 0x80002 }],
    ['old shaderc', [WORKGROUP, DEVICE, 0], 'workgroup workgroup acquire|release shared', { generator: 0xd0001 }],
    ['old glslang at subgroup scope', [SUBGROUP, DEVICE, 0], 'subgroup none none none', { generator: 0x80002 }],
    ['glslang from its version 3', [WORKGROUP, DEVICE, 0], 'workgroup none none none', { generator: 0x80003 }],
    [
      'tessellation control',
      [WORKGROUP, INVOCATION, 0],
      'workgroup workgroup acquire|release output',
      { model: 'TessellationControl' },
    ],
    [
      'a mesh shader',
      [WORKGROUP, DEVICE, RELEASE | SHARED],
      'workgroup device acquire|release shared|output',
      { model: 'MeshEXT' },
    ],
    [
      'a task shader',
      [WORKGROUP, SUBGROUP, 0],
      'workgroup workgroup acquire|release output|task-payload',
      { model: 'TaskEXT' },
    ],
    [
      'a fence in a task shader',
      [WORKGROUP, RELEASE | OUTPUT],
      'none workgroup release output|task-payload',
      { model: 'TaskEXT' },
    ],
  ])('%s', (_name, values, expected, options = {}) => {
    const bytes = assembleKernel(formatOperation(values), options);
    expect(listBarriers(bytes).map(formatFields)).toEqual([expected]);
    expect(writeSpirv(readSpirv(bytes))).toEqual(bytes);
  });

  test.each([
    ['barrier', 'workgroup workgroup acquire|release shared'],
    ['memory', 'none device acquire|release ssbo|global|shared|image'],
    ['buffer', 'none device acquire|release ssbo|global'],
    ['shared', 'none device acquire|release shared'],
    ['group', 'none workgroup acquire|release ssbo|global|shared|image'],
    ['subgroup', 'subgroup subgroup acquire|release ssbo|global|shared|image'],
    ['subgroup-memory', 'none subgroup acquire|release ssbo|global|shared|image'],
    ['subgroup-image', 'none subgroup acquire|release image'],
    ['subgroup-shared', 'none subgroup acquire|release shared'],
  ])("glslang's builtin-%s", (name, expected) => {
    expect(listBarriers(readFixture(`builtin-${name}.spv`)).map(formatFields)).toEqual([expected]);
  });

  test.each([
    ['cross-device scope', formatOperation([CROSS_DEVICE, DEVICE, 0])],
    ['a specialisation constant', 'ControlBarrier u32(2) %scope u32(264)'],
  ])('a barrier with %s stays opaque', (_name, line) => {
    const bytes = assembleKernel(line, { declarations: '%scope: u32 = SpecConstant 2' });
    const { first } = readSpirv(bytes).functions[0].entryBlock;
    expect([first.opcode, first.getEffects().isControlBarrier, first.getEffects().isOpaque]).toEqual([
      'ControlBarrier',
      true,
      true,
    ]);
  });

  test.each([
    ['atomic-relaxed.spv', 'device none none'],
    ['atomic-acq-rel-shared.spv', 'workgroup acquire|release shared'],
    ['atomic-acq-rel-image.spv', 'device acquire|release ssbo|global|image'],
  ])("the ordering of the atomic in %s includes its pointer's mode unless it is relaxed", (name, expected) => {
    const orderings = [];
    readSpirv(readFixture(name)).forEachInstruction((instruction) => {
      const ordering = instruction.asMemoryAccess()?.atomicOrdering;
      if (ordering) orderings.push(`${ordering.scope} ${ordering.semantics} ${ordering.modes}`);
    });
    expect(orderings).toEqual([expected]);
  });
});

describe('encoding', () => {
  test.each([
    ['barrier execution=workgroup', [[WORKGROUP, INVOCATION, 0]]],
    ['barrier execution=workgroup memory=device semantics=acquire', [[WORKGROUP, INVOCATION, 0]]],
    ['barrier memory=device modes=ssbo', []],
    ['barrier memory=invocation semantics=acquire modes=ssbo', []],
    ['barrier memory=device semantics=release modes=global|image', [[DEVICE, RELEASE | UNIFORM | IMAGE]]],
    ['barrier memory=queue-family semantics=make-visible modes=ssbo', [[DEVICE, ACQUIRE | UNIFORM]]],
    ['barrier memory=device semantics=make-visible modes=ssbo', [[QUEUE_FAMILY, ACQUIRE | VISIBLE | UNIFORM]], VULKAN],
    ['barrier memory=workgroup semantics=acquire modes=image', [[DEVICE, ACQUIRE | IMAGE]], { model: 'Fragment' }],
    ['barrier memory=device semantics=acquire modes=output', []],
    ['memory_barrier_buffer', [[DEVICE, ACQUIRE_RELEASE | UNIFORM]]],
    [
      'memory_barrier_shared\ncontrol_barrier',
      [
        [WORKGROUP, ACQUIRE_RELEASE | SHARED],
        [WORKGROUP, INVOCATION, 0],
        [WORKGROUP, ACQUIRE | SHARED],
      ],
    ],
  ])('%j', (body, expected, options = {}) => {
    expect(listOperandValues(assembleKernel(body, options))).toEqual(expected);
  });

  test('a changed barrier gets new constants', () => {
    const module = readSpirv(assembleKernel(formatOperation([WORKGROUP, DEVICE, SEQUENTIAL | SHARED | IMAGE])));
    module.forEachBarrier((barrier) => barrier.update({ memoryScope: 'subgroup', modes: ['shared'] }));
    expect(listOperandValues(writeSpirv(module))).toEqual([[WORKGROUP, SUBGROUP, ACQUIRE_RELEASE | SHARED]]);
  });

  test('no barrier is weaker after it is written and read', () => {
    const fields = fc.record({
      executionScope: fc.constantFrom('none', 'subgroup', 'workgroup'),
      memoryScope: fc.constantFrom('subgroup', 'workgroup', 'queue-family'),
      semantics: fc.subarray([...MEMORY_SEMANTICS], { minLength: 1 }),
      modes: fc.subarray(['ssbo', 'global', 'shared', 'image', 'output'], { minLength: 1 }),
    });
    const property = fc.property(fields, (expected) => {
      const module = createModule('barrier', VULKAN);
      module.forEachBarrier((barrier) => barrier.update(expected));
      const [actual] = listBarriers(writeSpirv(module));
      expect([actual.executionScope, actual.memoryScope]).toEqual([expected.executionScope, expected.memoryScope]);
      expect(actual.semantics.hasAll(expected.semantics) && actual.modes.hasAll(expected.modes)).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });
});
