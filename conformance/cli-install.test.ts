import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { createPassSource, KERNEL_BYTES, useCli } from '../packages/cli/test/support.ts';
import { CLI_PATH, REPOSITORY_ROOT, runProgram } from './support/index.ts';

const TIMEOUT = 600_000;
const NPM_FLAGS = ['--no-audit', '--no-fund', '--prefer-offline'];

const project = useCli(CLI_PATH);

/** Uses all that the bundle does not hold: a typed configuration, a TypeScript plugin and worker threads. */
function expectWorkingCommand(directory) {
  project.writeFiles({
    [`${directory}/shaders/a.spv`]: KERNEL_BYTES,
    [`${directory}/shaders/b.spv`]: KERNEL_BYTES,
    [`${directory}/strip.ts`]: createPassSource('strip', 'module.forEachBarrier((barrier: any) => barrier.remove());'),
    [`${directory}/fenceline.config.js`]: `import { defineConfig } from 'fenceline';
      export default defineConfig({ inputs: ['shaders'], plugins: ['./strip.ts'], passes: 'strip' });`,
  });
  const args = ['opt', '-o', 'out', '--jobs', '2', '--format', 'json'];
  const output = runProgram(project.getPath(`${directory}/node_modules/.bin/fenceline`), args, {
    cwd: project.getPath(directory),
  });
  expect(JSON.parse(output).files.map(({ after }) => after.controlBarriers)).toEqual([0, 0]);
}

function installPackage(directory, specifier) {
  project.writeFiles({ [`${directory}/package.json`]: '{ "private": true, "type": "module" }' });
  runProgram('npm', ['install', ...NPM_FLAGS, specifier], { cwd: project.getPath(directory), timeout: TIMEOUT });
}

// An archive of the sources has no repository to clone.
(existsSync(`${REPOSITORY_ROOT}/.git`) ? test : test.skip)(
  'the committed repository and its tarball each install a working command',
  () => {
    const specifier = `git+${pathToFileURL(REPOSITORY_ROOT).href}`;
    installPackage('from-git', specifier);
    expectWorkingCommand('from-git');

    // npm installs a repository by building and packing it, so packing the result again saves a second build.
    const packageDirectory = project.getPath('from-git/node_modules/fenceline');
    runProgram('npm', ['pkg', 'delete', 'scripts.prepare'], { cwd: packageDirectory });
    const tarball = runProgram('npm', ['pack', '--silent', packageDirectory], { cwd: project.directory }).trim();
    installPackage('from-tarball', project.getPath(tarball));
    expectWorkingCommand('from-tarball');
  },
  TIMEOUT,
);
