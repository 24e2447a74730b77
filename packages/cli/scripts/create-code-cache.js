// Runs each command on a small shader, and saves the bytecode of the functions that it compiled.
// Usage: node create-code-cache.js PACKAGE_DIRECTORY
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const { loadBundle } = createRequire(import.meta.url)(join(process.argv[2], 'bin', 'load-bundle.js'));
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'fenceline-'));
const sourcePath = join(import.meta.dirname, '..', 'demo', 'reduce.wgsl');
const binaryPath = join(temporaryDirectory, 'reduce.spv');

/** The arguments after the input, for each command that gets a cache. */
const COMMAND_ARGUMENTS = {
  opt: ['-o', `${temporaryDirectory}/output/`],
  check: [],
  info: [],
  print: [],
  lower: ['--target', 'intel-tgl'],
};

let runCount = 0;

async function runCommand(args) {
  // Under a new file name V8 compiles the bundle again, without the functions of the earlier runs.
  const bundle = loadBundle(args, `run-${runCount++}.js`);
  await bundle.runMain([...args, '--no-config']);
  if (process.exitCode === 2) throw new Error(`fenceline ${args.join(' ')} exited with status 2.`);
  return bundle;
}

try {
  await runCommand(['opt', sourcePath, '--passes', 'none', '-o', binaryPath]);
  for (const [commandName, args] of Object.entries(COMMAND_ARGUMENTS)) {
    for (const inputPath of [binaryPath, sourcePath]) {
      const { script, codeCachePath } = await runCommand([commandName, inputPath, ...args]);
      mkdirSync(dirname(codeCachePath), { recursive: true });
      writeFileSync(codeCachePath, script.createCachedData());
    }
  }
  process.exitCode = 0;
} finally {
  rmSync(temporaryDirectory, { recursive: true });
}
