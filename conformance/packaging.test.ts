import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { getSampleShader, listSampleShaders } from '@fenceline/testing';
import { buildSync } from 'esbuild';
import {
  CORPUS_DIRECTORY,
  disassembleSpirv,
  listCorpus,
  REPOSITORY_ROOT,
  runProgram,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';
import { extractCodeSamples } from './support/packaging/code-samples.ts';
import { describeBuilds } from './packaging/builds.ts';
import { LocalRegistry } from './support/packaging/local-registry.ts';
import {
  copyWorkspace,
  getPackageDirectory,
  listPublishedPackages,
  writeFiles,
} from './support/packaging/workspace.ts';

const TIMEOUT = 600_000;
const EMPTY_PROJECT = { 'package.json': '{ "private": true, "type": "module" }' };
const NODE_ONLY_PACKAGES = ['@fenceline/cli', '@fenceline/create-pass', '@fenceline/testing', '@fenceline/unplugin'];
const packageNames = listPublishedPackages().map(({ name }) => name);

jest.setTimeout(TIMEOUT);

// All tests share one release. The directories are outside the repository, so nothing resolves to its packages.
let root, registry, workspace, fullProject;

function runNpm(cwd, ...args) {
  const env = args[0] === 'publish' ? registry.getPublishEnvironment() : registry.getInstallEnvironment();
  return runProgram('npm', args, { cwd, env, timeout: TIMEOUT });
}

function runNode(cwd, ...args) {
  return runProgram(process.execPath, args, { cwd, timeout: TIMEOUT });
}

function runCli(cwd, ...args) {
  const command = join(fullProject, 'node_modules/.bin/fenceline');
  return JSON.parse(runNode(cwd, command, ...args, '--format', 'json')).files;
}

function runChangesets(...args) {
  const options = { cwd: workspace, env: registry.getPublishEnvironment(), timeout: TIMEOUT };
  runProgram(process.execPath, [join(REPOSITORY_ROOT, 'node_modules/.bin/changeset'), ...args], options);
}

function expectPassingTests(cwd) {
  expect(runNpm(cwd, 'test')).toMatch(/pass [1-9]\d*\n. fail 0\n/);
}

beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), 'fenceline-'));
  workspace = join(root, 'workspace');
  copyWorkspace(workspace);
  registry = await LocalRegistry.start(join(root, 'registry'));
  runChangesets('version');
  runChangesets('publish', '--no-git-tag');
  fullProject = writeFiles(join(root, 'full'), EMPTY_PROJECT);
  runNpm(fullProject, 'install', ...packageNames);
});

afterAll(async () => {
  await registry?.stop();
  rmSync(root, { recursive: true, force: true });
});

describe('every package', () => {
  test('passes publint and Are The Types Wrong', () => {
    const tarballs = packageNames.flatMap((name) => registry.listTarballs(name));
    const problems = JSON.parse(
      runNode(REPOSITORY_ROOT, 'conformance/support/packaging/lint-tarballs.js', ...tarballs),
    );
    expect(problems).toEqual(Object.fromEntries(packageNames.map((name) => [name, []])));
  });

  test.each(packageNames)('%s has a README, the licence and source maps, and declares its imports', (name) => {
    const readFile = (path) => readFileSync(join(fullProject, 'node_modules', name, path), 'utf8');
    const manifest = JSON.parse(readFile('package.json'));
    expect(manifest).toMatchObject({ license: 'MIT', sideEffects: false, description: expect.any(String) });
    expect(readFile('README.md')).toContain('```ts');
    expect(readFile('LICENSE')).toBe(readFileSync(join(REPOSITORY_ROOT, 'LICENSE'), 'utf8'));
    for (const path of ['dist/index.js.map', 'dist/index.cjs.map']) {
      const { sources, sourcesContent } = JSON.parse(readFile(path));
      expect(sources.filter((source, index) => !source.endsWith('.ts') || !sourcesContent[index])).toEqual([]);
    }
    // Hoisting hides an undeclared dependency in a project that has every package.
    const imports = (readFile('dist/index.js') + readFile('dist/index.d.ts')).matchAll(
      /^(?:import|export) .*from '((?:@[^/]+\/)?[^/']+)/gm,
    );
    const declared = { ...manifest.dependencies, ...manifest.peerDependencies };
    const undeclared = [...imports].map((match) => match[1]).filter((id) => !isBuiltin(id) && !(id in declared));
    expect(undeclared).toEqual([]);
    if (name.startsWith('@fenceline/pass-')) expect(manifest.peerDependencies).toEqual({ '@fenceline/ir': '0.x' });
  });

  test('has the same exports in ESM and CommonJS', () => {
    const listExports = (inputType, load) => {
      const entries = packageNames.map((name) => `'${name}': Object.keys(${load}('${name}')).sort()`);
      const script = `console.log(JSON.stringify({ ${entries.join()} }))`;
      return JSON.parse(
        runNode(fullProject, '--no-experimental-require-module', '--input-type', inputType, '--eval', script),
      );
    };
    const moduleExports = listExports('module', 'await import');
    expect(packageNames.filter((name) => moduleExports[name].length === 0)).toEqual([]);
    expect(listExports('commonjs', 'require')).toEqual(moduleExports);
  });
});

describe('a browser bundle', () => {
  const bundle = (contents) =>
    buildSync({
      stdin: { contents, resolveDir: fullProject },
      bundle: true,
      platform: 'browser',
      globalName: 'bundle',
      minify: true,
      write: false,
    }).outputFiles[0].text;

  test('of every library optimises a shader without the globals of Node', () => {
    const libraries = packageNames.filter((name) => !NODE_ONLY_PACKAGES.includes(name));
    const code = bundle(`
      ${libraries.map((name, index) => `export * as library${index} from '${name}';`).join('\n')}
      import { runPasses } from '@fenceline/ir';
      import { barriersPipeline } from '@fenceline/presets';
      import { readSpirv, writeSpirv } from '@fenceline/spirv';
      import { readWgsl } from '@fenceline/wgsl';
      const module = readSpirv(writeSpirv(readWgsl('@compute @workgroup_size(64) fn main() { workgroupBarrier(); }')));
      export const { madeProgress } = runPasses(module, barriersPipeline);`);
    expect(runInNewContext(`${code}; bundle.madeProgress`, { TextDecoder, TextEncoder })).toBe(true);
  });

  test('drops the packages whose exports are unused', () => {
    const direct = bundle("export { combineBarriers } from '@fenceline/pass-combine-barriers';");
    const withUnused = bundle(`
      import { readWgsl } from '@fenceline/wgsl';
      import { standardPlugin } from '@fenceline/presets';
      export { combineBarriers } from '@fenceline/pass-combine-barriers';`);
    expect(withUnused.length).toBeLessThan(direct.length * 1.01);
  });
});

test('one pass installs without the others, and runs on a real module', () => {
  const project = writeFiles(join(root, 'one-pass'), {
    ...EMPTY_PROJECT,
    'input.spv': getSampleShader('histogram').spirv,
    'main.js': `
      import { readFileSync, writeFileSync } from 'node:fs';
      import { runPasses } from '@fenceline/ir';
      import { combineBarriers } from '@fenceline/pass-combine-barriers';
      import { readSpirv, writeSpirv } from '@fenceline/spirv';
      const module = readSpirv(readFileSync('input.spv'));
      console.log(runPasses(module, combineBarriers).diagnostics.length);
      writeFileSync('output.spv', writeSpirv(module));`,
  });
  runNpm(project, 'install', '@fenceline/ir', '@fenceline/spirv', '@fenceline/pass-combine-barriers');
  expect(readdirSync(join(project, 'node_modules')).sort()).toEqual(['.package-lock.json', '@fenceline']);
  expect(readdirSync(join(project, 'node_modules/@fenceline')).sort()).toEqual([
    'ir',
    'pass-combine-barriers',
    'spirv',
  ]);
  expect(runNode(project, 'main.js')).toBe('2\n');
  expect(validateSpirv(readFileSync(join(project, 'output.spv')))).toBeUndefined();
});

test('the pass tester works under Jest without a transform', () => {
  const project = writeFiles(join(fullProject, 'jest-project'), {
    'package.json': '{ "jest": { "transform": {} } }',
    'pass.test.js': `
      const { combineBarriers } = require('@fenceline/pass-combine-barriers');
      const { getSampleShader, PassTester } = require('@fenceline/testing');
      const tester = new PassTester(combineBarriers);
      test('passes', () => void tester.expectNoChange(getSampleShader('blur')));
      test.failing('fails', () => void tester.expectNoChange(getSampleShader('histogram')));`,
  });
  const command = join(REPOSITORY_ROOT, 'node_modules/.bin/jest');
  expect(JSON.parse(runNode(project, command, '--json', '--runInBand')).numPassedTests).toBe(2);
});

test('a scaffolded pass is changed as the guide says, published, and run on the corpus in another project', () => {
  runNpm(root, 'create', '--yes', '@fenceline/pass', 'forbid-nan', '--', '--scope', 'fenceline-test');
  const project = join(root, 'forbid-nan');
  runNpm(project, 'install');
  expectPassingTests(project);
  const samples = extractCodeSamples(readFileSync(join(REPOSITORY_ROOT, 'docs/writing-a-pass.md'), 'utf8'));
  for (const { fileName, code } of samples)
    if (fileName.startsWith('src/index.')) writeFiles(project, { [fileName]: code });
  expectPassingTests(project);
  // `npm test` has just built the package.
  runNpm(project, 'publish', '--ignore-scripts');

  const packageName = '@fenceline-test/fenceline-pass-forbid-nan';
  runNpm(fullProject, 'install', packageName);
  expect(existsSync(join(fullProject, 'node_modules', packageName, 'dist/index.test.js'))).toBe(false);
  const inputs = [
    ...new Set([...sampleSweep(listCorpus(), 20).map(({ path }) => path), join(CORPUS_DIRECTORY, 'sqrt_f32.spv')]),
  ];
  const args = ['--plugin', packageName, '--passes', 'forbid-nan(minimum=1e-6)', '--jobs', '2'];
  runCli(fullProject, 'opt', ...inputs, '-o', 'hardened', ...args);
  const readOutput = (path) => readFileSync(join(fullProject, 'hardened', basename(path)));
  expect(inputs.flatMap((path) => validateSpirv(readOutput(path)) ?? [])).toEqual([]);
  expect(disassembleSpirv(readOutput('sqrt_f32.spv'))).toMatch(/(%\w+) = OpExtInst .* NMax .*\n.* Sqrt \1\n/);
});

describe('in a build', () => describeBuilds(() => fullProject));

describe('the example', () => {
  const names = readdirSync(join(REPOSITORY_ROOT, 'examples')).filter((name) =>
    existsSync(join(REPOSITORY_ROOT, 'examples', name, 'package.json')),
  );
  let examples;

  // The command is installed in another project, so the plugins load a second copy of `ir`.
  beforeAll(() => {
    examples = writeFiles(join(root, 'examples'), { 'package.json': JSON.stringify({ workspaces: names }) });
    cpSync(join(REPOSITORY_ROOT, 'examples'), examples, { recursive: true });
    runNpm(examples, 'install');
  });

  test.each(names)('%s builds and passes its tests', (name) => expectPassingTests(join(examples, name)));

  test('clamp-indices has at most 30 lines, and its output passes spirv-val', () => {
    const source = readFileSync(join(examples, 'clamp-indices/src/index.ts'), 'utf8');
    expect(source.trimEnd().split('\n').length).toBeLessThanOrEqual(30);
    const inputs = Object.fromEntries([
      ...listSampleShaders().map(({ name, spirv }) => [`${name}.spv`, spirv]),
      ...sampleSweep(listCorpus(), 30).map((input) => [input.name, input.readBytes()]),
    ]);
    writeFiles(join(examples, 'inputs'), inputs);
    const args = ['--plugin', 'fenceline-example-clamp-indices', '--passes', 'clamp-indices'];
    runCli(examples, 'opt', 'inputs', '-o', 'clamped', ...args);
    const readOutput = (name) => readFileSync(join(examples, 'clamped', name));
    expect(Object.keys(inputs).flatMap((name) => validateSpirv(readOutput(name)) ?? [])).toEqual([]);
    expect(readOutput('reduce.spv').length).toBeGreaterThan(inputs['reduce.spv'].length);
  });

  test('bank-conflicts reports a source line in the default pipeline', () => {
    const input = `${getSampleShader('transpose').path}.spv`;
    const [file] = runCli(examples, 'opt', input, '--dry-run', '--plugin', 'fenceline-example-bank-conflicts');
    expect(file.diagnostics).toMatchObject([{ severity: 'warning', location: { file: 'transpose.comp', line: 17 } }]);
  });

  test('backend-amd is found by lower --target', () => {
    const input = `${getSampleShader('transpose').path}.spv`;
    const [file] = runCli(
      examples,
      'lower',
      input,
      '--plugin',
      'fenceline-example-backend-amd',
      '--target',
      'amd-gfx10',
    );
    expect(file.instructions).toEqual(['s_waitcnt lgkmcnt(0)', 's_barrier']);
  });
});

test('a changeset for one pass releases that pass and its dependants alone', () => {
  const passName = '@fenceline/pass-dead-write-vars';
  const manifests = listPublishedPackages(workspace);
  const dependants = manifests.filter(({ dependencies = {} }) => passName in dependencies).map(({ name }) => name);
  writeFiles(workspace, { '.changeset/one-pass.md': `---\n'${passName}': minor\n---\n\nAdd an option.\n` });
  runChangesets('version');
  const unchanged = listPublishedPackages(workspace).filter(
    ({ version }, index) => version === manifests[index].version,
  );
  // `publish` would start npm once for each of these, only to find that the registry has that version.
  for (const { name } of unchanged) rmSync(getPackageDirectory(name, workspace), { recursive: true });
  runChangesets('publish', '--no-git-tag');
  const released = packageNames.filter((name) => registry.listTarballs(name).length === 2);
  expect(dependants).toContain('@fenceline/presets');
  expect(released.sort()).toEqual([passName, ...dependants].sort());
});
