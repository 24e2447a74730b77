import { InputError, specializeModule, type ShaderModule } from '@fenceline/ir';
import { lowerModule } from './lowering/lower-module.ts';
import { checkModule, type Program } from './semantics/check-module.ts';
import type { OverrideValues } from './semantics/overrides.ts';
import { parseTranslationUnit } from './syntax/parser.ts';
import { SourceFile } from './syntax/source-file.ts';
import { analyzeUniformity, type UniformityDiagnostic } from './uniformity/analyze.ts';

/** The options of every function that takes WGSL text. */
export interface WgslOptions {
  /** The file name in locations and source maps. The default is `input.wgsl`. */
  fileName?: string;
}

/** The options of {@link readWgsl}. */
export interface ReadWgslOptions extends WgslOptions {
  /** Values that replace overrides with constants, by name or by id. */
  overrides?: OverrideValues;
  /** Receives each key of `overrides` that matches no override. Without it, such keys are ignored. */
  onUnusedOverride?: (key: string) => void;
  /**
   * Receives the diagnostics of the uniformity analysis. With it, a module that violates the uniformity rules is still
   * read; without it, the first diagnostic of severity `error` is thrown.
   */
  onDiagnostic?: (diagnostic: UniformityDiagnostic) => void;
}

export function checkSource(source: string, { fileName, overrides }: ReadWgslOptions): Program {
  return checkModule(parseTranslationUnit(new SourceFile(source, fileName)), overrides);
}

function throwIfError({ severity, message, location, chain }: UniformityDiagnostic): void {
  if (severity !== 'error') return;
  const steps = chain.map((step) => `\n  ${step.location.line}:${step.location.column}: ${step.message}`);
  throw new InputError(message + steps.join(''), location);
}

/**
 * Compiles WGSL to the IR, which shows the indices and barriers of the source. Call {@link applyWgslGuarantees} before
 * writing it as SPIR-V. Throws an `InputError` with a location if `source` is invalid.
 */
export function readWgsl(source: string, options: ReadWgslOptions = {}): ShaderModule {
  const program = checkSource(source, options);
  for (const diagnostic of analyzeUniformity(program)) (options.onDiagnostic ?? throwIfError)(diagnostic);
  const module = lowerModule(program);
  for (const key of specializeModule(module, options.overrides ?? {})) options.onUnusedOverride?.(key);
  return module;
}

/** Checks the syntax of `source` and nothing else. Throws an `InputError` at the first error. */
export function checkWgslSyntax(source: string, options: WgslOptions = {}): void {
  parseTranslationUnit(new SourceFile(source, options.fileName));
}

/** Returns the violations of WGSL's uniformity rules in source order. Throws an `InputError` on any other error. */
export function analyzeWgslUniformity(source: string, options: WgslOptions = {}): UniformityDiagnostic[] {
  return analyzeUniformity(checkSource(source, options));
}
