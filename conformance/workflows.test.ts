import { join } from 'node:path';
import { listFiles, REPOSITORY_ROOT, runProgram } from './support/index.ts';
import { installActionlint } from './support/install.ts';

test.each(listFiles(join(REPOSITORY_ROOT, '.github', 'workflows'), '.yml'))('$name passes actionlint', ({ path }) => {
  expect(runProgram(installActionlint(), [path], { cwd: REPOSITORY_ROOT })).toBe('');
});
