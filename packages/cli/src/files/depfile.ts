import { InputError } from '@fenceline/ir';
import type { Reporter } from '../commands/command.ts';
import { writeFileAtomically } from './atomic-write.ts';

function escapePath(path: string): string {
  return path.replace(/[ #]/g, '\\$&').replaceAll('$', '$$$$');
}

/** Throws if Make would read a part of one of `paths` as a recipe. Make and Ninja share no escape for that. */
export function requireDepfilePaths(paths: readonly string[]): void {
  const path = paths.find((candidate) => /[;\p{Cc}]/u.test(candidate));
  if (path === undefined) return;
  throw new InputError(`--depfile cannot list ${JSON.stringify(path)}, which has a semicolon or a control character`);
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
