// Runs typical commands, then saves the bytecode of every function that they compiled.
// Usage: node create-code-cache.js PACKAGE_DIRECTORY
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEMO_DIRECTORY = join(import.meta.dirname, '..', 'demo');
const { loadBundle } = createRequire(import.meta.url)(join(process.argv[2], 'bin', 'load-bundle.js'));
const { runMain, script, codeCachePath } = loadBundle();
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'fenceline-'));

async function runCommand(...args) {
  await runMain([...args, '--no-config']);
  if (process.exitCode === 2) throw new Error(`fenceline ${args.join(' ')} exited with status 2.`);
}

try {
  const binaryPath = join(temporaryDirectory, 'demo.spv');
  for (const name of readdirSync(DEMO_DIRECTORY)) {
    await runCommand('opt', join(DEMO_DIRECTORY, name), '--passes', 'none', '-o', binaryPath);
    await runCommand('opt', binaryPath, '-o', join(temporaryDirectory, 'optimized.spv'));
    await runCommand('info', binaryPath);
    await runCommand('print', binaryPath, '--format', 'json');
  }
  writeFileSync(codeCachePath, script.createCachedData());
  process.exitCode = 0;
} finally {
  rmSync(temporaryDirectory, { recursive: true });
}
