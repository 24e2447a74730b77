import { basename, join, relative, sep } from 'node:path';
import {
  addFindings,
  applySuppressions,
  checkModule,
  type CheckResult,
  checkWgsl,
  type Finding,
  formatBarrierStatements,
  type Insertion,
  type Verdict,
  VERDICTS,
} from '@fenceline/check';
import { InputError, type ShaderModule } from '@fenceline/ir';
import { InvalidArgumentError, Option } from 'commander';
import { createDispatchOptions, type DispatchOptions, getCheckOptions } from '../check/options.ts';
import {
  applyBaseline,
  type BaselineOptions,
  type BaselineResult,
  checkBaselineOptions,
  createBaselineWriter,
} from '../ci/baseline.ts';
import { createGithubReporter } from '../ci/github.ts';
import { createSarifReporter } from '../ci/sarif.ts';
import { createSourceReader } from '../check/source-reader.ts';
import type { ShaderVerdict } from '../embedded/check-host-file.ts';
import { isHostFileName } from '../embedded/file-names.ts';
import { EXIT_STATUS } from '../exit-status.ts';
import { writeFileAtomically } from '../files/atomic-write.ts';
import { getInputLabel } from '../files/inputs.ts';
import type { Shader } from '../formats/format.ts';
import type { WgslShader } from '../formats/wgsl.ts';
import type { FileJob } from '../jobs/file-job.ts';
import { escapeControlCharacters, formatCount, formatJson } from '../terminal/text.ts';
import type { FileCommand, ReportContext, Reporter } from './command.ts';

/** The options of `fenceline check`. */
export interface CheckCommandOptions extends DispatchOptions, BaselineOptions {
  readonly fix?: boolean;
  readonly failOn?: readonly Verdict[];
  readonly witnessDirectory?: string;
}

/** The result of `fenceline check` for one input. */
export interface CheckCommandResult extends CheckResult, BaselineResult {
  readonly findings: readonly (Finding & { readonly witnessFile?: string })[];
  /** The language in which barriers are suggested. */
  readonly language: 'glsl' | 'wgsl';
  /** The shaders of a JavaScript or TypeScript file. */
  readonly shaders?: readonly ShaderVerdict[];
  /** The barriers that `--fix` has inserted. */
  readonly fixes?: readonly Insertion[];
}

const DEFAULT_FAILING_VERDICTS: readonly Verdict[] = ['bug', 'unknown'];
const VERDICT_COLORS = { proved: 'green', tested: 'green', suspect: 'yellow', unknown: 'yellow', bug: 'red' } as const;

function addVerdicts(text: string, previous: readonly Verdict[] = []): Verdict[] {
  const names = text.split(',').filter((name) => name !== 'none');
  const unknown = names.find((name) => !VERDICTS.includes(name as Verdict));
  if (unknown !== undefined) throw new InvalidArgumentError(`Expected none, or some of ${VERDICTS.join(', ')}.`);
  // Any failing verdict implies that `bug` fails too.
  return [...previous, ...(names as Verdict[]), ...(names.length > 0 ? (['bug'] as const) : [])];
}

function writeWitnesses(
  job: FileJob<CheckCommandOptions>,
  findings: readonly Finding[],
): CheckCommandResult['findings'] {
  const { witnessDirectory } = job.options;
  if (witnessDirectory === undefined) return findings;
  const { file, variant } = job.input;
  // With several inputs the directories are kept, so that two files never share a witness. None may lead outside.
  const segments = job.inputCount > 1 ? relative('', file).split(sep) : [basename(file)];
  const name = segments.map((segment) => segment.replace(/^\.\.$|:/g, '__')).join(sep);
  const stem = variant ? `${name}.${variant.name}` : name;
  return findings.map((finding, index) => {
    if (!finding.witness) return finding;
    const witnessFile = join(witnessDirectory, `${stem}.${index + 1}.json`);
    writeFileAtomically(witnessFile, `${formatJson(finding.witness)}\n`);
    return { ...finding, witnessFile };
  });
}

async function checkInput(job: FileJob<CheckCommandOptions>): Promise<CheckCommandResult> {
  const { fix, passes, plugin, inputFormat } = job.options;
  const options = getCheckOptions(job);
  const hasLintPasses = passes !== undefined || plugin || job.session.config.plugins;
  const lint = async (module: ShaderModule): Promise<Finding[]> =>
    hasLintPasses ? (await import('../check/lint.ts')).runLintPasses(job, module) : [];
  if (!inputFormat && isHostFileName(job.input.file)) {
    const { checkHostFile } = await import('../embedded/check-host-file.ts');
    return { ...(await checkHostFile(job, options, lint)), language: 'wgsl' };
  }
  const shader = await job.loadShader();
  const fixed = fix ? await (await import('../check/fix.ts')).fixFiles(job, shader, options) : undefined;
  const { module, wgslSource }: Shader & Partial<WgslShader> = shader;
  const result =
    fixed?.result ??
    (wgslSource === undefined
      ? checkModule(module, options)
      : checkWgsl(wgslSource, { ...options, fileName: job.input.file }));
  const language = module.sourceLanguage === 'wgsl' ? 'wgsl' : 'glsl';
  return { ...addFindings(result, await lint(module)), language, fixes: fixed?.insertions };
}

function createSummaryReporter({ terminal }: ReportContext<CheckCommandOptions>): Reporter<CheckCommandResult> {
  const counts = new Map<string, number>([...VERDICTS.toReversed(), 'failed'].map((name) => [name, 0]));
  let shaderCount = 0;
  return {
    addFile({ input, result }) {
      if (input.isEmptySearch) return;
      const outcome = result?.verdict ?? 'failed';
      counts.set(outcome, counts.get(outcome)! + 1);
      shaderCount++;
    },
    finish() {
      const parts = [...counts].filter(([, count]) => count > 0).map(([name, count]) => `${count} ${name}`);
      if (shaderCount > 0) terminal.writeError(`${formatCount(shaderCount, 'shader')}: ${parts.join(', ')}\n`);
    },
  };
}

/** `fenceline check`. */
export const checkCommand: FileCommand<CheckCommandOptions, CheckCommandResult> = {
  options: [
    new Option('--fix', 'insert the missing barriers into the inputs, and check again'),
    new Option('--fail-on <verdicts>', 'the verdicts that fail besides bug, or none (default: bug,unknown)').argParser(
      addVerdicts,
    ),
    new Option('--witness-directory <directory>', 'write a file for "fenceline run --witness" for each finding'),
    new Option('--passes <list>', 'the lint passes to run (default: those of the plugins)'),
    new Option('--baseline <file>', 'accept the findings that this file lists'),
    new Option('--update-baseline', 'write the current findings to the baseline file'),
    ...createDispatchOptions(),
  ],

  async prepare(session, inputs) {
    const { passes, fix, jobs } = session.options;
    checkBaselineOptions(session.options);
    if (passes !== undefined) (await session.getPassManager()).resolve(passes);
    if (fix && jobs !== undefined && jobs > 1)
      throw new InputError('--fix runs on one thread, because inputs may share files');
    if (fix) Object.assign(session.options, { jobs: 1 });
    return inputs;
  },

  readsHostFiles: true,

  async processFile(job) {
    const checked = await checkInput(job);
    const readSource = createSourceReader(job);
    const result = applyBaseline(applySuppressions(checked, readSource), job.input, job.options, readSource);
    return { ...checked, ...result, findings: writeWitnesses(job, result.findings) };
  },

  reporters: { sarif: createSarifReporter, github: createGithubReporter },

  async formatText(
    { verdict, reason, findings, assumptions, language, fixes = [], suppressed = [], baselined = [] },
    input,
    { terminal: { colors }, options },
  ) {
    const label = getInputLabel(input);
    const excluded = [
      suppressed.length > 0 && `${suppressed.length} suppressed`,
      baselined.length > 0 && `${baselined.length} in the baseline`,
    ];
    const details = escapeControlCharacters([reason, ...excluded, ...assumptions].filter(Boolean).join('; '));
    const summary = `${colors.bold(label)}: ${colors[VERDICT_COLORS[verdict]](verdict)}${details && colors.dim(` (${details})`)}\n`;
    if (findings.length + fixes.length === 0) return options.quiet && !reason ? '' : summary;
    const { formatFinding, formatPosition } = await import('../check/finding-text.ts');
    const fixLines = fixes.map((insertion) => {
      const position = formatPosition({ ...insertion.location, instruction: insertion.instruction }, label);
      return `${escapeControlCharacters(position)}: inserted \`${formatBarrierStatements(insertion, language).join(' ')}\`\n`;
    });
    const findingTexts = findings.map(({ witnessFile, ...finding }) => {
      const notes = witnessFile
        ? [...finding.notes, `to replay it, pass --witness ${witnessFile} to fenceline run`]
        : finding.notes;
      return formatFinding({ ...finding, notes }, label, language, colors);
    });
    return [...fixLines, ...findingTexts, summary].join('');
  },

  getExitStatus({ verdict, findings, isUnknownBaselined }, { failOn = DEFAULT_FAILING_VERDICTS }) {
    if (failOn.includes('suspect') && findings.length > 0) return EXIT_STATUS.bug;
    if (!failOn.includes(verdict) || (verdict === 'unknown' && isUnknownBaselined)) return EXIT_STATUS.success;
    return verdict === 'unknown' ? EXIT_STATUS.unknown : EXIT_STATUS.bug;
  },

  createObservers(context) {
    const { options, inputCount, terminal } = context;
    return [
      ...(inputCount > 1 && !options.quiet && options.format === 'text' ? [createSummaryReporter(context)] : []),
      ...(options.updateBaseline ? [createBaselineWriter(options.baseline!, terminal)] : []),
    ];
  },
};
