import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseModule } from '@fenceline/ir';
import { writeSpirv } from '@fenceline/spirv';
import { createKernel } from '@fenceline/testing';

export const BARRIER = 'barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared';

/** A kernel with two adjacent barriers, which `combine-barriers` merges. */
export const KERNEL_TEXT = createKernel(`${BARRIER}\n${BARRIER}`);

export const KERNEL_BYTES = Buffer.from(writeSpirv(parseModule(KERNEL_TEXT)));

/** Returns the source of a module whose default export is the pass `name` with the statements `body`. */
export function createPassSource(name, body, fields = '') {
  return `export default { name: '${name}', apiVersion: 1, ${fields} run({ module, builder, options, report }) { ${body} } };`;
}

/**
 * Bundles the current source once for the calling test file, and gives each test an empty working directory. Pass
 * `commandPath` to run an existing build instead.
 */
export function useCli(commandPath?) {
  const cacheDirectory = join(__dirname, '..', '..', '..', '.cache');
  let buildDirectory;
  const cli = {
    commandPath,
    directory: '',
    getPath: (name) => join(cli.directory, name),
    readFile: (name) => readFileSync(cli.getPath(name)),
    readText: (name) => cli.readFile(name).toString(),
    listFiles: (name = '.') => readdirSync(cli.getPath(name), { recursive: true }).sort(),
    writeFiles(files) {
      for (const [name, contents] of Object.entries(files)) {
        mkdirSync(dirname(cli.getPath(name)), { recursive: true });
        writeFileSync(cli.getPath(name), contents);
      }
    },
    /** Runs the command. A string is split at spaces. */
    run(args, options = {}) {
      const words = typeof args === 'string' ? args.split(' ') : args;
      const { status, signal, stdout, stderr } = spawnSync(process.execPath, [cli.commandPath, ...words], {
        cwd: cli.directory,
        timeout: 50_000,
        maxBuffer: 2 ** 28,
        ...options,
        env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: undefined, TMPDIR: cli.directory, ...options.env },
      });
      return { status, signal, stdoutBytes: stdout, stdout: String(stdout), stderr: String(stderr) };
    },
    /** Runs the command with `--format json`, and returns the entries of the files. */
    runJson: (args) => JSON.parse(cli.run(`${args} --format json`).stdout).files,
  };
  beforeAll(() => {
    if (commandPath) return;
    // In the repository, so that the bundle finds its dependencies.
    mkdirSync(cacheDirectory, { recursive: true });
    buildDirectory = mkdtempSync(join(cacheDirectory, 'cli-'));
    cpSync(join(__dirname, '..', 'bin'), join(buildDirectory, 'bin'), { recursive: true });
    execFileSync(process.execPath, [join(__dirname, '..', 'scripts', 'bundle.js'), buildDirectory]);
    cli.commandPath = join(buildDirectory, 'bin', 'fenceline.js');
  });
  afterAll(() => buildDirectory && rmSync(buildDirectory, { recursive: true }));
  beforeEach(() => void (cli.directory = mkdtempSync(join(tmpdir(), 'fenceline-test-'))));
  afterEach(() => cli.directory && rmSync(cli.directory, { recursive: true }));
  return cli;
}
