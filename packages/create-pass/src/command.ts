import { createInterface } from 'node:readline/promises';
import { parseArgs } from 'node:util';
import { createPassPackage } from './scaffold.ts';

const USAGE = `Usage: npm create @fenceline/pass DIRECTORY [-- --scope SCOPE]

Creates a TypeScript pass with tests and a README. The last segment of DIRECTORY
names the pass, and the package is [@SCOPE/]fenceline-pass-NAME.`;

async function promptForDirectory(): Promise<string> {
  if (!process.stdin.isTTY) throw new Error(`DIRECTORY is missing.\n\n${USAGE}`);
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return (await prompt.question('Name of the pass: (my-pass) ')).trim() || 'my-pass';
  } finally {
    prompt.close();
  }
}

function quoteForShell(text: string): string {
  return /^[\w./@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Runs the command with the arguments `args`, and returns its exit status: 0, or 2 after printing an error. */
export async function runCreateCommand(args: readonly string[]): Promise<number> {
  try {
    const { values, positionals } = parseArgs({
      args: [...args],
      options: { scope: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
      allowPositionals: true,
    });
    if (values.help) {
      console.log(USAGE);
      return 0;
    }
    if (positionals.length > 1) throw new Error(`expected one DIRECTORY, not ${positionals.length}.\n\n${USAGE}`);
    const directory = positionals[0] ?? (await promptForDirectory());
    const { packageName } = createPassPackage(directory, { scope: values.scope });
    console.log(`Created ${packageName}. The pass is in src/index.ts.\n`);
    console.log(`  cd ${quoteForShell(directory)}\n  npm install\n  npm test`);
    return 0;
  } catch (error) {
    console.error(`error: ${(error as Error).message}`);
    return 2;
  }
}
