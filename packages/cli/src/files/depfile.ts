import type { Reporter } from '../commands/command.ts';
import { writeFileAtomically } from './atomic-write.ts';

function escapePath(path: string): string {
  return path.replace(/[ #]/g, '\\$&').replaceAll('$', '$$$$');
}

/** Writes a Make rule for each output to `path`. If an input fails, the file stays as it is. */
export function createDepfileReporter(path: string): Reporter<{ output?: string; dependencies?: readonly string[] }> {
  let text = '';
  let hasFailed = false;
  return {
    addFile({ result }) {
      const { output, dependencies = [] } = result ?? {};
      if (output === undefined) hasFailed = true;
      else text += `${escapePath(output)}: ${dependencies.map(escapePath).join(' ')}\n`;
    },
    finish() {
      if (!hasFailed) writeFileAtomically(path, text);
    },
  };
}
