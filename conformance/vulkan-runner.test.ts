import {
  compileGlsl,
  createCaseDispatch,
  describeDevice,
  findDifference,
  findMismatches,
  getComputeResults,
  listGlslCases,
  optimizeWithSpirvTools,
  runComputeJobs,
  sampleSweep,
} from './support/index.ts';

const HEADER = `#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Result { uint result[]; };
`;

function createJob(body, { buffers = [], bindings = [{ binding: 0 }], ...dispatch } = {}) {
  return {
    spirv: compileGlsl(HEADER + body),
    dispatch: { workgroupCount: [2, 1, 1], buffers: [{ bindings, data: new Uint32Array(4) }, ...buffers], ...dispatch },
  };
}

const INDEX_JOB_BODY = 'void main() { result[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x; }';

test('binds uniform buffers, push constants, specialisation constants, aliases and images', async () => {
  const [constants, aliased, image, timed] = await getComputeResults([
    createJob(
      `layout(set = 2, binding = 5) uniform Uniforms { uvec4 offsets; };
      layout(push_constant) uniform Parameters { uint unused; uint scale; };
      layout(constant_id = 7) const uint BASE = 0u;
      void main() { uint index = gl_GlobalInvocationID.x; result[index] = BASE + offsets[index] * scale; }`,
      {
        buffers: [{ bindings: [{ set: 2, binding: 5 }], type: 'uniform', data: Uint32Array.of(1, 2, 3, 4) }],
        pushConstants: Uint32Array.of(0, 10),
        specConstants: { 7: 100 },
      },
    ),
    createJob(
      `layout(binding = 1) buffer Alias { uint alias[]; };
      void main() { atomicAdd(result[0], 1u); atomicAdd(alias[0], 10u); }`,
      { bindings: [{ binding: 0 }, { binding: 1 }] },
    ),
    createJob(
      `layout(binding = 1, r32ui) uniform uimage2D texels;
      void main() {
        ivec2 texel = ivec2(gl_LocalInvocationIndex, gl_WorkGroupID.x);
        imageStore(texels, texel, imageLoad(texels, texel) * 2u);
      }`,
      {
        images: [
          { bindings: [{ binding: 1 }], data: Uint32Array.of(1, 2, 3, 4), width: 2, height: 2, format: 'r32ui' },
        ],
      },
    ),
    { ...createJob('void main() { atomicAdd(result[0], 1u); }'), timedRunCount: 3 },
  ]);
  expect(constants.buffers[0]).toEqual(Uint32Array.of(110, 120, 130, 140));
  expect(aliased.buffers[0][0]).toBe(44);
  expect(image.images[0]).toEqual(Uint32Array.of(2, 4, 6, 8));
  expect(timed.buffers[0][0]).toBe(4);
  expect(timed.microseconds.map((duration) => duration > 0)).toEqual([true, true, true]);
});

test.each([4, 16])('selects subgroup size %d', async (subgroupSize) => {
  const job = createJob('void main() { result[gl_GlobalInvocationID.x] = gl_SubgroupSize; }');
  const [{ buffers }] = await getComputeResults([job], { subgroupSize });
  expect(buffers[0][0]).toBe(subgroupSize);
});

test('continues after a driver crash', async () => {
  const nullStore = createJob(`layout(buffer_reference) buffer Word { uint value; };
    void main() { Word(uvec2(result[0] + 16u, 0u)).value = 1u; }`);
  const [crashed, next] = await runComputeJobs([nullStore, createJob(INDEX_JOB_BODY)]);
  expect(crashed.error).toMatch(/SIGSEGV/);
  expect(next.buffers[0]).toEqual(Uint32Array.of(0, 1, 2, 3));
});

test('stops a job at its timeout', async () => {
  const job = createJob('void main() { atomicAdd(result[0], 1u); }', { workgroupCount: [65535, 65535, 1] });
  expect(await runComputeJobs([job], { timeoutMilliseconds: 200 })).toEqual([
    { error: 'The job timed out after 200 ms.' },
  ]);
});

test('lists the devices when none has the requested name', async () => {
  await expect(describeDevice({ deviceName: 'missing' })).rejects.toThrow(/"missing".*llvmpipe/);
});

test('findDifference reports the first differing word and a differing length', () => {
  expect(findDifference([Uint32Array.of(1, 2)], [Uint32Array.of(1, 2)])).toBeUndefined();
  expect(findDifference([Uint32Array.of(1, 2)], [Uint32Array.of(1, 3)])).toBe('buffer 0, word 1: expected 2, got 3');
  expect(findDifference([Uint32Array.of(1)], [Uint32Array.of(1, 3)])).toMatch(/word 1/);
});

test('the clean cases compute the same buffers after spirv-opt -O', async () => {
  const cleanCases = listGlslCases().filter(({ expected }) => expected.verdict === 'clean');
  const pairs = sampleSweep(cleanCases, 8).map(({ name, source, readBytes }) => ({
    name,
    before: readBytes(),
    after: optimizeWithSpirvTools(readBytes(), ['-O']),
    dispatch: createCaseDispatch(source),
  }));
  expect(await findMismatches(pairs)).toEqual([]);
});
