// Runs WGSL on Dawn, in the simulator and, as our SPIR-V with and without optimisation, on lavapipe, and compares the buffers.
import { PassManager, specializeModule } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { runShader } from '@fenceline/sim';
import { writeSpirv } from '@fenceline/spirv';
import { applyWgslGuarantees, readWgsl } from '@fenceline/wgsl';
import {
  createWgslDispatch,
  findDifference,
  getComputeResults,
  hasPublicSets,
  listPublicWgsl,
  listWgslCases,
  runOnDawn,
  sampleSweep,
} from './support/index.ts';

const testWithPublicSets = hasPublicSets() ? test : test.skip;

const VARIANTS = ['SPIR-V', 'optimised SPIR-V', 'simulated'];
const DAWN_SUBGROUP_SIZE = 8;
/** The bound of `exp(x)` is 3 + 2|x|, and the buffers hold values below 64. */
const MAX_ULP_ERROR = 131;
const manager = new PassManager([standardPlugin]);

function compile(source, values = {}, pipeline = 'none') {
  const module = readWgsl(source);
  const dispatch = createWgslDispatch(module);
  specializeModule(module, values);
  manager.run(module, pipeline);
  applyWgslGuarantees(module);
  return { spirv: writeSpirv(module), dispatch };
}

/** Runs a job in the simulator. WGSL's `exp` and `log` are inexact, so with them a float near Dawn's counts as equal. */
function simulate({ source, dispatch }, dawnBuffers) {
  const { buffers } = runShader(readWgsl(source), { ...dispatch, subgroupSize: DAWN_SUBGROUP_SIZE });
  if (!/\b(exp|log)\(/.test(source)) return { buffers };
  const snapBuffer = (words, bufferIndex) =>
    words.map((word, index) =>
      Math.abs(word - dawnBuffers[bufferIndex][index]) <= MAX_ULP_ERROR ? dawnBuffers[bufferIndex][index] : word,
    );
  return { buffers: buffers.map(snapBuffer) };
}

async function findDawnMismatches(inputs) {
  const jobs = inputs.map(({ source }) => ({ source, ...compile(source) }));
  const expected = runOnDawn(jobs);
  const actual = await getComputeResults([...jobs, ...inputs.map(({ source }) => compile(source, {}, 'all'))]);
  const simulated = jobs.map((job, index) => simulate(job, expected[index].buffers));
  return [...actual, ...simulated].flatMap((result, resultIndex) => {
    const index = resultIndex % inputs.length;
    const { error, buffers } = expected[index];
    const isUnchanged = !findDifference(
      jobs[index].dispatch.buffers.map(({ data }) => data),
      buffers,
    );
    const problem = error ?? (isUnchanged ? 'the dispatch wrote nothing' : findDifference(buffers, result.buffers));
    return problem ? [`${inputs[index].name}, ${VARIANTS[Math.floor(resultIndex / inputs.length)]}: ${problem}`] : [];
  });
}

const OUTPUT = '@group(0) @binding(0) var<storage, read_write> output: array<u32>;';

/** Evaluates `expressions`, each convertible to `vec4u`, for every pair of operands in a table of edge cases. */
function createOperatorKernel(expressions) {
  const stores = expressions.map(
    (expression, index) => `store(id.x * ${expressions.length} + ${index}, vec4u(${expression}));`,
  );
  const source = `${OUTPUT}
    const INTEGERS = array(0, 1, -1, 7, -7, 33, 2147483647, -2147483648);
    const FLOATS = array(0.0, 0.5, -1.5, 2.5, 0.25, -3e9, 5e9, 8.0);
    fn store(index: u32, value: vec4u) { for (var c = 0u; c < 4; c++) { output[index * 4 + c] = value[c]; } }
    fn bits(value: f32) -> u32 { return bitcast<u32>(value + 1) * u32(value != 0); }
    @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
      let a = INTEGERS[id.x / 8]; let b = INTEGERS[id.x % 8]; let m = u32(a); let n = u32(b);
      let x = FLOATS[id.x / 8]; let y = FLOATS[id.x % 8]; let v = vec4(x, y, 0.75, -x);
      ${stores.join('\n')}
    }`;
  return { name: expressions[0], source };
}

const OPERATOR_KERNELS = [
  [
    'vec4(a / b, a % b, a % 5, a / -1)',
    'vec4(a) % vec4(b, 3, -1, a)',
    'vec4(m / n, m % n, m << n, m >> n)',
    'vec4(a << n, a >> n, -a, abs(a))',
  ],
  [
    'vec4i(v)',
    'vec4u(v)',
    'vec4(a < b, m < n, x <= y, bool(a) != bool(y))',
    'vec4(min(a, b), max(a, b), clamp(3, a, b), sign(a))',
  ],
  [
    'vec4(countLeadingZeros(a), countTrailingZeros(a), firstLeadingBit(a), firstTrailingBit(a))',
    'vec4(countOneBits(m), reverseBits(m), firstLeadingBit(m), dot4U8Packed(m, n))',
  ],
  [
    'vec4(extractBits(a, n, 5), extractBits(a, 1, n), insertBits(a, b, n, m), dot4I8Packed(m, n))',
    'unpack4xI8(m) + vec4i(unpack4xU8(n))',
    'vec4(dot(vec2(a, b), vec2(b, 3)))',
  ],
  [
    'vec4(pack4xI8(vec4(a, b, 1, -2)), pack4xI8Clamp(vec4(a, b, 1, -2)), pack4xU8Clamp(vec4(m, n, 1, 2)), pack4x8snorm(v))',
    'vec4(pack4x8unorm(v), pack2x16snorm(v.xy), pack2x16unorm(v.yz), 0)',
  ],
  [
    'vec4(bits(round(x)), bits(fract(x)), bits(step(x, y)), bits(saturate(x)))',
    'vec4(bits(modf(x).whole), u32(frexp(y + 3).exp), bits(ldexp(x, 2)), bits(mix(2, 4, saturate(y))))',
  ],
  [
    'bitcast<vec4u>(mat2x4(v, v.wzyx) * vec2(1, 2) + 1)',
    'bitcast<vec4u>((vec4(1, 0, 0, 2) * mat2x4(v, v.yxzw)).xyyx + 1)',
    'select(vec4(1), vec4(2), v > v.yzwx)',
    'bits(smoothstep(2, 0, x) + x % 2)',
  ],
].map(createOperatorKernel);

const MEMORY_KERNEL = {
  name: 'memory',
  source: `${OUTPUT}
    struct Inner { @size(32) a: vec3u, m: mat3x2f }
    struct Parameters { x: u32, inner: array<Inner, 2> }
    struct Tile { flag: atomic<u32>, rows: array<array<u32, 50>, 3> }
    @group(1) @binding(0) var<uniform> parameters: Parameters;
    @group(1) @binding(1) var<storage> input: Parameters;
    var<workgroup> tiles: array<Tile, 2>;
    var<private> counter = 3u;
    fn next() -> u32 { counter++; return counter; }
    fn increase(p: ptr<function, u32>) -> bool { *p += next(); return *p % 2 == 0; }
    @compute @workgroup_size(8, 2) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
      var values = array(1u, 2, 3, 4);
      let copy = input;
      values[next() % 4] += counter + next();
      if increase(&values[i % 4]) && increase(&values[0]) { values[1] = 0; }
      for (var k = i; k < 300; k += 16) { values[2] += tiles[k / 150].rows[k / 50 % 3][k % 50]; tiles[k / 150].rows[k / 50 % 3][k % 50] = 9; }
      atomicMax(&tiles[1].flag, i);
      workgroupBarrier();
      let base = (group.x * 16 + i) * 4;
      output[base] = values[0] + values[1] * 100 + values[2] * 10000 + atomicLoad(&tiles[1].flag);
      output[base + 1] = bitcast<u32>(parameters.inner[i % 2].m[i % 3][i / 8]) + parameters.inner[1].a.z;
      output[base + 2] = copy.inner[i % 2].a[i % 3] + arrayLength(&output);
      output[base + 3] = values[i] + workgroupUniformLoad(&tiles[0].rows[1][1]);
    }`,
};

/** The passes see these operands as constants, on which SPIR-V's operations are undefined and WGSL's are not. */
const FOLDED_KERNEL = {
  name: 'folded',
  source: `${OUTPUT}
    var<workgroup> unwritten: array<u32, 4>;
    @compute @workgroup_size(1) fn main() {
      var zero = 0; var lowest = -2147483648; var minusOne = -1; var wide = 33u; var large = 5e9; var values = array(5, 5, 5);
      let results = array(7 / zero, 7 % zero, lowest / minusOne, lowest % minusOne, -7 % (zero + 4), 3 << wide, lowest >> wide,
        i32(large), i32(u32(-large)), values[wide], values[minusOne], vec2(6)[wide], i32(unwritten[wide]));
      for (var index = 0; index < 13; index++) { output[index] = u32(results[index]); }
    }`,
};

test('operators, built-in functions and memory accesses match Dawn', async () => {
  expect(await findDawnMismatches([...OPERATOR_KERNELS, MEMORY_KERNEL, FOLDED_KERNEL])).toEqual([]);
});

test('the clean cases match Dawn', async () => {
  const cases = listWgslCases().filter(({ expected }) => expected.verdict === 'clean' && !expected.advisory);
  expect(await findDawnMismatches(sampleSweep(cases, 6))).toEqual([]);
});

testWithPublicSets('the tfjs kernels match Dawn', async () => {
  expect(await findDawnMismatches(sampleSweep(listPublicWgsl('tfjs'), 4))).toEqual([]);
});

test('an override follows its initializer unless the pipeline sets it', async () => {
  const source = `${OUTPUT}
    override size = 2u; override doubled = size * 2; override scale = f32(doubled) / 2;
    @compute @workgroup_size(doubled) fn main(@builtin(local_invocation_index) i: u32) { output[i] = doubled * 100 + u32(scale); }`;
  const { spirv, dispatch } = compile(source);
  const jobs = [
    { spirv, dispatch },
    { spirv, dispatch: { ...dispatch, specConstants: { 0: 3 } } },
    { spirv, dispatch: { ...dispatch, specConstants: { 0: 3, 1: 4 } } },
    compile(source, { size: 1 }),
    compile(source, { size: 1, scale: 7 }),
  ];
  const outputs = (await getComputeResults(jobs)).map(({ buffers }) => [...buffers[0].filter((word) => word > 200)]);
  expect(outputs).toEqual([Array(4).fill(402), Array(6).fill(603), Array(4).fill(402), [201, 201], [207, 207]]);
});
