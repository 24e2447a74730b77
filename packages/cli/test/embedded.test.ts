import { findShaders } from '../src/embedded/find-shaders.ts';
import { HostFile } from '../src/embedded/host-file.ts';
import { FIXED_WGSL, RACING_WGSL } from './racing-shader.ts';
import { useCli } from './support.ts';

const cli = useCli();
const listPositions = ({ findings }) =>
  findings[0].locations.map(({ file, line, column }) => `${file}:${line}:${column}`).sort();

describe('an interpolation', () => {
  const evaluate = (program) => {
    const [shader] = findShaders(new HostFile('a.ts', program.replace(/<<(.*)>>/, '`@compute fn ${$1}`')));
    return shader.dynamicLocation ? 'dynamic' : shader.source.text.slice('@compute fn '.length);
  };

  test.each([
    ['const a = 4, b = a * 2 + 1; <<b << 1>>', '18'],
    ['function f() { return <<-a / 2>> } const a = 3 as number', '-1.5'],
    ['const a = { b: { c: [7, 8] } } as const; <<a.b.c[1]>>', '8'],
    ['const half = true; <<half ? "f16" : "f32">>', 'f16'],
    ['const a = "\\x61\\u{1F600}\\\n" + 1; const b = wgsl`${a}\\n`; <<b>>', 'a😀1\n'],
    ['const a = 1; { const a = 2; <<a>> }', '2'],
    ['const a = 1; { const a = 2; } <<a>>', '1'],
  ])('%j is constant', (program, expected) => expect(evaluate(program)).toBe(expected));

  test.each([
    'let a = 1; <<a>>',
    'const a = { b: 1 }; <<a.b>>',
    'const a = { b: 1, ...c } as const; <<a.b>>',
    'const a = 1; function f({ b: [a = 2] }) { <<a>> }',
    'const a = 1; function f() { <<a>>; { var a; } }',
    'const a = 1; for (const a of b) <<a>>',
    'const a = 1; try {} catch (a) { <<a>> }',
    'const a = 1; class B { constructor(private a) { <<a>> } }',
    'const a = b, b = a; <<a>>',
    'const a = upper`b`; <<a>>',
    'import { a } from "package"; <<a>>',
    `const a0 = "a"; ${Array.from({ length: 40 }, (_, index) => `const a${index + 1} = a${index} + a${index};`).join('')} <<a40>>`,
  ])('%j is not', (program) => expect(evaluate(program)).toBe('dynamic'));
});

test.each([
  ['a.ts', '', '\n'],
  ['a.jsx', '\ufeff', '\r\n'],
])('check reports positions in %s, and --fix edits its literal', (name, mark, lineBreak) => {
  const embed = (wgsl) =>
    `${mark}const SIZE = 64; // é\nexport const code = /* wgsl */ \`// \\\`tile\\\`\\n\n${wgsl.replaceAll('64', '${SIZE}').replace('63', '${SIZE - 1}')}\`;\n`.replaceAll(
      '\n',
      lineBreak,
    );
  cli.writeFiles({ [name]: embed(RACING_WGSL) });
  const [expected] = JSON.parse(cli.run('check - --format json', { input: `\n\n${RACING_WGSL}` }).stdout).files;
  expect(listPositions(cli.runJson(`check ${name}`)[0])).toEqual(
    listPositions(expected).map((position) => position.replace('<stdin>', name)),
  );
  expect(cli.run(`check ${name} --fix`)).toMatchObject({ status: 0, stdout: expect.stringContaining(`${name}:7:`) });
  expect(cli.readText(name)).toBe(embed(FIXED_WGSL));
});

test('a search finds the files with shaders, and follows relative imports', () => {
  const [declarations, rest] = RACING_WGSL.replace('tile[i] = i;', 'store(i);').split('@compute');
  cli.writeFiles({
    'src/main.ts': `import { common } from './lib/index.js';\nimport header from './lib/header.wgsl?raw';\nrun(header + \`\${common}@compute${rest}\`);`,
    'src/lib/index.ts': "export { helpers as common } from './helpers';",
    'src/lib/helpers.ts': 'export const helpers = `\nfn store(i: u32) { tile[i] = i; }`; // for @compute',
    'src/lib/header.wgsl': declarations,
  });
  const files = cli.runJson('check src/**/*.ts');
  expect(files.map(({ file }) => file)).toEqual(['src/main.ts']);
  expect(listPositions(files[0])).toEqual([
    expect.stringMatching(/^src.lib.helpers.ts:2:/),
    expect.stringMatching(/^src.main.ts:5:/),
  ]);
  expect(cli.runJson('check src')).toHaveLength(2);
  expect(cli.runJson('check src/lib/index.ts src/main.ts missing.ts').map(({ file }) => file)).toEqual([
    'src/main.ts',
    'missing.ts',
  ]);
});

test('a dynamic shader is unknown, and does not hide the others', () => {
  cli.writeFiles({
    'a.js': `const f = (size) => \`${FIXED_WGSL.replace('64', '${size}')}\`;\nconst g = \`${FIXED_WGSL}\`;`,
    'none.js': '',
  });
  const { status, stdout } = cli.run('check a.js');
  expect([status, stdout]).toEqual([
    3,
    expect.stringMatching(/a.js:1:56: this expression is not constant.*wrapDevice/),
  ]);
  expect(cli.runJson('check a.js')[0].shaders.map(({ verdict }) => verdict)).toEqual(['unknown', 'proved']);
  expect(cli.run('check none.js').status).toBe(3);
});

test('a fragment is checked as a part of its includers, and --fix does not edit a shared one', () => {
  const [declarations, rest] = RACING_WGSL.split('@compute');
  const text = `const body = \`@compute${rest}\`;\nconst a = \`${declarations}\${body}\`;`;
  cli.writeFiles({ 'a.js': text });
  expect(cli.runJson('check a.js --fix')).toMatchObject([{ verdict: 'bug', shaders: [{ verdict: 'bug' }], fixes: [] }]);
  expect(cli.readText('a.js')).toBe(text);
});

test('errors have positions in the host file', () => {
  cli.writeFiles({
    'a.ts': '\nconst = 1; // @compute',
    'b.ts': `\nconst a = \`${FIXED_WGSL.replace('63', 'last')}\`;`,
  });
  expect(cli.runJson('check a.ts b.ts')).toMatchObject([
    { error: expect.stringMatching(/^a.ts:2:7: /) },
    { verdict: 'unknown', reason: expect.stringMatching(/^b.ts:7:22: .*'last'/) },
  ]);
});

test('run replays the witness of the second shader of a file', () => {
  cli.writeFiles({ 'two.ts': `export const fixed = \`${FIXED_WGSL}\`;\nexport const racing = \`${RACING_WGSL}\`;\n` });
  const [checked] = cli.runJson('check two.ts --witness-directory witnesses');
  const [replayed] = cli.runJson(`run two.ts --trace --witness ${checked.findings[0].witnessFile}`);
  expect(listPositions(replayed)).toEqual(listPositions(checked));
  expect(replayed.trace.map(({ line }) => line)).toContain(checked.findings[0].locations[0].line);
  expect(cli.runJson('run two.ts')[0].error).toContain('the file has 2 shaders');
});
