import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The options of {@link createPassPackage}. */
export interface PassPackageOptions {
  /** The npm scope of the package, with or without its `@`. */
  readonly scope?: string;
}

/** The names of a scaffolded package. */
export interface PassPackage {
  /** The name of the pass in pipelines. */
  readonly passName: string;
  /** The name of the package on npm. */
  readonly packageName: string;
}

const PACKAGE_PREFIX = 'fenceline-pass-';

/** The template file of each generated file. npm gives `package.json` and `.gitignore` a meaning when it packs. */
const TEMPLATE_PATHS = {
  '.gitignore': 'gitignore',
  'package.json': 'manifest.json',
  'README.md': 'README.md',
  'tsconfig.json': 'tsconfig.json',
  'src/index.ts': 'src/index.ts',
  'src/index.test.ts': 'src/index.test.ts',
};

function deriveNames(directory: string, scope: string | undefined): PassPackage {
  const directoryName = basename(resolve(directory));
  const passName = directoryName.startsWith(PACKAGE_PREFIX)
    ? directoryName.slice(PACKAGE_PREFIX.length)
    : directoryName;
  if (!/^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(passName) || passName === 'repeat') {
    throw new RangeError(`"${passName}" is not a valid pass name: use kebab-case, such as clamp-indices`);
  }
  const scopeName = scope?.replace(/^@/, '');
  if (scopeName !== undefined && !/^[a-z\d][a-z\d._-]*$/.test(scopeName)) {
    throw new RangeError(`"${scope}" is not a valid scope: use lowercase letters, digits and hyphens`);
  }
  return { passName, packageName: `${scopeName ? `@${scopeName}/` : ''}${PACKAGE_PREFIX}${passName}` };
}

function checkDirectory(directory: string): void {
  if (!existsSync(directory)) return;
  if (!statSync(directory).isDirectory() || readdirSync(directory).some((name) => name !== '.git')) {
    throw new Error(`"${directory}" exists and is not an empty directory: choose another name`);
  }
}

/** Writes a pass package into `directory`, whose last segment names the pass. It must be absent or empty. */
export function createPassPackage(directory: string, options: PassPackageOptions = {}): PassPackage {
  const names = deriveNames(directory, options.scope);
  checkDirectory(directory);
  for (const [outputPath, templatePath] of Object.entries(TEMPLATE_PATHS)) {
    const template = readFileSync(fileURLToPath(new URL(`../template/${templatePath}`, import.meta.url)), 'utf8');
    const path = join(directory, outputPath);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, template.replaceAll('PACKAGE_NAME', names.packageName).replaceAll('PASS_NAME', names.passName));
  }
  return names;
}
