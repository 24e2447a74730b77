import type { FileCommand, ReportContext, Reporter } from '../commands/command.ts';
import { formatLocation } from '../diagnostics.ts';
import { getInputLabel } from '../files/inputs.ts';
import { formatDiagnostic } from '../terminal/diagnostic-text.ts';
import { formatJson } from '../terminal/text.ts';

type Context = ReportContext<{ output?: string }>;

function createDiagnosticReporter({ terminal, options }: Context): Reporter<object> {
  return {
    async addFile({ input, log, diagnostics }) {
      terminal.writeError(log);
      if (options.format === 'json') return;
      for (const diagnostic of diagnostics) {
        terminal.writeError(await formatDiagnostic(diagnostic, terminal, getInputLabel(input), input.variant?.name));
      }
    },
  };
}

/** Warns about the keys of `--spec` that no input has. One key seldom applies to all inputs. */
function createUnusedSpecReporter({ terminal, options }: Context): Reporter<object> {
  const unusedKeys = new Set<string>();
  const matchedKeys = new Set<string>();
  return {
    addFile({ input, result, matchedSpecKeys }) {
      for (const key of matchedSpecKeys) matchedKeys.add(key);
      if (result) for (const key of Object.keys({ ...options.spec, ...input.variant?.spec })) unusedKeys.add(key);
    },
    async finish() {
      for (const key of [...unusedKeys].filter((candidate) => !matchedKeys.has(candidate))) {
        const message = `no input has a specialisation constant or override with the id or name "${key}"`;
        terminal.writeError(await formatDiagnostic({ severity: 'warning', message }, terminal));
      }
    },
  };
}

function createTextReporter(command: FileCommand<object, object>, context: Context): Reporter<object> {
  const { terminal } = context;
  return {
    async addFile({ input, result, standardOutput }) {
      const text = result ? await command.formatText(result, input, context) : '';
      if (standardOutput === undefined) return terminal.writeOutput(text);
      terminal.writeError(text);
      terminal.writeOutput(standardOutput);
    },
  };
}

/** Prints `{"files": [...]}` one entry at a time. */
function createJsonReporter({ terminal }: Context): Reporter<object> {
  let prefix = '{"files": [\n';
  return {
    addFile({ input, result, diagnostics }) {
      const error = diagnostics.find(({ severity }) => severity === 'error');
      const entry = {
        file: input.file,
        variant: input.variant?.name,
        ...result,
        error: error && (error.location ? `${formatLocation(error.location)}: ${error.message}` : error.message),
        diagnostics: diagnostics.length > 0 ? diagnostics : undefined,
      };
      terminal.writeOutput(prefix + formatJson(entry));
      prefix = ',\n';
    },
    finish: () => terminal.writeOutput('\n]}\n'),
  };
}

/** Returns all that receives the reports of `command`, in the order in which it prints. */
export function createReporters(command: FileCommand<object, object>, context: Context): Reporter<object>[] {
  const { format } = context.options;
  const formatReporter =
    command.reporters?.[format]?.(context) ??
    (format === 'json' ? createJsonReporter(context) : createTextReporter(command, context));
  return [
    createDiagnosticReporter(context),
    formatReporter,
    createUnusedSpecReporter(context),
    ...(command.createObservers?.(context) ?? []),
  ];
}
