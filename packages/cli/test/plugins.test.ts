import { join } from 'node:path';
import { createKernel } from '@fenceline/testing';
import { buildSync } from 'esbuild';
import { createPassSource, KERNEL_BYTES, useCli } from './support.ts';

const cli = useCli();
beforeEach(() => cli.writeFiles({ 'a.spv': KERNEL_BYTES }));

const STRIP_BODY = 'module.forEachBarrier((barrier) => barrier.remove());';

describe('plugins', () => {
  test('a TypeScript plugin with its own copy of ir runs at an insertion point, on workers', () => {
    buildSync({
      entryPoints: [join(__dirname, '..', '..', 'ir', 'src', 'index.ts')],
      outfile: cli.getPath('node_modules/@fenceline/ir/index.js'),
      bundle: true,
      platform: 'node',
    });
    cli.writeFiles({
      'b.spv': KERNEL_BYTES,
      'widen.ts': `import { BUFFER_MODES, type Pass, type Plugin } from '@fenceline/ir';
        const widen: Pass = { name: 'widen', apiVersion: 1, run({ module, builder }) {
          builder.setCursorBefore(module.functions[0]!.entryBlock!.terminator!);
          builder.createBarrier({ memoryScope: 'device', semantics: ['release'], modes: BUFFER_MODES });
        } };
        export default { name: 'mine', apiVersion: 1, insertions: { 'after-barriers': widen } } satisfies Plugin;`,
    });
    expect(cli.run('opt a.spv b.spv -o out --output-format fir --plugin ./widen.ts --jobs 2 --verify -q').stderr).toBe(
      '',
    );
    expect(cli.readText('out/b.fir')).toContain('memory=device semantics=release modes=ssbo|global');
  });

  test.each([
    ['an ES module', { type: 'module', exports: { import: './index.js' } }, createPassSource('strip', STRIP_BODY)],
    ['CommonJS', {}, createPassSource('strip', STRIP_BODY).replace('export default', 'module.exports =')],
    [
      'compiled CommonJS',
      {},
      createPassSource('strip', STRIP_BODY).replace('export default', 'exports.__esModule = true; exports.default ='),
    ],
  ])('a package in %s is resolved from the working directory', (_name, manifest, source) => {
    cli.writeFiles({
      'node_modules/strip/package.json': JSON.stringify(manifest),
      'node_modules/strip/index.js': source,
    });
    expect(cli.runJson('opt a.spv --dry-run --plugin strip --passes strip')[0].after.controlBarriers).toBe(0);
  });

  test('a plugin that no pipeline runs gets a warning', () => {
    cli.writeFiles({ 'p.mjs': createPassSource('strip', STRIP_BODY) });
    expect(cli.run('opt a.spv --dry-run --plugin p.mjs').stderr).toMatch(/warning: .*--passes barriers,strip/);
  });

  test.each([
    [`export default { name: 'p', apiVersion: 2, run() {} }`, /p.mjs: pass p has apiVersion 2.*upgrade Fenceline/],
    [createPassSource('gather-info', ''), /p.mjs: .*"gather-info" is already registered: rename/],
    [
      `export default { name: 'p', apiVersion: 1, insertions: { typo: 'gather-info' } }`,
      /plugin p .*"typo".*after-barriers/,
    ],
    ['export const value = 1;', /p.mjs: the default export must be a pass or a plugin/],
    [`throw new Error('broken');`, /cannot load the plugin "p.mjs": broken/],
  ])('%s gets one message', (source, expected) => {
    cli.writeFiles({ 'p.mjs': source, 'b.spv': KERNEL_BYTES });
    const { status, stderr } = cli.run('opt a.spv b.spv -o out --plugin p.mjs');
    expect([status, stderr.split('\n')]).toEqual([2, [expect.stringMatching(expected), '']]);
  });

  test('an error that a pass reports fails the file, and a warning does not', () => {
    const fields = `options: { severity: { description: '', default: 'warning' } },`;
    cli.writeFiles({ 'p.mjs': createPassSource('lint', `report({ ...options, message: 'found' });`, fields) });
    const runLint = (passes, output) => cli.run(`opt a.spv -q -o ${output} --plugin p.mjs --passes ${passes}`);
    expect(runLint('lint', 'w.spv')).toMatchObject({ status: 0, stderr: 'a.spv: warning: found [lint]\n' });
    expect(runLint('lint(severity=error)', 'e.spv')).toMatchObject({
      status: 2,
      stderr: 'a.spv: error: found [lint]\n',
    });
    expect(cli.listFiles()).toEqual(['a.spv', 'p.mjs', 'w.spv']);
  });

  test('a pass that throws leaves a reproducer with its own input and options', () => {
    const body = `let count = 0; module.forEachBarrier(() => count++); throw new Error(options.text + count);`;
    const fields = `options: { text: { description: '', default: '' } },`;
    cli.writeFiles({ 'p.mjs': createPassSource('fail', body, fields), 'out.spv': 'previous' });
    const { status, stderr } = cli.run('opt a.spv -o out.spv --plugin p.mjs --passes combine-barriers,fail(text=saw)');
    expect(status).toBe(2);
    expect(stderr).toMatch(/^a.spv: error: pass fail failed: saw1\n {2}to reproduce: fenceline .*\n$/);
    expect(cli.readText('out.spv')).toBe('previous');
    const replay = cli.run(/reproduce: fenceline (.*)/.exec(stderr)[1]);
    expect(replay.stderr).toMatch(/error: pass fail failed: saw1\n[^]*p\.mjs:1/);
  });
});

describe('the configuration file', () => {
  test('gives inputs, plugins, passes, options and variants, relative to itself', () => {
    const declarations =
      'Decorate %x SpecId 0\nDecorate %y SpecId 1\n%x: u32 = SpecConstant 1\n%y: u32 = SpecConstant 1';
    cli.writeFiles({
      'project/src/k.fir': createKernel('%sum: u32 = IAdd %x %y', { declarations }),
      'project/src/plain.spv': KERNEL_BYTES,
      'project/fenceline.config.mjs': `import strip from './strip.mjs';
        export default {
          inputs: ['src'], plugins: [strip], passes: [strip], options: { spec: { 0: 10, 1: 20 }, jobs: 2 },
          opt: { output: 'out', outputFormat: 'fir' },
          variants: { 'src/*.fir': [{ name: 'small' }, { name: 'large', spec: { 0: 30 } }] },
        };`,
      'project/strip.mjs': createPassSource('strip', STRIP_BODY),
    });
    const entries = cli.runJson('opt --config project/fenceline.config.mjs --spec 1=21');
    expect(entries.map(({ variant, changed }) => [variant, changed])).toEqual([
      ['small', false],
      ['large', false],
      [undefined, true],
    ]);
    expect(cli.readText('project/out/k.small.fir')).toContain('IAdd u32(10) u32(21)');
    expect(cli.readText('project/out/k.large.fir')).toContain('IAdd u32(30) u32(21)');
  });

  test.each([
    [`{ input: [] }`, /unknown key "input": expected one of inputs/],
    [`{ options: { jobs: '2' } }`, /"jobs" .* must have the type number, not string/],
    [`{ opt: { outputFormat: 'pdf' } }`, /"outputFormat" in "opt" of fenceline.config.mjs is invalid/],
    [`{ variants: { '*': [{ name: '../x' }] } }`, /needs a unique name/],
  ])('%s is refused', (config, expected) => {
    cli.writeFiles({ 'fenceline.config.mjs': `export default ${config};` });
    expect(cli.run('opt a.spv --dry-run')).toMatchObject({ status: 2, stderr: expect.stringMatching(expected) });
  });
});
