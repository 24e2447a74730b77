import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Searches upward, because this file runs both from source and from `.build`. */
function findRepositoryRoot(): string {
  let directory = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(directory, 'package.json'))) {
    if (dirname(directory) === directory) throw new Error(`No ancestor of ${import.meta.url} contains package.json.`);
    directory = dirname(directory);
  }
  return directory;
}

/** The absolute path of the repository. */
export const REPOSITORY_ROOT = findRepositoryRoot();
/** The ignored directory that holds everything that is downloaded or compiled for the conformance tests. */
export const CACHE_DIRECTORY = join(REPOSITORY_ROOT, '.cache', 'conformance');
/** The conda-forge environment. */
export const TOOLS_DIRECTORY = join(CACHE_DIRECTORY, 'tools');
/** The extracted llama.cpp kernels. */
export const CORPUS_DIRECTORY = join(CACHE_DIRECTORY, 'corpus');
/** An npm prefix with Dawn and wgsl_reflect, which are too large for `devDependencies`. */
export const WGSL_PEERS_DIRECTORY = join(CACHE_DIRECTORY, 'wgsl-peers');
/** The driver manifest that selects lavapipe when `VK_ICD_FILENAMES` names it. */
export const LAVAPIPE_MANIFEST = join(TOOLS_DIRECTORY, 'share', 'vulkan', 'icd.d', 'lvp_icd.x86_64.json');
/** The `fenceline` command. It runs the built packages. */
export const CLI_PATH = join(REPOSITORY_ROOT, 'packages', 'cli', 'bin', 'fenceline.js');

/** Returns the path of an installed program. */
export function getToolPath(name: 'glslang' | 'spirv-as' | 'spirv-dis' | 'spirv-opt' | 'spirv-val'): string {
  return join(TOOLS_DIRECTORY, 'bin', name);
}

/** Returns the path of an installed shared library. */
export function getLibraryPath(fileName: string): string {
  return join(TOOLS_DIRECTORY, 'lib', fileName);
}

/** Returns an environment for child processes with the installed programs on `PATH` and lavapipe as the driver. */
export function getToolEnvironment(): NodeJS.ProcessEnv {
  return {
    ...process.env,
    PATH: [join(TOOLS_DIRECTORY, 'bin'), process.env.PATH].join(delimiter),
    VK_ICD_FILENAMES: LAVAPIPE_MANIFEST,
    VK_DRIVER_FILES: LAVAPIPE_MANIFEST,
  };
}
