import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { getSampleShader } from '@fenceline/testing';
import { REPOSITORY_ROOT, runProgram } from './support/index.ts';
import { extractCodeSamples } from './support/packaging/code-samples.ts';
import { checkPackagesAreBuilt, writeFiles } from './support/packaging/workspace.ts';

// Inside the repository, the samples resolve `@fenceline/*` to the built packages.
const OUTPUT_DIRECTORY = join(REPOSITORY_ROOT, '.cache', 'code-samples');

const listDirectory = (name) => readdirSync(join(REPOSITORY_ROOT, name)).map((entry) => `${name}/${entry}`);
const pages = ['README.md', 'CONTRIBUTING.md', 'examples/README.md', ...listDirectory('docs')]
  .concat(listDirectory('packages').map((directory) => `${directory}/README.md`))
  .filter((page) => page.endsWith('.md') && existsSync(join(REPOSITORY_ROOT, page)));
const samples = pages.flatMap((page) =>
  extractCodeSamples(readFileSync(join(REPOSITORY_ROOT, page), 'utf8')).map((sample) => ({
    ...sample,
    title: `${page}:${sample.line}`,
    directory: join(OUTPUT_DIRECTORY, page),
  })),
);

/** The files that a sample may read from its working directory. */
const INPUT_FILES = {
  'shader.spv': getSampleShader('histogram').spirv,
  'shader.comp': getSampleShader('histogram').source,
  'shader.wgsl': readFileSync(join(REPOSITORY_ROOT, 'packages/cli/demo/reduce.wgsl')),
};

let compilation;

beforeAll(() => {
  checkPackagesAreBuilt();
  rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
  for (const { directory, fileName, code } of samples) writeFiles(directory, { ...INPUT_FILES, [fileName]: code });
  // The samples get the settings of a scaffolded pass. Each is compiled to a JavaScript file beside it.
  const { compilerOptions } = JSON.parse(
    readFileSync(join(REPOSITORY_ROOT, 'packages/create-pass/template/tsconfig.json'), 'utf8'),
  );
  const overrides = {
    lib: ['es2023', 'dom'],
    rootDir: '.',
    outDir: undefined,
    declaration: false,
    sourceMap: false,
    inlineSources: false,
  };
  const files = samples.map(({ directory, fileName }) => relative(OUTPUT_DIRECTORY, join(directory, fileName)));
  writeFiles(OUTPUT_DIRECTORY, {
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({
      compilerOptions: { ...compilerOptions, ...overrides },
      files: files.filter((file) => file.endsWith('.ts')),
    }),
  });
  const args = [join(REPOSITORY_ROOT, 'node_modules/.bin/tsc'), '--pretty', 'false'];
  compilation = spawnSync(process.execPath, args, { cwd: OUTPUT_DIRECTORY, encoding: 'utf8' });
}, 300_000);

test('the samples have no type errors', () => {
  expect(samples.length).toBeGreaterThan(listDirectory('packages').length);
  expect({ status: compilation.status, output: compilation.stdout + compilation.stderr }).toEqual({
    status: 0,
    output: '',
  });
});

test.each(samples.filter(({ isRunnable }) => isRunnable))('$title runs', ({ directory, fileName, expectedOutput }) => {
  const output = runProgram(process.execPath, [fileName.replace(/\.ts$/, '.js')], { cwd: directory, timeout: 60_000 });
  if (expectedOutput !== undefined) expect(output.trimEnd()).toBe(expectedOutput.trimEnd());
});

test('samples are extracted with their names, markers and outputs', () => {
  const markdown =
    '```sh\nls\n```\n\n```ts\n// a.ts\n```\n\nOutput:\n\n```text\n1\n```\n\n<!-- compile-only: GPU -->\n\n```js\n2\n```\n';
  expect(extractCodeSamples(markdown)).toEqual([
    { line: 5, fileName: 'a.ts', code: '// a.ts\n', isRunnable: true, expectedOutput: '1\n' },
    { line: 17, fileName: 'line-17.js', code: '2\n', isRunnable: false },
  ]);
});
