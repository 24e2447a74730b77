/**
 * Scaffolds a pass package: `npm create @fenceline/pass`.
 * @module @fenceline/create-pass
 */
export { runCreateCommand } from './command.ts';
export { createPassPackage, type PassPackage, type PassPackageOptions } from './scaffold.ts';
