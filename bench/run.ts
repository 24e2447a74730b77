import { basename, extname, join } from 'node:path';
import { parseArgs } from 'node:util';
import {
  REPOSITORY_ROOT,
  getToolEnvironment,
  installDependencies,
  listFiles,
  sampleItems,
} from '../conformance/support/index.ts';
import { parseCount, runCommand } from './command.ts';
import { describeHost } from './measure.ts';
import { publishResult, writePage } from './report/page.ts';
import { formatTable } from './report/table.ts';
import type { Suite, SuiteResult } from './suite.ts';

const USAGE = `Usage: npm run bench -- [SUITE...] [options]

  --sample N   Measure a seeded sample of N inputs
  --write      Store the results and regenerate docs/benchmarks.md
  --page-only  Regenerate docs/benchmarks.md from the stored results`;

async function runSuite(name: string, sampleCount: number | undefined): Promise<SuiteResult> {
  const { default: suite }: { default: Suite } = await import(`./suites/${name}${extname(import.meta.url)}`);
  console.log(`\n${suite.title}\n`);
  const comparisons = await suite.run({ sampleInputs: (items) => sampleItems(items, sampleCount ?? items.length) });
  console.log(formatTable(comparisons));
  const command = `npm run bench -- ${name}${sampleCount ? ` --sample ${sampleCount}` : ''}`;
  return { title: suite.title, method: suite.method, command, hardware: describeHost(), comparisons };
}

await runCommand(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      sample: { type: 'string' },
      write: { type: 'boolean' },
      'page-only': { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  const suiteNames = listFiles(join(REPOSITORY_ROOT, 'bench', 'suites'), '.ts').map(({ name }) =>
    basename(name, '.ts'),
  );
  if (values.help) return console.log(`${USAGE}\n\nSuites: ${suiteNames.join(', ')}`);
  if (values['page-only']) return writePage();
  const unknownName = positionals.find((name) => !suiteNames.includes(name));
  if (unknownName) throw new Error(`Unknown suite "${unknownName}". The suites are: ${suiteNames.join(', ')}.`);
  const sampleCount = values.sample === undefined ? undefined : parseCount('sample', values.sample);

  installDependencies();
  Object.assign(process.env, getToolEnvironment());
  console.log(describeHost());
  for (const name of positionals.length > 0 ? positionals : suiteNames) {
    const result = await runSuite(name, sampleCount);
    if (values.write) await publishResult(name, result);
  }
});
