import { readFileSync } from 'node:fs';
import { useCli } from '../packages/cli/test/support.ts';
import { CLI_PATH, getFixturePath } from './support/index.ts';

const cli = useCli(CLI_PATH);

const readFixture = (...segments) => readFileSync(getFixturePath(...segments), 'utf8');
const createShader = (body, prologue = '') => `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
${prologue}
void main() {
  uint index = gl_LocalInvocationIndex;
  tile[index] = index;
${body}
  data[index] = tile[63u - index];
}
`;

/** Each batch reads the buffer in an inner loop and then overwrites it. */
const createBatches = (head, tail) => `#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
  uint index = gl_LocalInvocationIndex, sum = 0u;
  for (uint batch = 0u; batch < 4u; batch++) {
    uint step = 0u;
    ${head}
      memoryBarrier(); barrier();
      tile[index] = data[63u - index];
      memoryBarrier(); barrier();
      sum += tile[63u - index];
      memoryBarrier(); barrier();
    ${tail}
    data[index] = sum;
  }
}
`;

test('--explain gives each barrier its line and its reason', () => {
  cli.writeFiles({ 'a.comp': createShader('  memoryBarrier();\n  barrier();') });
  expect(cli.run('opt a.comp --explain').stdout).toBe(
    'a.comp:9: removed: no conflicting pair of accesses depends on this fence\n' +
      'a.comp:10: kept: it orders the write of tile at line 8 before the read of tile at line 11\n',
  );
});

test.each(['reduce.comp', 'tiled-loop.comp', 'bitonic-sort.comp', 'private-slot.comp'])(
  '--check fails on %s until --fix has run',
  (name) => {
    cli.writeFiles({ [name]: readFixture('benchmarks', name) });
    expect(cli.run(`opt ${name} --check`).status).toBe(1);
    expect(cli.readText(name)).toBe(readFixture('benchmarks', name));
    expect(cli.run(`opt ${name} --fix`).status).toBe(0);
    expect(cli.readText(name)).not.toMatch(/^ {8,}(groupM|m)emoryBarrier/m);
    expect(cli.run(`opt ${name} --check`).status).toBe(0);
  },
);

test.each([
  ['a whole line', '  memoryBarrier();\n  barrier();', '  barrier();'],
  ['one call of a line', '  memoryBarrier(); barrier(); // barrier();', '  barrier(); // barrier();'],
  ['the body of an if', '  if (index == 0u) memoryBarrier();\n  barrier();', '  if (index == 0u) {}\n  barrier();'],
])('--fix removes %s', (_name, before, after) => {
  cli.writeFiles({ 'a.comp': createShader(before) });
  cli.run('opt a.comp --fix');
  expect(cli.readText('a.comp')).toBe(createShader(after));
});

test('--explain lists each new barrier once, and each call on a line', () => {
  const listOutcomes = (source) => {
    cli.writeFiles({ 'a.comp': source });
    return cli.runJson('opt a.comp --explain')[0].explanations.map(({ outcome, reason }) => `${outcome}: ${reason}`);
  };
  expect(listOutcomes(createShader('  synchronize(); synchronize();', 'void synchronize() { barrier(); }'))).toEqual([
    expect.stringMatching(/^removed/),
    expect.stringMatching(/^kept/),
  ]);
  const outcomes = listOutcomes(createBatches('for (uint i = 0u; i < 8u; i++) {', '}')).join('\n');
  expect(outcomes.match(/^(inserted: a barrier \w+|kept)/gm)).toEqual([
    'inserted: a barrier before',
    'inserted: a barrier after',
    'kept',
    'kept',
  ]);
});

describe('--fix and a fence in an inner loop', () => {
  const NEW_BARRIER = 'groupMemoryBarrier();\n    barrier();\n    groupMemoryBarrier();';

  test.each([
    ['for (uint i = 0u; i < 8u; i++) {', '}'],
    ['[[unroll]] for (uint i = 0u; i < 8u; i++) {', '}'],
    ['do {', '} while (++step < 8u);'],
  ])('moves it to both sides of %s', (head, tail) => {
    cli.writeFiles({ 'a.comp': createBatches(head, tail) });
    expect(cli.run('opt a.comp --fix').stderr).not.toContain('warning');
    const expected = createBatches(`${NEW_BARRIER}\n    ${head}`, `${tail}\n    ${NEW_BARRIER}`);
    expect(cli.readText('a.comp')).toBe(
      expected.replace('      memoryBarrier(); barrier();\n', '').replaceAll('memoryBarrier(); ', ''),
    );
    expect(cli.run('opt a.comp --check').status).toBe(0);
  });

  test.each(['data[index]++', 'batch > 1u ? data[index]++ : 0u'])(
    'keeps it after the initialiser %s',
    (initializer) => {
      const head = `for (uint j = ${initializer}, i = 0u; i < 8u; i++) {`;
      cli.writeFiles({ 'a.comp': createBatches(head, '}') });
      expect(cli.run('opt a.comp --fix').stderr).toContain('no statement can be inserted next to that loop');
      expect(cli.readText('a.comp')).toContain(`step = 0u;\n    ${head}`);
      expect(cli.readText('a.comp')).toMatch(/^ {6}groupMemoryBarrier/m);
    },
  );
});

test('--fix keeps a byte order mark, line endings and bytes that are not UTF-8', () => {
  const encode = (body) =>
    Buffer.from(`\xef\xbb\xbf${createShader(body, '// caf\xe9')}`.replaceAll('\n', '\r\n'), 'latin1');
  cli.writeFiles({ 'a.comp': encode('  memoryBarrier();\n  barrier();') });
  cli.run('opt a.comp --fix');
  expect(cli.readFile('a.comp')).toEqual(encode('  barrier();'));
});

test.each([
  ['a macro', createShader('  FENCE;\n  barrier();', '#define FENCE memoryBarrier()')],
  [
    'conditional code',
    createShader('#ifdef EXTRA\n  data[index + 1u] = 0u;\n#endif\n  memoryBarrier();\n  barrier();'),
  ],
])('--fix leaves %s alone, and says so', (_name, source) => {
  cli.writeFiles({ 'a.comp': source });
  expect(cli.run('opt a.comp --fix').stderr).toContain('more can go in SPIR-V output');
  expect(cli.readText('a.comp')).toBe(source);
  expect(cli.run('opt a.comp --check').status).toBe(1);
});

test('--check and --fix work on WGSL, and -o writes edited GLSL', () => {
  cli.writeFiles({
    'a.wgsl': readFixture('cases', 'o01_back_to_back.wgsl'),
    'a.comp': createShader('  barrier();\n  barrier();'),
  });
  expect(['--check', '--fix', '--check'].map((flag) => cli.run(`opt a.wgsl ${flag}`).status)).toEqual([1, 0, 0]);
  cli.run('opt a.comp -o b.comp');
  expect(cli.readText('b.comp')).toBe(createShader('  barrier();'));
});
