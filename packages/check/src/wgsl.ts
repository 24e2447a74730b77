import type { ShaderModule } from '@fenceline/ir';
import { insertWgslBarrier, readWgsl, type UniformityDiagnostic, type WgslOptions } from '@fenceline/wgsl';
import { checkModule } from './check.ts';
import { type BarrierEditor, fixRaces, type FixResult } from './fix.ts';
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

/** Checks WGSL text. Throws an `InputError` with a location if it has an error other than one of uniformity. */
export function checkWgsl(source: string, options: CheckOptions & WgslOptions = {}): CheckResult {
  const diagnostics: UniformityDiagnostic[] = [];
  return addUniformityFindings(checkModule(loadWgsl(source, options, diagnostics), options), diagnostics);
}

/** Inserts the missing barriers into WGSL text, and checks the result. */
export function fixWgsl(source: string, options: CheckOptions & WgslOptions = {}): FixResult<string> {
  const editor: BarrierEditor<string> = {
    load: (text) => loadWgsl(text, options),
    insertBarrier: (text, { location, mode, scope, isFence }) =>
      location && scope === 'workgroup' && !isFence
        ? insertWgslBarrier(text, location, { fileName: options.fileName, modes: [mode] })?.code
        : undefined,
  };
  const fixed = fixRaces(source, editor, options);
  const diagnostics: UniformityDiagnostic[] = [];
  loadWgsl(fixed.source, options, diagnostics);
  return { ...fixed, result: addUniformityFindings(fixed.result, diagnostics) };
}
