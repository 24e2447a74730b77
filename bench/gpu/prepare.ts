import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  CLI_PATH,
  REPOSITORY_ROOT,
  installDependencies,
  listBenchmarkKernels,
  optimizeWithSpirvTools,
  runProgram,
} from '../../conformance/support/index.ts';
import { getVariantDirectory } from './variants.ts';

/** Writes every variant of every kernel in `fixtures/benchmarks` under `directory`. */
export function compileVariants(directory: string): void {
  if (!existsSync(CLI_PATH)) throw new Error(`${CLI_PATH} does not exist.`);
  installDependencies();
  const sourceDirectory = getVariantDirectory(directory, 'source');
  const peerDirectory = getVariantDirectory(directory, 'spirv-opt');
  mkdirSync(sourceDirectory, { recursive: true });
  mkdirSync(peerDirectory, { recursive: true });
  for (const kernel of listBenchmarkKernels()) {
    const fileName = `${basename(kernel.name, '.comp')}.spv`;
    const bytes = kernel.readBytes();
    writeFileSync(join(sourceDirectory, fileName), bytes);
    writeFileSync(join(peerDirectory, fileName), optimizeWithSpirvTools(bytes, ['-O']));
  }
  runProgram(process.execPath, [CLI_PATH, 'opt', sourceDirectory, '-o', getVariantDirectory(directory, 'fenceline')]);
}

/** Copies the compiled benchmark and koffi, so that `node DIRECTORY/bench/gpu/run.js` needs nothing else. */
export function copyRuntime(directory: string): void {
  const copyDirectory = (sourceRoot: string, path: string): void =>
    cpSync(join(sourceRoot, path), join(directory, path), { recursive: true, dereference: true });
  for (const path of ['bench', 'conformance/support']) copyDirectory(join(REPOSITORY_ROOT, '.build'), path);
  for (const path of ['node_modules/koffi', 'node_modules/@koromix']) copyDirectory(REPOSITORY_ROOT, path);
  if (!existsSync(join(directory, 'package.json')))
    writeFileSync(join(directory, 'package.json'), '{ "type": "module" }\n');
}
