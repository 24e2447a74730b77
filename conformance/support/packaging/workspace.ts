import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REPOSITORY_ROOT } from '../paths.ts';
import { runProgram } from '../process.ts';

/** The fields of a `package.json` that the tests read. */
export interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  publishConfig?: object;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

/** Returns the directory of the package `name` in the workspace at `root`. */
export function getPackageDirectory(name: string, root = REPOSITORY_ROOT): string {
  return join(root, name.replace('@fenceline', 'packages'));
}

function readManifest(directory: string): Manifest {
  return JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
}

/** Returns the manifests of the packages that the workspace at `root` publishes. */
export function listPublishedPackages(root = REPOSITORY_ROOT): Manifest[] {
  const directories = readdirSync(join(root, 'packages')).map((name) => join(root, 'packages', name));
  return directories.map(readManifest).filter((manifest) => !manifest.private);
}

/** Writes `files`, whose keys are paths relative to `directory`, and returns `directory`. */
export function writeFiles(directory: string, files: Readonly<Record<string, string | Uint8Array>>): string {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), contents);
  }
  return directory;
}

/** Throws unless every published package has been built. */
export function checkPackagesAreBuilt(): void {
  for (const { name } of listPublishedPackages()) {
    if (existsSync(join(getPackageDirectory(name), 'dist', 'index.js'))) continue;
    throw new Error(`${name} has no dist/index.js: run \`npm run build\` first.`);
  }
}

/** Copies the built packages and the pending changesets into a new git repository at `directory`. */
export function copyWorkspace(directory: string): void {
  checkPackagesAreBuilt();
  const redirected = listPublishedPackages().find(({ publishConfig = {} }) =>
    /registry/.test(Object.keys(publishConfig).join()),
  );
  if (redirected) throw new Error(`publishConfig of ${redirected.name} would override the local registry.`);
  for (const name of ['packages', '.changeset', 'package.json']) {
    const filter = (path: string): boolean => !path.endsWith('node_modules');
    cpSync(join(REPOSITORY_ROOT, name), join(directory, name), { recursive: true, filter });
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgSign=false'];
  runProgram('git', ['init', '--quiet', '--initial-branch', 'main'], { cwd: directory });
  runProgram('git', [...identity, 'commit', '--quiet', '--allow-empty', '--message', 'Start'], { cwd: directory });
}
