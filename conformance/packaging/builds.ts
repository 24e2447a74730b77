// A part of `packaging.test.ts`, whose release it shares.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { REPOSITORY_ROOT, runProgram, validateSpirv } from '../support/index.ts';
import { installBundlers, installCmake } from '../support/install.ts';
import { writeFiles } from '../support/packaging/workspace.ts';

const EXAMPLE_DIRECTORY = join(REPOSITORY_ROOT, 'examples', 'cmake');
const readShader = (name) => readFileSync(join(EXAMPLE_DIRECTORY, 'shaders', name), 'utf8');

const FIXED_WGSL = readShader('reverse.wgsl');
const SURPLUS_WGSL = FIXED_WGSL.replace('  workgroupBarrier();\n', '$&$&');
/** Lines 6 and 7 race. */
const RACING_WGSL = FIXED_WGSL.replace('  workgroupBarrier();\n', '');

function runCommand(cwd, command, args, env = process.env) {
  const { status, stdout, stderr } = spawnSync(command, args, {
    cwd,
    env: { ...env, NO_COLOR: '1' },
    encoding: 'utf8',
    timeout: 120_000,
  });
  return { status, output: stdout + stderr };
}

/** Declares the tests of users' builds. `getProject` returns a directory in which the packed packages are installed. */
export function describeBuilds(getProject) {
  const runBundle = (directory) => runProgram(process.execPath, ['dist/main.js'], { cwd: directory });

  test.each(['./reverse.wgsl', './reverse.wgsl?raw'])(
    'a Vite project that imports %s fails on a race until it is fixed',
    (specifier) => {
      const vite = join(installBundlers(), 'vite');
      const directory = writeFiles(join(getProject(), 'vite project'), {
        'vite.config.js': `import { fenceline } from '@fenceline/unplugin';
        export default { plugins: [fenceline.vite()], build: { modulePreload: false, rollupOptions: { output: { entryFileNames: 'main.js' } } } };`,
        'index.html': '<script type="module" src="/main.js"></script>',
        'main.js': `import code from '${specifier}'; console.log(JSON.stringify(code));`,
        'reverse.wgsl': RACING_WGSL,
      });
      const build = () => runCommand(directory, process.execPath, [join(vite, 'bin/vite.js'), 'build']);
      const fixWhileServing = () => {
        const script = join(REPOSITORY_ROOT, 'conformance/support/packaging/read-vite-overlay.js');
        const urlPath = specifier.slice(1).replace(/(?:\?(raw))?$/, (_match, raw) => (raw ? '?import&raw' : '?import'));
        const args = [
          '--experimental-websocket',
          script,
          join(vite, 'dist/node/index.js'),
          urlPath,
          'reverse.wgsl',
          SURPLUS_WGSL,
        ];
        return JSON.parse(runProgram(process.execPath, args, { cwd: directory, timeout: 120_000 }));
      };

      expect(build()).toEqual({ status: 1, output: expect.stringMatching(/reverse\.wgsl:[67]:\d+: race: /) });
      const { overlay, update, body } = fixWhileServing();
      expect(overlay).toMatchObject({
        type: 'error',
        err: {
          message: expect.stringContaining('race: '),
          frame: expect.stringContaining('6 |   tile[index] = values[id.x];'),
          loc: { file: join(directory, 'reverse.wgsl'), line: 6 },
        },
      });

      expect(update).toMatchObject({ type: 'full-reload' });
      expect(body).toContain(JSON.stringify(FIXED_WGSL));
      expect(build()).toMatchObject({ status: 0 });
      expect(JSON.parse(runBundle(directory))).toBe(FIXED_WGSL);
    },
  );

  test('a webpack project fails on a race until it is fixed', () => {
    const directory = writeFiles(join(getProject(), 'webpack'), {
      'build.cjs': `const { fenceline } = require('@fenceline/unplugin');
        require(process.argv[2])({ mode: 'none', entry: './main.js', plugins: [fenceline.webpack()] }, (error, stats) => {
          console.log(error ?? stats.toString('errors-warnings'));
          process.exitCode = error || stats.hasErrors() ? 1 : 0;
        });`,
      'main.js': "import code from './reverse.wgsl'; console.log(JSON.stringify(code));",
      'reverse.wgsl': RACING_WGSL,
    });
    const build = () => runCommand(directory, process.execPath, ['build.cjs', join(installBundlers(), 'webpack')]);
    expect(build()).toEqual({ status: 1, output: expect.stringMatching(/reverse\.wgsl:[67]:\d+: race: /) });
    writeFiles(directory, { 'reverse.wgsl': SURPLUS_WGSL });
    expect(build()).toMatchObject({ status: 0 });
    expect(JSON.parse(runBundle(directory))).toBe(FIXED_WGSL);
  });

  test('the CMake example rebuilds with Ninja when an include changes, and fails on a race until it is fixed', () => {
    const directory = join(getProject(), 'cmake project');
    cpSync(EXAMPLE_DIRECTORY, directory, { recursive: true });
    symlinkSync(join(getProject(), 'node_modules'), join(directory, 'node_modules'));
    const env = { ...process.env, PATH: installCmake() + delimiter + process.env.PATH };
    const build = () => runCommand(directory, 'cmake', ['--build', 'build'], env);
    expect(runCommand(directory, 'cmake', ['-G', 'Ninja', '-B', 'build'], env)).toMatchObject({ status: 0 });
    expect(build()).toMatchObject({ status: 0 });
    const readOutputs = () =>
      ['reduce.comp', 'reverse.wgsl'].map((name) => readFileSync(join(directory, 'build/shaders', `${name}.spv`)));
    const outputs = readOutputs();
    expect(outputs.map(validateSpirv)).toEqual([undefined, undefined]);
    expect(build().output).toContain('no work to do');

    writeFiles(directory, { 'shaders/sum.glsl': readShader('sum.glsl').replace('    barrier();\n', '') });
    // A failure must not count as up to date.
    for (const result of [build(), build()])
      expect(result).toEqual({ status: 1, output: expect.stringMatching(/shaders\/sum\.glsl:[57]:.* race: /) });
    expect(readOutputs()).toEqual(outputs);

    writeFiles(directory, { 'shaders/sum.glsl': readShader('sum.glsl') });
    const { status, output } = build();
    expect([status, output.match(/compiling \S+/g)]).toEqual([0, ['compiling shaders/reduce.comp']]);
  });
}
