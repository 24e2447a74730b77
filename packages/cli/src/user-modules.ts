import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '@fenceline/ir';
import { createJiti } from 'jiti';

/**
 * Imports a plugin or a configuration file, in JavaScript or TypeScript, and returns its default export. `specifier` is
 * a path or a package name, resolved from `directory`. `kind` names it in errors.
 */
export async function importDefault(specifier: string, directory: string, kind: string): Promise<unknown> {
  const jiti = createJiti(join(resolve(directory), 'index.js'), { interopDefault: false });
  const path = resolve(directory, specifier);
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const resolved = isFile ? path : jiti.esmResolve(specifier, { try: true });
  if (!resolved) {
    throw new InputError(
      `cannot find the ${kind} "${specifier}" from ${resolve(directory)}: install it or give its path`,
    );
  }
  let exported: { default?: { __esModule?: boolean; default?: unknown } };
  try {
    exported = await jiti.import(resolved);
  } catch (error) {
    const reason = String((error as Error | undefined)?.message ?? error).replace(/\nRequire stack:[^]*/, '');
    throw new InputError(`cannot load the ${kind} "${specifier}": ${reason.trim()}`);
  }
  // An ES module that was compiled to CommonJS nests its default export.
  return (exported?.default?.__esModule ? exported.default.default : exported?.default) ?? exported;
}
