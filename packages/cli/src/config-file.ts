import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { InputError } from '@fenceline/ir';
import type { Config } from './config.ts';

const FILE_NAMES = ['js', 'mjs', 'cjs', 'ts', 'mts'].map((extension) => `fenceline.config.${extension}`);

/** The type of each key. The keys of a command's section depend on the command. */
type Schema = Readonly<Record<string, 'array' | 'object' | 'string' | 'number' | 'boolean' | 'any'>>;

const CONFIG_SCHEMA: Schema = {
  inputs: 'array',
  plugins: 'array',
  passes: 'any',
  options: 'object',
  variants: 'object',
  opt: 'object',
  check: 'object',
  lower: 'object',
  run: 'object',
};
const OPTIONS_SCHEMA: Schema = {
  includeDirectories: 'array',
  defines: 'object',
  spec: 'object',
  stage: 'string',
  targetEnv: 'string',
  distinctBindings: 'boolean',
  jobs: 'number',
};
const VARIANT_SCHEMA: Schema = {
  name: 'string',
  defines: 'object',
  spec: 'object',
  set: 'object',
  workgroups: 'array',
};

/** A configuration with the path of its file. Without a file it is empty. */
export interface LoadedConfig extends Config {
  readonly path?: string;
}

function getTypeName(value: unknown): string {
  return Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
}

function checkObject(value: unknown, schema: Schema, name: string): void {
  if (getTypeName(value) !== 'object') throw new InputError(`${name} must be an object, not ${getTypeName(value)}`);
  for (const [key, field] of Object.entries(value as object)) {
    if (!Object.hasOwn(schema, key)) {
      throw new InputError(`${name} has the unknown key "${key}": expected one of ${Object.keys(schema).join(', ')}`);
    }
    if (field !== undefined && schema[key] !== 'any' && getTypeName(field) !== schema[key]) {
      throw new InputError(`"${key}" in ${name} must have the type ${schema[key]}, not ${getTypeName(field)}`);
    }
  }
}

function checkConfig(config: Config, path: string): void {
  checkObject(config, CONFIG_SCHEMA, `the default export of ${path}`);
  checkObject(config.options ?? {}, OPTIONS_SCHEMA, `"options" of ${path}`);
  for (const [glob, variants] of Object.entries(config.variants ?? {})) {
    const name = `variant of "${glob}" in ${path}`;
    if (!Array.isArray(variants) || variants.length === 0) throw new InputError(`expected an array with a ${name}`);
    const names = new Set<string>();
    for (const variant of variants) {
      checkObject(variant, VARIANT_SCHEMA, `a ${name}`);
      if (!/^[\w-]+$/.test(variant.name ?? '') || names.has(variant.name)) {
        throw new InputError(`each ${name} needs a unique name of letters, digits, _ and -, not "${variant.name}"`);
      }
      names.add(variant.name);
    }
  }
}

/** Returns a path that `config` holds as one relative to the working directory. */
export function resolveConfigPath(config: LoadedConfig, path: string): string {
  return isAbsolute(path) ? path : join(dirname(config.path ?? '.'), path);
}

/** Loads the file that `--config` names, or else the one in the working directory. `false` loads none. */
export async function loadConfig(option: string | false | undefined): Promise<LoadedConfig> {
  const path = option ?? FILE_NAMES.find((name) => existsSync(name));
  if (!path) return {};
  if (!existsSync(path)) throw new InputError(`the configuration file ${path} does not exist`);
  const { importDefault } = await import('./user-modules.ts');
  const config = (await importDefault(path, '.', 'configuration file')) as Config;
  checkConfig(config, path);
  return { ...config, path };
}
