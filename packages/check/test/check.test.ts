import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkModule, checkWgsl, fixRaces, fixWgsl, moduleEditor, parseWitness, replayWitness } from '@fenceline/check';
import { readWgsl } from '@fenceline/wgsl';

const CASE_DIRECTORY = join(__dirname, '..', '..', '..', 'fixtures', 'cases');
const readCase = (name) => readFileSync(join(CASE_DIRECTORY, name), 'utf8');
const EXPECTED = JSON.parse(readCase('expected.json'));

function createSource(body) {
  return `struct Params { count: u32, stride: u32 }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read> src: array<u32>;
    @group(0) @binding(2) var<storage, read_write> dst: array<u32>;
    var<workgroup> tile: array<u32, 64>;
    @compute @workgroup_size(64)
    fn main(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) g: vec3u) {
      ${body}
    }`;
}

test.each(readdirSync(CASE_DIRECTORY).filter((name) => name.endsWith('.wgsl')))(
  '%s has its expected verdict',
  (name) => {
    const { verdict, advisory, variable, lines } = EXPECTED[name];
    const result = checkWgsl(readCase(name));
    if (verdict === 'clean') return expect(result.verdict).toMatch(/^(proved|tested)$/);
    const finding = result.findings.find(({ kind }) => kind === (advisory ?? verdict));
    expect(finding.variable).toBe(variable);
    expect(lines).toEqual(expect.arrayContaining(finding.locations.map(({ line }) => line)));
    const replay = replayWitness(
      readWgsl(readCase(name), { onDiagnostic: () => undefined }),
      parseWitness(JSON.stringify(finding.witness)),
    );
    expect(replay.findings).toContainEqual(expect.objectContaining({ kind: finding.kind, element: finding.element }));
  },
);

test.each([
  ['proved', 'dst[g.x] = src[g.x];', {}],
  ['proved', 'if (src[g.x] > 3u) { _ = t; } dst[g.x] = 1u;', {}],
  ['tested', 'if (src[g.x] > 3u) { dst[g.x] = 1u; }', {}],
  ['tested', 'if (g.x < params.count) { dst[g.x] = 1u; }', {}],
  ['proved', 'if (g.x < params.count) { dst[g.x] = 1u; }', { parameters: { 'params.count': 100 } }],
  ['suspect', 'dst[src[g.x]] = 1u;', {}],
  ['bug', 'dst[g.x * params.stride] = 1u;', { parameters: { stride: 0 } }],
  ['suspect', 'dst[t] = 1u;', {}],
  ['suspect', 'if (t == 0u) { dst[g.y + g.x / 128u] = 1u; }', {}],
  ['bug', 'if (t == 0u) { dst[g.x / 128u] = 1u; }', {}],
  ['bug', 'if (params.count == 77u) { tile[t] = 1u; dst[g.x] = tile[0]; }', {}],
  ['unknown', 'if (params.count * params.count == 7u) { workgroupBarrier(); }', {}],
  ['unknown', 'while (t < 100u) {}', { timeout: 50 }],
])('the verdict is %s for %s with %j', (verdict, body, options) => {
  expect(checkWgsl(createSource(body), options).verdict).toBe(verdict);
});

describe('directed guesses', () => {
  const exchangeAround = (statement) => `tile[t] = t; ${statement} dst[g.x] = tile[t ^ 1u];`;
  const checkBody = (body, options = {}) =>
    checkWgsl(createSource(body).replace('g: vec3u', 'g: vec3u, @builtin(workgroup_id) w: vec3u'), options);

  test.each([
    'params.count != 5u',
    '4096u > params.count',
    '(params.count & 256u) == 0u',
    'params.count != 5u || params.stride != 9u',
    'src[0] != 12345u',
    'w.x < 5u',
    '((params.count >> 12u) & 15u) != 3u',
    'params.count / 1000u != 7u',
    'params.count <= params.stride',
  ])('bypasses a barrier under the condition %s', (condition) => {
    const { findings } = checkBody(exchangeAround(`if (${condition}) { workgroupBarrier(); }`));
    expect(findings).toMatchObject([{ kind: 'race', variable: 'tile' }]);
  });

  test('a race after a loop without iterations rests on its bound', () => {
    const { findings } = checkBody(exchangeAround('for (var i = 0u; i < params.count; i++) { workgroupBarrier(); }'));
    expect(findings).toMatchObject([{ kind: 'race', guesses: ['params.count = 0'] }]);
  });

  test.each([0, 1, 2, 3])('bypasses a barrier in iteration %i of a loop over data', (iteration) => {
    const body = `for (var i = 0u; i < 4u; i++) {
      if (i == ${iteration}u) { tile[t] = t; }
      if (src[i] != 999u) { workgroupBarrier(); }
      if (i == ${iteration}u) { dst[g.x] = tile[t ^ 1u]; }
    }`;
    expect(checkBody(body).findings).toMatchObject([{ kind: 'race', variable: 'tile' }]);
  });

  test('bypasses a barrier through a continue statement', () => {
    const body = 'for (var i = 0u; i < 2u; i++) { if (src[0] == 999u) { continue; } workgroupBarrier(); }';
    expect(checkBody(exchangeAround(body)).findings).toMatchObject([{ kind: 'race', variable: 'tile' }]);
  });

  test.each([
    '(params.count & 64u) != 0u && params.stride == 3u',
    '(params.count > 4096u) & (params.stride == 3u)',
    'src[0] == 12345u',
  ])('reaches the code under the condition %s', (condition) => {
    expect(checkBody(`if (${condition}) { ${exchangeAround('')} }`).findings).toMatchObject([{ variable: 'tile' }]);
    expect(checkBody(`if (${condition}) { ${exchangeAround('workgroupBarrier();')} }`).verdict).toBe('tested');
  });

  test.each([
    'if (src[g.x] == 12345u) { workgroupBarrier(); }',
    'if (src[g.x] == 12345u) { return; } workgroupBarrier();',
    'if (src[g.x] + src[g.x + 1u] + src[g.x + 2u] + src[g.x + 3u] > 16u) { workgroupBarrier(); }',
  ])('makes the invocations diverge in %s', (body) => {
    const shader = readWgsl(createSource(body), { onDiagnostic: () => undefined });
    expect(checkModule(shader).findings).toMatchObject([{ kind: 'divergent-barrier' }]);
  });

  test.each([
    ['2x2x1', 'dst[g.x] = src[g.y];'],
    ['2x2x1', 'dst[g.y * 4096u + g.x] = dst[(g.y + 1u) * 4096u + g.x];'],
    ['5x1x1', 'dst[w.x % 4u * 64u + t] = 1u;'],
  ])('extends the grid to %s for %s', (grid, body) => {
    expect(checkBody(body).findings).toMatchObject([{ kind: 'race', guesses: [`${grid} workgroups are dispatched`] }]);
    expect(checkBody(body, { workgroupCount: [2, 1, 1] }).verdict).toBe('proved');
  });

  test.each([
    [false, 'isWide', 1],
    [true, '!isWide', 0],
  ])('negates an override whose default %s hides a race', (value, condition, negated) => {
    const source = `override isWide = ${value}; ${createSource(`if (${condition}) { ${exchangeAround('')} }`)}`;
    const { findings } = checkWgsl(source);
    expect(findings).toMatchObject([{ kind: 'race', guesses: [`specialisation constant isWide = ${negated}`] }]);
    expect(replayWitness(readWgsl(source), findings[0].witness).findings).toHaveLength(1);
    expect(checkWgsl(source, { specialization: { isWide: value } }).verdict).toBe('proved');
  });

  test('reports the writes that meet at a clamped index', () => {
    const { findings } = checkBody('dst[min(g.x, params.count - 1u)] = t;');
    expect(findings[0]).toMatchObject({ kind: 'race', variable: 'dst', certainty: 'possible' });
  });
});

test('a possible finding names its guess', () => {
  expect(checkWgsl(createSource('dst[src[g.x]] = 1u;')).findings[0].guesses).toEqual(['src holds random values']);
});

test('a specialisable workgroup size of 1 is replaced, and never proved', () => {
  const source = createSource('dst[g.x] = 1u;').replace(
    '@compute @workgroup_size(64)',
    'override size = 1u; @compute @workgroup_size(size)',
  );
  expect(checkWgsl(source)).toMatchObject({
    verdict: 'tested',
    assumptions: expect.arrayContaining(['2x1x1 workgroups of 64x1x1 invocations']),
  });
});

test('an unknown parameter is refused with the known ones', () => {
  expect(() => checkWgsl(createSource('dst[g.x] = params.count;'), { parameters: { cont: 1 } })).toThrow(
    'no parameter "cont"; it has params.count, params.stride',
  );
});

test.each(['{', '{"version": 2}', '{"version": 1, "specialization": {}, "dispatch": {"buffers": [7]}}'])(
  'the witness %s is refused',
  (text) => {
    expect(() => parseWitness(text)).toThrow(/^the witness/);
  },
);

describe('fixing', () => {
  const LOOP = createSource(
    'for (var i = 0u; i < 2u; i++) {\ntile[t] = i;\nif (t > 0u) {\ndst[g.x] += tile[t - 1u];\n}\n}',
  );

  test('inserts both barriers of a loop, outside the divergent branch', () => {
    const { source, result } = fixWgsl(LOOP);
    expect(source).toContain('workgroupBarrier();\ntile[t] = i;\nworkgroupBarrier();\nif (t > 0u)');
    expect(result.verdict).toBe('proved');
  });

  test('changes only a copy of a module', () => {
    const original = readWgsl(LOOP);
    expect(fixRaces(original, moduleEditor).result.verdict).toBe('proved');
    expect(checkModule(original).verdict).toBe('bug');
  });
});
