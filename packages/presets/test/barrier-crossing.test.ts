// What may and may not cross a barrier, for each memory pass. The expectations are written out, not derived from effects.
import { parseModule, PassManager, printModule, validateModule } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { standardPlugin } from '../src/index.ts';

const MEMORIES = {
  shared: { storageClass: 'Workgroup', pointer: 'CopyObject %sharedVector' },
  ssbo: { storageClass: 'StorageBuffer', pointer: 'AccessChain %vectorBuffer u32(0)' },
  global: { storageClass: 'PhysicalStorageBuffer', pointer: 'AccessChain %address u32(0)' },
  private: { storageClass: 'Private', pointer: 'CopyObject %privateVector' },
};
const ALL = ['shared', 'ssbo', 'global'];
const BUFFERS = ['ssbo', 'global'];
const EVERYTHING = [...ALL, 'private'];

const DECLARATIONS = `
  Decorate %VectorBlock Block
  MemberDecorate %VectorBlock 0 Offset 0
  Decorate %vectorBuffer DescriptorSet 0
  Decorate %vectorBuffer Binding 1
  Decorate %buffer Restrict
  %VectorBlock = TypeStruct vec2<u32>
  %vectorBuffer: ptr<StorageBuffer,%VectorBlock> = Variable StorageBuffer
  %sharedVector: ptr<Workgroup,vec2<u32>> = Variable Workgroup
  %privateVector: ptr<Private,vec2<u32>> = Variable Private
  %unknownScope: u32 = SpecConstant 2`;

const formatFence = (scope, semantics, modes) => `barrier memory=${scope} semantics=${semantics} modes=${modes}`;
const formatAtomic = (semantics) => `%old: u32 = AtomicIAdd %counter u32(1) u32(${semantics}) u32(1)`;

/** Each row: an instruction, the memory whose loads it stops, and the memory whose stores it stops. */
const BARRIERS = [
  ['Nop', [], []],
  ...['invocation', 'subgroup', 'shader-call', 'workgroup', 'queue-family', 'device'].flatMap((scope) => [
    [formatFence(scope, 'acquire', 'shared'), ['shared'], []],
    [formatFence(scope, 'release', 'ssbo|global'), [], BUFFERS],
  ]),
  [formatFence('device', 'acquire', 'ssbo'), BUFFERS, []],
  [formatFence('device', 'acquire', 'global'), BUFFERS, []],
  [formatFence('device', 'make-visible', 'shared|ssbo'), ALL, []],
  [formatFence('device', 'release', 'shared'), [], ['shared']],
  [formatFence('device', 'make-available', 'shared|ssbo'), [], ALL],
  [formatFence('device', 'acquire|release', 'shared'), ['shared'], ['shared']],
  [formatFence('device', 'acquire|release', 'image|output'), [], []],
  [formatFence('none', 'acquire|release', 'shared|ssbo'), [], []],
  ['barrier memory=device modes=shared|ssbo', [], []],
  ['barrier execution=workgroup', ALL, ALL],
  ['barrier execution=subgroup', ALL, ALL],
  [`${formatFence('workgroup', 'release', 'image')} execution=workgroup`, ALL, ALL],
  ['ControlBarrier %unknownScope %unknownScope u32(0)', EVERYTHING, EVERYTHING],
  ['control_barrier', ALL, ALL],
  ['memory_barrier', ALL, ALL],
  ['group_memory_barrier', ALL, ALL],
  ['memory_barrier_buffer', BUFFERS, BUFFERS],
  ['memory_barrier_shared', ['shared'], ['shared']],
  ['memory_barrier_image', [], []],
  ['memory_barrier_atomic_counter', [], []],
  ['memory_barrier_tcs_patch', [], []],
  [formatAtomic(0), [], []],
  [formatAtomic(0x2), ['shared'], []],
  [formatAtomic(0x4 | 0x40), [], ALL],
  [formatAtomic(0x10 | 0x40), ALL, ALL],
  ['DemoteToHelperInvocation', ALL, ALL],
  ['EmitVertex', [], BUFFERS],
  ['BeginInvocationInterlockEXT', ALL, ALL],
  ['ExecuteCallableKHR u32(0) %privateVector', EVERYTHING, EVERYTHING],
];

const COUNTER = '%counter: ptr<Workgroup,u32> = AccessChain %tile u32(0)';
const formatLoop = (body, backEdge) => `
  Branch %header
  %header:
  ${body}
  LoopMerge %exit %latch 0
  BranchConditional %condition %latch %exit
  %latch:
  ${backEdge}
  Branch %header
  %exit:`;

/** Each position puts `barrier` between `first` and `second`. */
const POSITIONS = {
  'in the block': (first, barrier, second) => ({ body: [first, barrier, second] }),
  'in a callee of a callee': (first, barrier, second) => ({
    body: [first, '%call: void = FunctionCall %outer', second],
    functions: `
      function %outer: void {\n%outerEntry:\n%innerCall: void = FunctionCall %inner\nReturn\n}
      function %inner: void {\n%innerEntry:\n${[COUNTER, barrier].join('\n').replaceAll('%counter', '%cell')}\nReturn\n}`,
  }),
  'in an if': (first, barrier, second) => ({
    body: [
      first,
      'SelectionMerge %end 0\nBranchConditional %condition %then %end',
      `%then:\n${barrier}\nBranch %end\n%end:`,
      second,
    ],
  }),
  'on a back edge': (first, barrier, second) => ({ body: [first, formatLoop(second, barrier)] }),
  'on the back edge of a loop with both accesses': (first, barrier, second) => ({
    body: [formatLoop(`${first}\n${second}`, barrier)],
  }),
};

function createInput(memory, { body, functions = '' }, declarations = '') {
  const { storageClass, pointer } = MEMORIES[memory];
  const preamble = `
    %index: u32 = Load %localIndex
    %condition: bool = IEqual %index u32(0)
    %address: ptr<PhysicalStorageBuffer,%VectorBlock> = ConvertUToPtr u64(16)
    %vector: ptr<${storageClass},vec2<u32>> = ${pointer}
    %x: ptr<${storageClass},u32> = AccessChain %vector u32(0)
    %y: ptr<${storageClass},u32> = AccessChain %vector u32(1)
    ${COUNTER}`;
  return createKernel([preamble, ...body].join('\n'), { declarations: DECLARATIONS + declarations, functions });
}

const countAccesses = (text) => text.match(/\b(Load|Store) /g).length;
const [LOAD_X, LOAD_Y] = ['%a: u32 = Load %x', '%b: u32 = Load %y'];
const [STORE_X, STORE_Y] = ['Store %x u32(1)', 'Store %y u32(2)'];
const alignAccess = (access) => `${access} 2 4`;

/** Each row: a pipeline, two accesses that it makes one, which of them moves, and whether it looks beyond a block. */
const PASSES = [
  ['copy-prop-vars', STORE_X, LOAD_X, 'loads', true],
  ['copy-prop-vars', '%b: u32 = Load %x', LOAD_X, 'loads', true],
  ['dead-write-vars', STORE_X, 'Store %x u32(2)', 'stores', false],
  ['combine-stores', STORE_X, STORE_Y, 'stores', false],
  ['load-store-vectorize', LOAD_X, LOAD_Y, 'loads', false],
  ['load-store-vectorize', STORE_X, STORE_Y, 'stores', false],
  ['lower-explicit-io,load-store-vectorize', LOAD_X, LOAD_Y, 'loads', false],
  ['lower-explicit-io,load-store-vectorize', STORE_X, STORE_Y, 'stores', false],
];

const manager = new PassManager([standardPlugin]);

function runPipeline(pipeline, text) {
  const module = parseModule(text, { intrinsics: manager.intrinsics });
  manager.run(module, pipeline);
  expect(validateModule(module)).toEqual([]);
  return printModule(module);
}

describe.each(PASSES)('%s on "%s" and "%s"', (pipeline, first, second, movedAccesses, crossesBlocks) => {
  test.each(Object.keys(POSITIONS))('with the barrier %s', (position) => {
    const isSeparated = position === 'in an if' || position === 'on a back edge';
    // Where the barrier cannot matter, a few rows suffice.
    const rows =
      (isSeparated && !crossesBlocks) || position.endsWith('both accesses') ? BARRIERS.slice(0, 3) : BARRIERS;
    for (const [barrier, stoppedLoads, stoppedStores] of rows) {
      const stopped = Object.keys(MEMORIES).filter((memory) => {
        const accesses = memory === 'global' ? [first, second].map(alignAccess) : [first, second];
        const input = createInput(memory, POSITIONS[position](accesses[0], barrier, accesses[1]));
        return countAccesses(runPipeline(pipeline, input)) === countAccesses(input);
      });
      let expected = movedAccesses === 'loads' ? stoppedLoads : stoppedStores;
      // A call is known by its modes alone, so the callee's atomic may alias any workgroup memory.
      if (position.includes('callee') && barrier.includes('Atomic')) expected = [...new Set(['shared', ...expected])];
      if (position.endsWith('both accesses')) expected = [];
      if (isSeparated && !crossesBlocks) expected = EVERYTHING;
      expect({ barrier, stopped }).toEqual({ barrier, stopped: expected });
    }
  });

  test.each([
    ['a Volatile operand', ' 1', ''],
    ['a Volatile member', '', '\nMemberDecorate %VectorBlock 0 Volatile'],
    ['a Coherent member', '', '\nMemberDecorate %VectorBlock 0 Coherent'],
    ['a Coherent variable', '', '\nDecorate %vectorBuffer Coherent'],
  ])('keeps accesses with %s', (_name, operands, decoration) => {
    const output = runPipeline(
      pipeline,
      createInput('ssbo', { body: [first + operands, second + operands] }, decoration),
    );
    expect(countAccesses(output)).toBe(3);
  });
});

describe('infer-access', () => {
  const isMarked = (position, barrier, decoration) => {
    const input = createInput('ssbo', POSITIONS[position](LOAD_X, barrier, LOAD_Y), decoration);
    return runPipeline('infer-access', input).includes('NonWritable');
  };

  test.each(['in the block', 'in a callee of a callee', 'on a back edge'])('with the barrier %s', (position) => {
    for (const [barrier, stoppedLoads] of BARRIERS) {
      const mayWriteBuffers = /^(Demote|ControlBarrier|ExecuteCallable)/.test(barrier);
      const acquiresDeviceMemory = stoppedLoads.includes('ssbo') || /acquire.*image|barrier_image/.test(barrier);
      expect({
        barrier,
        plain: isMarked(position, barrier, ''),
        coherent: isMarked(position, barrier, '\nDecorate %vectorBuffer Coherent'),
        volatile: isMarked(position, barrier, '\nDecorate %vectorBuffer Volatile'),
      }).toEqual({ barrier, plain: !mayWriteBuffers, coherent: !acquiresDeviceMemory, volatile: false });
    }
  });
});

describe("Mesa's defects", () => {
  const countAfter = (pipeline, input) =>
    countAccesses(new PassTester(pipeline, { plugins: [standardPlugin] }).run(input).text);
  const countAround = (pipeline, memory, position, ...parts) =>
    countAfter(pipeline, createInput(memory, POSITIONS[position](...parts)));

  test('the vectoriser does not merge across a subgroup barrier', () => {
    const fence = formatFence('subgroup', 'acquire|release', 'shared');
    expect(countAround('load-store-vectorize', 'shared', 'in the block', LOAD_X, fence, LOAD_Y)).toBe(3);
  });

  test('a barrier does not hinder uniform buffer loads', () => {
    const body = ['%first: ptr<Uniform,u32> = AccessChain %uniforms u32(0) u32(0)', '%a: u32 = Load %first'];
    body.push('memory_barrier', 'control_barrier', '%second: ptr<Uniform,u32> = AccessChain %uniforms u32(0) u32(1)');
    body.push('%b: u32 = Load %second');
    const input = createInput('shared', { body }, '\n%uniforms: ptr<Uniform,%VectorBlock> = Variable Uniform');
    expect(countAfter('load-store-vectorize', input)).toBe(2);
  });

  const createOutputShader = (stage, body) =>
    createInput('private', { body }).replaceAll('Private', 'Output').replace('GLCompute', stage);

  test.each([
    ['load-store-vectorize', LOAD_X, LOAD_Y],
    ['copy-prop-vars', STORE_X, LOAD_X],
    ['dead-write-vars', STORE_X, STORE_X],
  ])('a tessellation-control barrier with invocation memory scope stops %s', (pipeline, first, second) => {
    const body = [first, 'barrier execution=workgroup memory=invocation', second];
    expect(countAfter(pipeline, createOutputShader('TessellationControl', body))).toBe(3);
    expect(countAfter(pipeline, createOutputShader('Vertex', body))).toBe(2);
  });

  test.each([
    ['in the block', 'group_memory_barrier'],
    ['in an if', 'memory_barrier_shared'],
    ['on a back edge', 'memory_barrier_shared'],
  ])('copy-prop-vars sees a legacy fence %s: %s', (position, fence) => {
    expect(countAround('copy-prop-vars', 'shared', position, STORE_X, fence, LOAD_X)).toBe(3);
  });

  test.each(['in an if', 'on a back edge'])('a vertex emitted %s does not hide an earlier fence', (position) => {
    expect(
      countAround('copy-prop-vars', 'shared', position, STORE_X, 'memory_barrier_shared\nEmitVertex', LOAD_X),
    ).toBe(3);
  });

  test('emitting a vertex consumes the outputs', () => {
    expect(countAfter('dead-write-vars', createOutputShader('Geometry', [STORE_X, 'EmitVertex', STORE_X]))).toBe(3);
    expect(countAfter('copy-prop-vars', createOutputShader('Geometry', [STORE_X, 'EmitVertex', STORE_X]))).toBe(3);
  });

  test.each([
    ['sees group_memory_barrier', 'group_memory_barrier', false],
    [
      'takes no buffer write for a barrier',
      '%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)\nStore %word u32(1)',
      true,
    ],
  ])('infer-access %s', (_name, instruction, expected) => {
    const input = createInput('ssbo', { body: [instruction, LOAD_X] }, '\nDecorate %vectorBuffer Coherent');
    expect(runPipeline('infer-access', input).includes('NonWritable')).toBe(expected);
  });
});
