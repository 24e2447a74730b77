import koffi from 'koffi';
import { type Pointer, copyNativeBytes, createLazy, getWords } from './native.ts';
import { getLibraryPath } from './paths.ts';

/** A target environment, as `--target-env` spells it. */
export type TargetEnvironment = `vulkan1.${0 | 1 | 2 | 3 | 4}` | `spv1.${0 | 1 | 2 | 3 | 4 | 5 | 6}`;

const SPV_SUCCESS = 0;
const PRESERVE_NUMERIC_IDS = 1 << 1;
const NO_HEADER = 1 << 5;
const FRIENDLY_NAMES = 1 << 6;
const VULKAN_ENVIRONMENT_BY_MINOR_VERSION: TargetEnvironment[] = [
  'vulkan1.0',
  'vulkan1.1',
  'vulkan1.1',
  'vulkan1.1',
  'vulkan1.2',
  'vulkan1.2',
  'vulkan1.3',
];

// The types are anonymous because koffi's names are global to the process, and jest loads this file once per test file.
const Span = koffi.struct({ data: 'void *', length: 'size_t' });
const Diagnostic = koffi.struct({ line: 'size_t', column: 'size_t', index: 'size_t', message: 'const char *' });

const getLibrary = createLazy(() => {
  const core = koffi.load(getLibraryPath('libSPIRV-Tools-shared.so'));
  const optimizer = koffi.load(getLibraryPath('libSPIRV-Tools-opt.so'));
  return {
    getVersion: core.func('const char *spvSoftwareVersionString()'),
    parseEnvironment: core.func('bool spvParseTargetEnv(const char *, _Out_ int *)'),
    createContext: core.func('void *spvContextCreate(int)'),
    destroyContext: core.func('void spvContextDestroy(void *)'),
    assemble: core.func(
      'int spvTextToBinaryWithOptions(void *, const char *, size_t, uint32_t, _Out_ void **, _Out_ void **)',
    ),
    disassemble: core.func('int spvBinaryToText(void *, void *, size_t, uint32_t, _Out_ void **, _Out_ void **)'),
    validate: core.func('spvValidateWithOptions', 'int', [
      'void *',
      'void *',
      koffi.pointer(Span),
      koffi.out('void **'),
    ]),
    createValidatorOptions: core.func('void *spvValidatorOptionsCreate()'),
    destroyValidatorOptions: core.func('void spvValidatorOptionsDestroy(void *)'),
    setScalarLayout: core.func('void spvValidatorOptionsSetScalarBlockLayout(void *, bool)'),
    destroyBinary: core.func('void spvBinaryDestroy(void *)'),
    destroyText: core.func('void spvTextDestroy(void *)'),
    destroyDiagnostic: core.func('void spvDiagnosticDestroy(void *)'),
    createOptimizerOptions: core.func('void *spvOptimizerOptionsCreate()'),
    destroyOptimizerOptions: core.func('void spvOptimizerOptionsDestroy(void *)'),
    setRunValidator: core.func('void spvOptimizerOptionsSetRunValidator(void *, bool)'),
    createOptimizer: optimizer.func('void *spvOptimizerCreate(int)'),
    destroyOptimizer: optimizer.func('void spvOptimizerDestroy(void *)'),
    registerPass: optimizer.func('bool spvOptimizerRegisterPassFromFlag(void *, const char *)'),
    optimize: optimizer.func('int spvOptimizerRun(void *, void *, size_t, _Out_ void **, void *)'),
  };
});

function parseEnvironment(environment: TargetEnvironment): number {
  const value = [0];
  if (!getLibrary().parseEnvironment(environment, value)) throw new Error(`Unknown target environment ${environment}.`);
  return value[0]!;
}

/** Calls the library with a context, and returns its diagnostic if the call fails. */
function callWithContext(
  environment: TargetEnvironment,
  call: (context: Pointer, diagnostic: Pointer[]) => number,
): { line: number; message: string } | undefined {
  const library = getLibrary();
  const context: Pointer = library.createContext(parseEnvironment(environment));
  const diagnostic: Pointer[] = [null];
  try {
    const status = call(context, diagnostic);
    if (status === SPV_SUCCESS) return undefined;
    return diagnostic[0] ? koffi.decode(diagnostic[0], Diagnostic) : { line: 0, message: `status ${status}` };
  } finally {
    library.destroyDiagnostic(diagnostic[0]);
    library.destroyContext(context);
  }
}

/** Copies and frees an `spv_binary`. */
function takeBinary(binary: Pointer): Uint8Array {
  const { data, length } = koffi.decode(binary, Span);
  const bytes = copyNativeBytes(data, Number(length) * 4);
  getLibrary().destroyBinary(binary);
  return bytes;
}

/** Returns the version of the installed SPIRV-Tools, such as `v2026.2`. */
export function getSpirvToolsVersion(): string {
  return getLibrary().getVersion();
}

/** Returns the oldest Vulkan environment that accepts the SPIR-V version of a module of either byte order. */
export function getVulkanEnvironment(bytes: Uint8Array): TargetEnvironment {
  const minorVersion = bytes[bytes[0] === 0x07 ? 6 : 5] ?? 0;
  return VULKAN_ENVIRONMENT_BY_MINOR_VERSION[minorVersion] ?? 'vulkan1.4';
}

/** Options of `assembleSpirv`. */
export interface AssembleOptions {
  /** Selects the SPIR-V version. The default is `vulkan1.1`, which is SPIR-V 1.3. */
  targetEnv?: TargetEnvironment;
  /** Keeps ids such as `%12` as written. */
  preserveNumericIds?: boolean;
}

/** Assembles SPIR-V text as `spirv-as` does. Throws on a syntax error. */
export function assembleSpirv(text: string, options: AssembleOptions = {}): Uint8Array {
  const binary: Pointer[] = [null];
  const flags = options.preserveNumericIds ? PRESERVE_NUMERIC_IDS : 0;
  const error = callWithContext(options.targetEnv ?? 'vulkan1.1', (context, diagnostic) =>
    getLibrary().assemble(context, text, Buffer.byteLength(text), flags, binary, diagnostic),
  );
  if (error) throw new Error(`spirv-as: line ${Number(error.line) + 1}: ${error.message}`);
  return takeBinary(binary[0]!);
}

/** Options of `disassembleSpirv`. */
export interface DisassembleOptions {
  /** Prints `%uint` and `%main` instead of numeric ids. The default is true. */
  friendlyNames?: boolean;
  /** Prints the version, generator and id bound as comments. The default is false. */
  header?: boolean;
}

/** Disassembles a module as `spirv-dis --no-indent` does. Throws if it cannot be decoded. */
export function disassembleSpirv(bytes: Uint8Array, options: DisassembleOptions = {}): string {
  const library = getLibrary();
  const words = getWords(bytes);
  const text: Pointer[] = [null];
  const flags = (options.friendlyNames === false ? 0 : FRIENDLY_NAMES) | (options.header ? 0 : NO_HEADER);
  const error = callWithContext('spv1.6', (context, diagnostic) =>
    library.disassemble(context, words, words.length, flags, text, diagnostic),
  );
  if (error) throw new Error(`spirv-dis: ${error.message}`);
  const { data, length } = koffi.decode(text[0], Span);
  const disassembly = new TextDecoder().decode(copyNativeBytes(data, Number(length)));
  library.destroyText(text[0]);
  return disassembly;
}

/** Options of `validateSpirv`. */
export interface ValidateOptions {
  /** The default is the oldest Vulkan environment that accepts the module's version. */
  targetEnv?: TargetEnvironment;
  /** Accepts scalar block layout, which is a device feature. The default is true. */
  scalarBlockLayout?: boolean;
}

/** Validates a module as `spirv-val` does. Returns the error message, or `undefined` if the module is valid. */
export function validateSpirv(bytes: Uint8Array, options: ValidateOptions = {}): string | undefined {
  const library = getLibrary();
  const words = getWords(bytes);
  const validatorOptions: Pointer = library.createValidatorOptions();
  library.setScalarLayout(validatorOptions, options.scalarBlockLayout ?? true);
  const error = callWithContext(options.targetEnv ?? getVulkanEnvironment(bytes), (context, diagnostic) =>
    library.validate(context, validatorOptions, { data: words, length: words.length }, diagnostic),
  );
  library.destroyValidatorOptions(validatorOptions);
  return error?.message;
}

/**
 * Runs the SPIRV-Tools optimiser with validation off. `flags` are those of `spirv-opt`, such as `['-O']`; with none,
 * it only reads and writes the module. Throws if a flag is unknown or a pass fails.
 */
export function optimizeWithSpirvTools(bytes: Uint8Array, flags: readonly string[]): Uint8Array {
  const library = getLibrary();
  const words = getWords(bytes);
  // An optimiser discards its passes as it runs them, so each module needs a new one.
  const optimizer: Pointer = library.createOptimizer(parseEnvironment(getVulkanEnvironment(bytes)));
  const options: Pointer = library.createOptimizerOptions();
  try {
    library.setRunValidator(options, false);
    for (const flag of flags) {
      if (!library.registerPass(optimizer, flag)) throw new Error(`spirv-opt: unknown flag ${flag}.`);
    }
    const binary: Pointer[] = [null];
    const status: number = library.optimize(optimizer, words, words.length, binary, options);
    if (status !== SPV_SUCCESS) throw new Error(`spirv-opt ${flags.join(' ')} failed with status ${status}.`);
    return takeBinary(binary[0]!);
  } finally {
    library.destroyOptimizerOptions(options);
    library.destroyOptimizer(optimizer);
  }
}
