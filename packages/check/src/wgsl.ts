import type { ShaderModule } from '@fenceline/ir';
import { insertWgslBarrier, readWgsl, type UniformityDiagnostic, type WgslOptions } from '@fenceline/wgsl';
import { checkModule, combineResults } from './check.ts';
import { listDispatchOptions } from './dispatch-comments.ts';
import { type BarrierEditor, fixRaces, type FixResult } from './fix.ts';
import { applySuppressions } from './suppressions.ts';
import type { CheckOptions, CheckResult } from './types.ts';
import { addUniformityFindings } from './uniformity.ts';

function loadWgsl(
  source: string,
  { fileName, specialization }: CheckOptions & WgslOptions,
  diagnostics: UniformityDiagnostic[] = [],
): ShaderModule {
  return readWgsl(source, {
    fileName,
    overrides: specialization,
    onDiagnostic: (diagnostic) => diagnostics.push(diagnostic),
  });
}

/**
 * Checks WGSL text, under its `fenceline-ignore` and `fenceline-dispatch` comments. Throws an `InputError` with a location
 * if it has an error other than one of uniformity.
 */
export function checkWgsl(source: string, options: CheckOptions & WgslOptions = {}): CheckResult {
  const results = listDispatchOptions(source, options).map((dispatchOptions) => {
    const diagnostics: UniformityDiagnostic[] = [];
    const module = loadWgsl(source, dispatchOptions, diagnostics);
    return addUniformityFindings(checkModule(module, dispatchOptions), diagnostics);
  });
  return applySuppressions(combineResults(results), () => source);
}

function createEditor(options: CheckOptions & WgslOptions): BarrierEditor<string> {
  return {
    readText: (text) => text,
    load: (text) => loadWgsl(text, options),
    insertBarrier: (text, { location, mode, scope, isFence }) =>
      location && scope === 'workgroup' && !isFence
        ? insertWgslBarrier(text, location, { fileName: options.fileName, modes: [mode] })?.code
        : undefined,
  };
}

/** Inserts the missing barriers into WGSL text, and checks the result. */
export function fixWgsl(source: string, options: CheckOptions & WgslOptions = {}): FixResult<string> {
  let fixed: Omit<FixResult<string>, 'result'> = { source, insertions: [] };
  for (const dispatchOptions of listDispatchOptions(source, options)) {
    const next = fixRaces(fixed.source, createEditor(dispatchOptions), dispatchOptions);
    fixed = { source: next.source, insertions: [...fixed.insertions, ...next.insertions] };
  }
  return { ...fixed, result: checkWgsl(fixed.source, options) };
}
