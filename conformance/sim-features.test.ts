// Runs the features that the cases and the generated kernels do not use.
import { checkModule } from '@fenceline/check';
import { runShader } from '@fenceline/sim';
import { readSpirv } from '@fenceline/spirv';
import { compileGlsl, getComputeResults } from './support/index.ts';

function compile(extensions, body, stage = 'comp') {
  const header = extensions.map((name) => `#extension GL_${name} : require\n`).join('');
  return compileGlsl(`#version 460\n${header}${body}`, { stage, targetEnv: 'vulkan1.3' });
}

const MATRIX_EXTENSIONS = ['KHR_cooperative_matrix', 'KHR_memory_scope_semantics'];
const createMatrixType = (use) => `coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUse${use}>`;

/** Each shader needs the statements that replace `SYNC`. */
const EXCHANGES = [
  [
    'a storage image',
    'image',
    [],
    'comp',
    'memoryBarrierImage(); barrier();',
    `layout(local_size_x = 8) in; layout(binding = 0, r32ui) coherent uniform uimage2D image; layout(binding = 1) buffer B { uint dst[]; };
    void main() { uint g = gl_GlobalInvocationID.x; imageStore(image, ivec2(g, 0), uvec4(g)); SYNC dst[g] = imageLoad(image, ivec2(g ^ 1u, 0)).x; }`,
  ],
  [
    'a device address',
    'device address',
    ['EXT_buffer_reference'],
    'comp',
    'memoryBarrierBuffer(); barrier();',
    `layout(local_size_x = 8) in; layout(buffer_reference) buffer R { uint words[]; }; layout(push_constant) uniform P { R a; R b; };
    void main() { uint g = gl_GlobalInvocationID.x; a.words[g] = g; SYNC b.words[g] = a.words[g ^ 1u]; }`,
  ],
  [
    'patch outputs',
    'value',
    [],
    'tesc',
    'barrier();',
    `layout(vertices = 4) out; layout(location = 0) out float value[]; layout(location = 1) out float next[];
    void main() { value[gl_InvocationID] = 1.0; SYNC next[gl_InvocationID] = value[gl_InvocationID ^ 1]; }`,
  ],
  [
    'a task payload',
    'payload',
    ['EXT_mesh_shader'],
    'task',
    'barrier();',
    `layout(local_size_x = 8) in; taskPayloadSharedEXT uint payload[16];
    void main() { uint t = gl_LocalInvocationIndex; payload[t] = t; SYNC payload[8u + t] = payload[t ^ 1u]; EmitMeshTasksEXT(1, 1, 1); }`,
  ],
  [
    'a mesh shader',
    'tile',
    ['EXT_mesh_shader'],
    'mesh',
    'barrier();',
    `layout(local_size_x = 8) in; layout(points, max_vertices = 8, max_primitives = 8) out; shared float tile[8];
    void main() { uint t = gl_LocalInvocationIndex; SetMeshOutputsEXT(8, 8); tile[t] = 1.0; SYNC gl_MeshVerticesEXT[t].gl_Position = vec4(tile[t ^ 1u]); }`,
  ],
  [
    'a cooperative matrix',
    'tile',
    MATRIX_EXTENSIONS,
    'comp',
    'barrier();',
    `layout(local_size_x = 64) in; shared float tile[64];
    void main() { tile[gl_LocalInvocationIndex] = 1.0; SYNC ${createMatrixType('A')} m; coopMatLoad(m, tile, 0, 8, gl_CooperativeMatrixLayoutColumnMajor); }`,
  ],
];

test.each(EXCHANGES)('an exchange through %s needs its barrier', (_, variable, extensions, stage, barrier, body) => {
  const check = (statements) => checkModule(readSpirv(compile(extensions, body.replace('SYNC', statements), stage)));
  expect(check(barrier)).toMatchObject({ verdict: expect.stringMatching(/^(proved|tested)$/), findings: [] });
  expect(check('').findings).toMatchObject([{ kind: 'race', variable }]);
});

test('cooperative matrices multiply', () => {
  const spirv = compile(
    MATRIX_EXTENSIONS,
    `layout(local_size_x = 32) in; layout(binding = 0) buffer B { float data[]; };
    void main() {
      ${createMatrixType('A')} a; ${createMatrixType('B')} b;
      coopMatLoad(a, data, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, data, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
      coopMatStore(coopMatMulAdd(a, b, ${createMatrixType('Accumulator')}(1.0)) * 2.0, data, 64, 8, gl_CooperativeMatrixLayoutRowMajor);
    }`,
  );
  const input = Float32Array.from({ length: 128 }, (_, index) => index % 13);
  const { buffers } = runShader(readSpirv(spirv), {
    buffers: [{ bindings: [{ binding: 0 }], data: new Uint32Array(input.buffer) }],
  });
  const getRow = (row) => input.subarray(8 * row, 8 * row + 8);
  const expected = Array.from(
    { length: 64 },
    (_, index) => 2 * getRow(index >> 3).reduce((sum, value, inner) => sum + value * getRow(index & 7)[inner], 1),
  );
  expect([...new Float32Array(buffers[0].buffer, 256, 64)]).toEqual(expected);
});

const EXPRESSIONS = [
  'uint(uint8_t(a) / uint8_t(b | 1u)) + uint(int8_t(a) >> 2) + uint(int16_t(a) * int16_t(b))',
  'uint((uint64_t(a) * b + (uint64_t(b) << 33)) >> 29) + uint(int64_t(int(a)) / 7)',
  'uint(float16BitsToUint16(float16_t(a & 1023u) + float16_t(0.5))) + unpackDouble2x32(double(a) * 3.0).y',
  'uint(findMSB(int(a)) + findLSB(b) + bitCount(a)) + bitfieldReverse(a) + bitfieldInsert(a, b, 5, 9) + uint(bitfieldExtract(int(a), 3, 7))',
  'uint((mat2x3(t, 1, 2, 3, 4, 5) * vec2(2, t)).z + (vec3(t, 1, 2) * transpose(mat3x2(t, 1, 2, 3, 4, 5))).x + m[t & 1u][1])',
  'subgroupExclusiveAdd(a) + subgroupClusteredMax(b, 4) + subgroupShuffleXor(a, 3) + subgroupQuadSwapVertical(b)',
  'subgroupBallotExclusiveBitCount(subgroupBallot(a > b)) + uint(subgroupInclusiveMin(int(a))) + gl_SubgroupGtMask.x % 256u',
  'imageAtomicAdd(image, ivec2(t, 1), a) + uint(imageSize(image).x)',
];

test('narrow and wide types, matrices, subgroups and image atomics match lavapipe', async () => {
  const extensions = [
    'EXT_shader_explicit_arithmetic_types',
    ...['arithmetic', 'ballot', 'clustered', 'shuffle', 'quad'].map((name) => `KHR_shader_subgroup_${name}`),
  ];
  const spirv = compile(
    extensions,
    `layout(local_size_x = 16) in; layout(binding = 0) buffer B { uint dst[]; }; layout(binding = 1, r32ui) uniform uimage2D image;
    layout(push_constant) uniform P { layout(row_major) mat2 m; };
    void main() {
      uint t = gl_LocalInvocationIndex, a = (t + 1u) * 2654435761u, b = a * a >> 3;
      ${EXPRESSIONS.map((expression, index) => `dst[${16 * index}u + t] = ${expression};`).join('\n')}
    }`,
  );
  const dispatch = {
    workgroupCount: [1, 1, 1],
    buffers: [{ bindings: [{ binding: 0 }], data: new Uint32Array(16 * EXPRESSIONS.length) }],
    images: [
      {
        bindings: [{ binding: 1 }],
        width: 16,
        height: 2,
        format: 'r32ui',
        data: Uint32Array.from({ length: 32 }, (_, index) => index),
      },
    ],
    pushConstants: new Uint32Array(Float32Array.of(1, 2, 3, 4).buffer),
  };
  const [expected] = await getComputeResults([{ spirv, dispatch }], { subgroupSize: 8 });
  const { buffers, images } = runShader(readSpirv(spirv), { ...dispatch, subgroupSize: 8 });
  expect([...buffers[0], ...images[0]]).toEqual([...expected.buffers[0], ...expected.images[0]]);
});
