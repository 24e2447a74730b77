import type { AnyPass, PipelineStep, Plugin, SpecializationValues } from '@fenceline/ir';

/** Preprocessor macros by name. `true` defines a macro as 1, and `false` leaves it undefined. */
export type Defines = Readonly<Record<string, string | number | boolean>>;

/** One configuration of a source file. */
export interface Variant {
  /** The name in reports and in output file names: letters, digits, `_` and `-`. */
  readonly name: string;
  /** The macros for GLSL input. */
  readonly defines?: Defines;
  /** The values of specialisation constants or overrides, by id or by name. */
  readonly spec?: SpecializationValues;
  /** For `check` and `run`, the values of push constants and buffer members by name. */
  readonly set?: Readonly<Record<string, number | boolean>>;
  /** For `check` and `run`, the number of workgroups. */
  readonly workgroups?: readonly [number, number, number];
}

/** Defaults for the options that all commands share. */
export interface ConfigOptions {
  /** `-I`: the directories that `#include` searches. */
  readonly includeDirectories?: readonly string[];
  /** `-D`: the macros for GLSL input. */
  readonly defines?: Defines;
  /** `--spec`: the values of specialisation constants or overrides, by id or by name. */
  readonly spec?: SpecializationValues;
  /** `--stage`: the stage of GLSL input, such as `comp`. */
  readonly stage?: string;
  /** `--target-env`: the environment for which GLSL is compiled, such as `vulkan1.3`. */
  readonly targetEnv?: string;
  /** `--distinct-bindings`: buffers on different bindings never alias. */
  readonly distinctBindings?: boolean;
  /** `--jobs`: the number of threads. */
  readonly jobs?: number;
}

/** Defaults for the options of one command, by the option's name in camelCase: `failOn` for `--fail-on`. */
export type CommandDefaults = Readonly<Record<string, unknown>>;

/** The default export of `fenceline.config.js`. Paths and globs are relative to that file. */
export interface Config {
  /** The files, directories and globs for a command line that names none. */
  readonly inputs?: readonly string[];
  /** Plugins and single passes, each as an object or as the specifier of a module. */
  readonly plugins?: readonly (string | Plugin | AnyPass)[];
  /** The pipeline of `opt`, unless `--passes` gives one. */
  readonly passes?: PipelineStep;
  /** Defaults for the options that all commands share. */
  readonly options?: ConfigOptions;
  /** For each glob, the variants of the files that it matches. The first matching glob applies. */
  readonly variants?: Readonly<Record<string, readonly Variant[]>>;
  /** Defaults for the options of `opt`. */
  readonly opt?: CommandDefaults;
  /** Defaults for the options of `check`. */
  readonly check?: CommandDefaults;
  /** Defaults for the options of `lower`. */
  readonly lower?: CommandDefaults;
  /** Defaults for the options of `run`. */
  readonly run?: CommandDefaults;
}

/** Returns `config`, so that an editor can check and complete it. */
export function defineConfig(config: Config): Config {
  return config;
}
