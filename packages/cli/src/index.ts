/**
 * The configuration API of the `fenceline` command.
 * @module @fenceline/cli
 */
export * from './config.ts';
