import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listFiles } from '../../conformance/support/inputs.ts';
import { REPOSITORY_ROOT } from '../../conformance/support/paths.ts';
import type { SuiteResult } from '../suite.ts';
import { formatChart } from './chart.ts';
import { formatTable } from './table.ts';

const RESULTS_DIRECTORY = join(REPOSITORY_ROOT, 'bench', 'results');
const DOCS_DIRECTORY = join(REPOSITORY_ROOT, 'docs');

const INTRODUCTION = `# Benchmarks

<!-- Generated from bench/results by \`npm run bench -- --write\`. -->

Each suite measures Fenceline and its peers on the same inputs in one run. Unless a section says otherwise, times are CPU
time, with garbage collection and child processes included, and each figure is the median of up to five rounds after a
warm-up. [Testing](testing.md#benchmarks) describes the commands.`;

async function writeFormattedFile(path: string, text: string): Promise<void> {
  // Imported on demand, because the GPU benchmark also runs where only koffi is installed.
  const prettier = await import('prettier');
  const options = { ...(await prettier.resolveConfig(path)), filepath: path };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, await prettier.format(text, options));
}

function formatSection(name: string, result: SuiteResult): string {
  return [
    `## ${result.title}`,
    result.method,
    `![${result.title}](charts/${name}.svg)`,
    formatTable(result.comparisons),
    `Measured with \`${result.command}\` on ${result.hardware}.`,
  ].join('\n\n');
}

/** Regenerates docs/benchmarks.md and its charts from the stored results. */
export async function writePage(): Promise<void> {
  const sections = [INTRODUCTION];
  mkdirSync(join(DOCS_DIRECTORY, 'charts'), { recursive: true });
  for (const { path } of listFiles(RESULTS_DIRECTORY, '.json')) {
    const name = basename(path, '.json');
    const result: SuiteResult = JSON.parse(readFileSync(path, 'utf8'));
    writeFileSync(join(DOCS_DIRECTORY, 'charts', `${name}.svg`), formatChart(result.comparisons));
    sections.push(formatSection(name, result));
  }
  await writeFormattedFile(join(DOCS_DIRECTORY, 'benchmarks.md'), sections.join('\n\n'));
}

/** Replaces the stored result of one suite, and regenerates the page. */
export async function publishResult(name: string, result: SuiteResult): Promise<void> {
  await writeFormattedFile(join(RESULTS_DIRECTORY, `${name}.json`), JSON.stringify(result));
  await writePage();
}
