import type { UniformityDiagnostic } from '@fenceline/wgsl';
import { addFindings } from './check.ts';
import type { CheckResult, Finding } from './types.ts';

/** Adds the violations of WGSL's uniformity rules to `result`. An error is certain: it makes the module invalid. */
export function addUniformityFindings(result: CheckResult, diagnostics: readonly UniformityDiagnostic[]): CheckResult {
  const replaced = new Set<Finding | undefined>();
  const added = diagnostics
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, rule, message, location, chain }): Finding => {
      const kind = rule ? (`wgsl/${rule}` as const) : 'divergent-barrier';
      const observed = result.findings.find(
        (finding) => finding.kind === kind && finding.locations[0]?.line === location.line,
      );
      replaced.add(observed);
      const notes = [
        ...(observed ? [message] : []),
        ...chain.map((step) => `line ${step.location.line}: ${step.message}`),
      ];
      const certainty = severity === 'error' ? 'certain' : 'possible';
      return {
        kind,
        message,
        variable: null,
        locations: [location],
        invocations: [],
        ...observed,
        certainty,
        guesses: [],
        notes,
      };
    });
  return addFindings({ ...result, findings: result.findings.filter((finding) => !replaced.has(finding)) }, added);
}
