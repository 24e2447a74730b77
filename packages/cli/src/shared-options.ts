import type { SpecializationValues } from '@fenceline/ir';
import { Option } from 'commander';
import type { Defines } from './config.ts';
import { type LoadedConfig, resolveConfigPath } from './config-file.ts';
import { FORMAT_NAMES, type FormatName, GLSL_STAGES } from './formats/index.ts';
import { addDefine, addSpecValues, appendValue, createIntegerParser } from './option-parsers.ts';

/** The options that every command has. */
export interface SharedOptions {
  /** The report format: `text`, `json` or one that the command adds. */
  readonly format: string;
  readonly config?: string | false;
  readonly plugin?: readonly string[];
  /** The pipeline, in the commands that take one. */
  readonly passes?: string;
  readonly color?: boolean;
  readonly quiet?: boolean;
  readonly jobs?: number;
  readonly spec?: SpecializationValues;
  readonly distinctBindings?: boolean;
  readonly inputFormat?: FormatName;
  readonly stdinFilename?: string;
  readonly includeDirectory?: readonly string[];
  readonly define?: Defines;
  readonly stage?: string;
  readonly targetEnv?: string;
  readonly debugInfo?: boolean;
}

const TARGET_ENVIRONMENTS = ['vulkan1.0', 'vulkan1.1', 'vulkan1.2', 'vulkan1.3', 'vulkan1.4'];

function groupOptions(heading: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(heading));
}

/** Returns the options of every command. `formats` are the values of `--format`. */
export function createGeneralOptions(formats: readonly string[]): Option[] {
  return groupOptions('General options:', [
    new Option('--format <format>', 'the format of the report').choices(formats).default('text'),
    new Option('--plugin <module>', 'load a plugin by path or package name (repeatable)').argParser(appendValue),
    new Option('--config <file>', 'the configuration file (default: fenceline.config.js)'),
    new Option('--no-config', 'ignore the configuration file'),
    new Option('--color', 'use colours (default: on a terminal)'),
    new Option('--no-color', 'use no colours'),
  ]);
}

/** Returns the options of the commands that read shaders. */
export function createInputOptions(): Option[] {
  return [
    ...groupOptions('Input options:', [
      new Option('--spec <id=value>', 'set a specialisation constant or an override (repeatable)').argParser(
        addSpecValues,
      ),
      new Option('--distinct-bindings', 'assume that buffers on different bindings never alias'),
      new Option('--input-format <format>', 'the format of the inputs (default: by extension)').choices(FORMAT_NAMES),
      new Option('--stdin-filename <path>', 'the file that standard input (-) stands for'),
      new Option('-j, --jobs <count>', 'the number of threads').argParser(createIntegerParser(1)),
      new Option('-q, --quiet', 'print no progress bar and no summary'),
    ]),
    ...groupOptions('GLSL options:', [
      new Option('-I, --include-directory <directory>', 'add to the #include path (repeatable)').argParser(appendValue),
      new Option('-D, --define <name[=value]>', 'define a macro (repeatable)').argParser(addDefine),
      new Option('--stage <stage>', `${Object.keys(GLSL_STAGES).join(', ')} (default: by extension)`),
      new Option('--target-env <environment>', 'the Vulkan version').choices(TARGET_ENVIRONMENTS),
      new Option('-g, --debug-info', 'keep the source text and line numbers in SPIR-V output'),
    ]),
  ];
}

/** Fills in `options` from `config`. Macros, specialisation values and include directories are merged. */
export function applyConfigOptions<Options extends SharedOptions>(options: Options, config: LoadedConfig): Options {
  const { includeDirectories = [], defines, spec, ...defaults } = config.options ?? {};
  return {
    ...defaults,
    ...options,
    includeDirectory: [
      ...(options.includeDirectory ?? []),
      ...includeDirectories.map((directory) => resolveConfigPath(config, directory)),
    ],
    define: { ...defines, ...options.define },
    spec: { ...spec, ...options.spec },
  };
}
