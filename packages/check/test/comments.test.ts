import { appendDispatchComment, checkWgsl, fixWgsl } from '@fenceline/check';

const createRace = (before = '', after = '') => `var<workgroup> tile: array<u32, 64>;
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) g: vec3u) {
  tile[i] = i;
  ${before}
  output[g.x] = tile[63 - i]; ${after}
}`;

describe('a fenceline-ignore comment', () => {
  test.each([
    ['// fenceline-ignore', ''],
    ['// fenceline-ignore race\n// fenceline-ignore out-of-bounds', ''],
    ['', '// fenceline-ignore race tile -- the value is unused'],
    ['', '/* fenceline-ignore race */'],
    ['// fenceline-ignore -- accepted\r', ''],
  ])('suppresses a finding: %j %j', (before, after) => {
    const source = createRace(before, after);
    expect(checkWgsl(source)).toMatchObject({ verdict: 'tested', findings: [], suppressed: [{ kind: 'race' }] });
    expect(fixWgsl(source).source).toBe(source);
  });

  test.each([
    '// fenceline-ignore out-of-bounds',
    '// fenceline-ignore race output',
    '// fenceline-ignore race\n',
    '// fenceline-ignored',
    'let a = 1; // fenceline-ignore race',
    '/* fenceline-ignore race */ let a = 1;',
  ])('for something else suppresses nothing: %j', (before) => {
    expect(checkWgsl(createRace(before)).verdict).toBe('bug');
  });
});

describe('a fenceline-dispatch comment', () => {
  const SCATTER = `@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@group(0) @binding(1) var<uniform> period: u32;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) g: vec3u, @builtin(num_workgroups) n: vec3u) {
  let index = g.x + 4 * n.x * g.y;
  if index < arrayLength(&output) { output[index % period] = index; }
}`;
  const addDispatch = (source, period, workgroupCount, size = 1 << 20) =>
    appendDispatchComment(source, {
      workgroupCount,
      resources: [
        { binding: 0, size },
        { binding: 1, size: 4, data: [period] },
      ],
    });

  test('gives the uniforms and the sizes', () => {
    expect(checkWgsl(addDispatch(SCATTER, 12, [3, 1, 1])).verdict).toBe('proved');
    expect(checkWgsl(addDispatch(SCATTER, 12, [4, 1, 1])).verdict).toBe('bug');
    expect(checkWgsl(addDispatch(SCATTER, 12, [4, 1, 1], 48)).verdict).toBe('proved');
    expect(checkWgsl(addDispatch(addDispatch(SCATTER, 12, [3, 1, 1]), 11, [3, 1, 1])).verdict).toBe('bug');
  });

  test('of a large grid is sampled at both ends, and is not proved', () => {
    expect(checkWgsl(addDispatch(SCATTER, 40_000, [100, 100, 1])).verdict).toBe('tested');
    const [finding] = checkWgsl(addDispatch(SCATTER, 39_999, [100, 100, 1])).findings;
    expect(finding.invocations.map(({ workgroup }) => workgroup)).toEqual([0, 9999]);
  });

  test('without a workgroup count makes a race between workgroups only possible', () => {
    expect(checkWgsl(addDispatch(SCATTER, 4, undefined)).verdict).toBe('suspect');
  });

  test.each([
    ['{', /invalid/],
    ['{"version":2}', /"version" must be 1/],
    ['{"version":1,"workgroupCount":[1]}', /"workgroupCount"/],
    ['{"version":1,"resources":[{"binding":-1}]}', /"resources"/],
  ])('%s is an error', (json, message) => {
    expect(() => checkWgsl(`${SCATTER}\n// fenceline-dispatch ${json}`)).toThrow(message);
  });
});
