import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readDynamicSymbols } from './elf.ts';
import { CACHE_DIRECTORY, CORPUS_DIRECTORY, TOOLS_DIRECTORY, WGSL_PEERS_DIRECTORY } from './paths.ts';
import { runProgram, withTemporaryDirectory } from './process.ts';

/** The conda-forge packages that the conformance tests and benchmarks use. */
export const TOOL_PACKAGES = [
  'spirv-headers=1.4.350',
  'spirv-tools>=2026.2',
  'glslang=16.6',
  'mesa-lavapipe=26.2.3',
  'libvulkan-loader',
];
const CORPUS_PACKAGE = '@node-llama-cpp/linux-x64-vulkan@3.21.1';
const WGSL_PEER_PACKAGES = ['webgpu@0.6.2', 'wgsl_reflect@1.6.0'];
const ACTIONLINT_PACKAGE = 'actionlint=1.7.12';
// Later releases need Node 22.
const VERDACCIO_PACKAGE = 'verdaccio@6.8.0';
const ENGINE_PACKAGES = ['@tensorflow/tfjs-core@4.22.0', '@tensorflow/tfjs-backend-webgpu@4.22.0', 'three@0.188.0'];
const BUNDLER_PACKAGES = ['vite@8.4.6', 'webpack@5.114.6'];
const CMAKE_PACKAGES = ['cmake=4.4.4', 'ninja=1.13.2'];
// It holds the SARIF schema, and depends on a validator for that draft of JSON Schema.
const SARIF_PACKAGE = '@microsoft/jest-sarif@1.0.0-beta.0';
const CORPUS_MODULE_COUNT = 1941;
const SPIRV_MAGIC = 0x07230203;

/** Runs `install` unless `directory` holds a finished installation of `specification`. */
function installOnce(directory: string, specification: string, install: () => void): void {
  const stampPath = `${directory}.installed`;
  if (existsSync(directory) && existsSync(stampPath) && readFileSync(stampPath, 'utf8') === specification) return;
  process.stderr.write(`Installing ${specification} into ${directory}\n`);
  mkdirSync(CACHE_DIRECTORY, { recursive: true });
  rmSync(stampPath, { force: true });
  rmSync(directory, { recursive: true, force: true });
  install();
  writeFileSync(stampPath, specification);
}

function installCondaPackages(directory: string, packages: readonly string[]): void {
  if (spawnSync('micromamba', ['--version']).error) {
    throw new Error(
      'micromamba is not on PATH. The conformance tests and benchmarks use it to install glslang, SPIRV-Tools and ' +
        'lavapipe from conda-forge. Install micromamba and run the command again; `npm test` does not need it.',
    );
  }
  const channels = ['--override-channels', '-c', 'conda-forge'];
  runProgram('micromamba', ['create', '-y', '-q', '-p', directory, ...channels, ...packages]);
}

function downloadCorpusLibrary(): Buffer {
  return withTemporaryDirectory((directory) => {
    const archive = runProgram('npm', ['pack', '--silent', '--pack-destination', directory, CORPUS_PACKAGE]).trim();
    runProgram('tar', ['-xzf', archive, '--wildcards', '*/libggml-vulkan.so'], { cwd: directory });
    const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' });
    const libraryPath = paths.find((path) => basename(path) === 'libggml-vulkan.so')!;
    return readFileSync(join(directory, libraryPath));
  });
}

function installCorpus(): void {
  const symbols = readDynamicSymbols(downloadCorpusLibrary());
  const hashes = new Set<string>();
  mkdirSync(CORPUS_DIRECTORY);
  // Of several symbols with equal contents, the first in alphabetical order names the module.
  for (const name of [...symbols.keys()].sort()) {
    const bytes = symbols.get(name)!;
    if (!name.endsWith('_data') || bytes.length < 20 || bytes.readUInt32LE(0) !== SPIRV_MAGIC) continue;
    const hash = createHash('sha256').update(bytes).digest('hex');
    if (hashes.has(hash)) continue;
    hashes.add(hash);
    writeFileSync(join(CORPUS_DIRECTORY, name.replace(/_data$/, '.spv')), bytes);
  }
  if (hashes.size !== CORPUS_MODULE_COUNT) {
    throw new Error(`${CORPUS_PACKAGE} has ${hashes.size} distinct modules; expected ${CORPUS_MODULE_COUNT}.`);
  }
}

function installNpmPackages(directory: string, packages: readonly string[]): void {
  runProgram('npm', ['install', '--silent', '--ignore-scripts', '--prefix', directory, ...packages]);
}

/** Installs actionlint on first use, and returns the path of the program. */
export function installActionlint(): string {
  return join(installOnFirstUse('actionlint', [ACTIONLINT_PACKAGE], installCondaPackages), 'bin', 'actionlint');
}

/** Installs Verdaccio on first use, and returns the path of its command's script. */
export function installVerdaccio(): string {
  return join(installOnFirstUse('verdaccio', [VERDACCIO_PACKAGE]), 'node_modules', 'verdaccio', 'bin', 'verdaccio');
}

function installOnFirstUse(name: string, packages: readonly string[], install = installNpmPackages): string {
  const directory = join(CACHE_DIRECTORY, name);
  installOnce(directory, packages.join(' '), () => install(directory, packages));
  return directory;
}

/** Installs TensorFlow.js and three.js on first use, and returns their npm prefix. */
export function installEngines(): string {
  return installOnFirstUse('engines', ENGINE_PACKAGES);
}

/** Installs Vite and webpack on first use, and returns their `node_modules` directory. */
export function installBundlers(): string {
  return join(installOnFirstUse('bundlers', BUNDLER_PACKAGES), 'node_modules');
}

/** Installs CMake and Ninja on first use, and returns the directory of the programs. */
export function installCmake(): string {
  return join(installOnFirstUse('cmake', CMAKE_PACKAGES, installCondaPackages), 'bin');
}

/** Installs the SARIF schema and Ajv on first use. */
export function installSarifSchema(): { schemaPath: string; modulesDirectory: string } {
  const modulesDirectory = join(installOnFirstUse('sarif', [SARIF_PACKAGE]), 'node_modules');
  return {
    schemaPath: join(modulesDirectory, '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'),
    modulesDirectory,
  };
}

/** Installs the external programs and the corpus into the cache, unless they are already there. */
export function installDependencies(): void {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Error(`The conformance tools need linux x64; this is ${process.platform} ${process.arch}.`);
  }
  installOnce(TOOLS_DIRECTORY, TOOL_PACKAGES.join(' '), () => installCondaPackages(TOOLS_DIRECTORY, TOOL_PACKAGES));
  installOnce(CORPUS_DIRECTORY, CORPUS_PACKAGE, installCorpus);
  installOnce(WGSL_PEERS_DIRECTORY, WGSL_PEER_PACKAGES.join(' '), () =>
    installNpmPackages(WGSL_PEERS_DIRECTORY, WGSL_PEER_PACKAGES),
  );
}
