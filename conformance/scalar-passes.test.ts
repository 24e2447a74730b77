import { runPasses, withOptions } from '@fenceline/ir';
import { inline } from '@fenceline/pass-inline';
import { allPipeline, cleanupPipeline } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { compileGlsl, createCaseDispatch, findMismatches, validateSpirv } from './support/index.ts';

const createKernel = (declarations, body) => `#version 450
  layout(local_size_x = 64) in;
  layout(binding = 0) readonly buffer Input { uint source[]; };
  layout(binding = 1) buffer Output { uint result[]; };
  ${declarations}
  void main() {
    uint x = source[gl_GlobalInvocationID.x];
    ${body}
    result[gl_GlobalInvocationID.x] = x;
  }`;

const SEARCH = `uint search(uint x) {
  uint sum = 0u;
  for (uint i = 0u; i < 5u; i++) {
    uint scaled;
    do {
      switch ((x + i) % 7u) {
        case 0u: return sum;
        case 1u: if (x > 100u) return i; else break;
        case 2u: sum += 3u;
        default: sum ^= x;
      }
      scaled = sum * 3u;
    } while (false);
    sum += scaled;
  }
  switch (x & 3u) { case 1u: return 77u; }
  return sum + 1u;
}`;

const KERNELS = {
  'returns in nested loops and switches': createKernel(SEARCH, 'x = search(x) + search(x / 2u);'),
  'calls in a loop test and a continue construct': createKernel(
    `${SEARCH} uint advance(uint i) { if ((i & 1u) == 0u) { return i + 3u; } else { return i + 1u + search(i) % 2u; } }`,
    'for (uint i = 0u; i < 9u + search(x) % 4u; i = advance(i)) x += i;',
  ),
  'an endless loop that only returns': createKernel(
    'uint shrink(uint x) { while (true) { if (x < 10u) return x; x = x / 3u; } }',
    'x = shrink(x) + shrink(x + 50u);',
  ),
  'aggregates that are copied whole and by part': createKernel(
    `struct Item { uvec3 key; uint counts[3]; mat2 scale; };
     Item global = Item(uvec3(1u), uint[](4u, 5u, 6u), mat2(2.0));
     void bump(inout Item item, uint x) { item.key[x % 3u] += x; item.counts[1]++; item.scale[1][0] += 1.0; }`,
    `Item items[2] = Item[](global, global);
     uint table[40];
     for (uint i = 0u; i < 40u; i++) table[i] = i;
     for (uint i = 0u; i < x % 4u; i++) { bump(items[0], x + i); Item old = items[1]; items[1] = items[0]; items[0] = old; }
     if (x > 128u) bump(global, x);
     Item last = items[1];
     last.counts[x % 3u] += table[x % 40u];
     x = last.key.x + last.key.z * 3u + last.counts[1] * 5u + uint(items[0].scale[1].x) + global.key.y;`,
  ),
  'signedness, wrapping and floating-point constants': createKernel(
    '',
    `int a = -7; uint b = 0xfffffff0u; float zero = -0.0, third = 3.0, big = 16777216.0; ivec2 v = ivec2(a, 5);
     x += uint(a / 2) + uint(a >> 1) + (b + 32u) * (b >> 28) + uint(abs(v.yx * a).y) + uint(int(x) + 0) + ((x + b) + 17u);
     x ^= floatBitsToUint(big * third) ^ floatBitsToUint(big + 1.0) ^ floatBitsToUint(float(x & 1u) * zero + zero);`,
  ),
};

function optimize(bytes, pipeline) {
  const module = readSpirv(bytes);
  runPasses(module, pipeline, { verify: true });
  const output = writeSpirv(module);
  expect(validateSpirv(output)).toBeUndefined();
  return output;
}

test('results stay bit-identical on lavapipe', async () => {
  const pipelines = [inline, cleanupPipeline, [cleanupPipeline, inline], allPipeline];
  const pairs = Object.entries(KERNELS).flatMap(([name, source]) => {
    const before = compileGlsl(source);
    const dispatch = createCaseDispatch(source);
    return pipelines.map((pipeline, index) => ({
      name: `${name} ${index}`,
      before,
      after: optimize(before, pipeline),
      dispatch,
    }));
  });
  expect(await findMismatches(pairs)).toEqual([]);
});

test('a callee that is inlined at only some calls keeps valid debug information', () => {
  const source = createKernel(
    SEARCH.replace('return sum + 1u', `${'sum *= sum;'.repeat(100)} return sum`),
    'x = search(x);'.repeat(40),
  );
  const output = optimize(compileGlsl(source, { debug: '-gVS' }), [
    cleanupPipeline,
    withOptions(inline, { budget: 0 }),
  ]);
  expect(readSpirv(output).functions).toHaveLength(2);
});

test('a combined sampler stays in the block that uses it, and a callee may discard', () => {
  const source = `#version 450
    layout(binding = 0) uniform texture2D image;
    layout(binding = 1) uniform sampler filtering;
    layout(location = 0) in vec2 position;
    layout(location = 0) out vec4 color;
    vec2 clip(vec2 value) { if (value.x < 0.0) discard; if (value.y < 0.0) return -value; return value; }
    void main() {
      color = texture(sampler2D(image, filtering), clip(position));
      for (vec2 value = position; value.x < 4.0; value = clip(value) * 2.0) color.xy += value;
    }`;
  optimize(compileGlsl(source, { stage: 'frag' }), allPipeline);
});
