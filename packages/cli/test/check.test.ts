import { createPassSource, useCli } from './support.ts';

const cli = useCli();

const createSource = (between) => `@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) g: vec3u) {
  tile[t] = t;
${between}  dst[g.x] = tile[63u - t];
}
`;
const [RACY, CLEAN, ENDLESS] = ['', '  workgroupBarrier();\n', '  while (dst[0] < 999u) {}\n'].map(createSource);

test('shows both lines of a race, and run replays its witness', () => {
  cli.writeFiles({ 'a.wgsl': RACY });
  const { status, stdout } = cli.run('check a.wgsl --witness-directory out');
  expect(status).toBe(1);
  expect(stdout).toMatch(/> 5 \| {3}tile\[t\][^]*> 6 \| {3}dst[^]*workgroupBarrier\(\);/);
  expect(cli.runJson('run a.wgsl --witness out/a.wgsl.1.json')[0].findings).toMatchObject([
    { kind: 'race', variable: 'tile' },
  ]);
});

test('each input has its own witness, inside the witness directory', () => {
  cli.writeFiles({ 'src/a/b.wgsl': RACY, 'src/a_b.wgsl': RACY, 'a_b.wgsl': RACY });
  cli.run('check . ../a_b.wgsl --witness-directory out', { cwd: cli.getPath('src') });
  const witnessFiles = cli.listFiles('src/out').filter((name) => name.endsWith('.json'));
  expect(witnessFiles).toEqual(['__/a_b.wgsl.1.json', 'a/b.wgsl.1.json', 'a_b.wgsl.1.json']);
});

test('--fix inserts the barrier and checks again', () => {
  cli.writeFiles({ 'a.wgsl': RACY });
  expect(cli.run('check a.wgsl --fix').status).toBe(0);
  expect(cli.readText('a.wgsl')).toBe(CLEAN);
});

test.each([
  ['clean.wgsl', 0],
  ['racy.wgsl spin.wgsl --timeout 1', 1],
  ['racy.wgsl --fail-on none', 0],
  ['clean.wgsl --fail-on proved', 1],
  ['racy.wgsl missing.wgsl', 2],
  ['clean.wgsl --subgroup-size 3', 2],
  ['spin.wgsl --timeout 0.05', 3],
])('check %s exits with %d', (args, status) => {
  const spin = ENDLESS.replace('tile[t] = t;', '');
  cli.writeFiles({ 'clean.wgsl': CLEAN, 'racy.wgsl': RACY, 'spin.wgsl': spin });
  expect(cli.run(`check ${args}`).status).toBe(status);
});

test('a diagnostic of a plugin becomes a finding', () => {
  const body =
    "module.forEachBarrier(({ instruction }) => report({ severity: 'warning', rule: 'any', message: 'a barrier', instruction }));";
  cli.writeFiles({ 'a.wgsl': CLEAN, 'lint.mjs': createPassSource('lint', body) });
  expect(cli.runJson('check a.wgsl --plugin ./lint.mjs')).toMatchObject([
    { verdict: 'suspect', findings: [{ kind: 'lint/any', locations: [{ line: 6 }] }] },
  ]);
});
