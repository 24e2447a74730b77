import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY_ROOT } from './support/index.ts';
import { writeFiles } from './support/packaging/workspace.ts';

const DIRECTORY = join(REPOSITORY_ROOT, '.cache', 'docs-site');

/** Runs typedoc with the repository's configuration on a workspace of one package. */
function buildSite(source, readme) {
  const copies = ['typedoc.config.js', 'scripts/typedoc-plugin.js'].map((path) => [
    path,
    readFileSync(join(REPOSITORY_ROOT, path)),
  ]);
  rmSync(DIRECTORY, { recursive: true, force: true });
  writeFiles(DIRECTORY, {
    ...Object.fromEntries(copies),
    'package.json': '{ "name": "root", "type": "module" }',
    'tsconfig.json': '{ "compilerOptions": { "lib": ["es5"], "types": [] }, "include": ["packages"] }',
    'CONTRIBUTING.md': '# Contributing\n',
    'docs/guide.md': '# Guide\n',
    'examples/README.md': '# Examples\n',
    'packages/demo/package.json': '{ "name": "@fenceline/demo" }',
    'packages/demo/README.md': readme,
    'packages/demo/src/index.ts': `/** @module @fenceline/demo */\n\n${source}`,
  });
  const args = [join(REPOSITORY_ROOT, 'node_modules/.bin/typedoc'), '--alwaysCreateEntryPointModule'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: DIRECTORY, encoding: 'utf8' });
  return { hasFailed: status !== 0, output: stdout + stderr };
}

test('an undocumented export fails the build', () => {
  expect(buildSite('export const count = 1;', '[Guide](../../docs/guide.md)')).toEqual({
    hasFailed: true,
    output: expect.stringMatching(/count.* does not have any documentation/),
  });
});

test('a dead link in the README of a package fails the build', () => {
  expect(buildSite('/** A count. */\nexport const count = 1;', '[Guide](../../docs/absent.md)')).toEqual({
    hasFailed: true,
    output: expect.stringContaining('absent.md is not a file'),
  });
});
