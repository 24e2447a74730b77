import {
  addFindings,
  type CheckOptions,
  type CheckResult,
  checkWgsl,
  combineResults,
  createUnknownResult,
  type Finding,
  fixWgsl,
  type Insertion,
  type Verdict,
  type Witness,
} from '@fenceline/check';
import { InputError, isInputError, type ShaderModule, type SourceLocation } from '@fenceline/ir';
import { readWgsl } from '@fenceline/wgsl';
import { formatLocation } from '../diagnostics.ts';
import { writeFileAtomically } from '../files/atomic-write.ts';
import { decodeExactText } from '../files/read.ts';
import type { FileJob } from '../jobs/file-job.ts';
import { applyHostEdits, listHostEdits } from './apply-edits.ts';
import { type EmbeddedShader, findShaders } from './find-shaders.ts';
import { HostFile } from './host-file.ts';

/** The verdict of one shader in a JavaScript or TypeScript file. */
export interface ShaderVerdict {
  readonly location: SourceLocation;
  readonly verdict: Verdict;
  readonly reason?: string;
}

/** The outcome for all shaders of a JavaScript or TypeScript file. */
export interface HostFileResult extends CheckResult {
  readonly shaders: readonly ShaderVerdict[];
  readonly fixes?: readonly Insertion[];
}

type Lint = (module: ShaderModule) => Promise<Finding[]>;

/** The file name in the locations of a shader's own text. */
const TEXT_NAME = '<literal>';
const WRAPPER_HINT = 'check it at run time with wrapDevice of @fenceline/webgpu';

/** The witness of a finding in a JavaScript or TypeScript file. */
interface LiteralWitness extends Witness {
  /** The index of the shader among those of the file. */
  readonly literalIndex?: number;
}

function mapLine({ source }: EmbeddedShader, line: string): SourceLocation {
  const lines = source.text.split('\n', Number(line));
  return source.mapLocation({ offset: lines.join('\n').length - lines.at(-1)!.trimStart().length });
}

function mapFinding(shader: EmbeddedShader, finding: Finding): Finding {
  return {
    ...finding,
    locations: finding.locations.map((location) => ({ ...location, ...shader.source.mapLocation(location) })),
    notes: finding.notes.map((note) =>
      note.replace(/\bline (\d+)/g, (_match, line: string) => `line ${mapLine(shader, line).line}`),
    ),
  };
}

/** Converts the positions in the text of `shader` to positions in files, also where a message names a line. */
function mapResult(shader: EmbeddedShader, result: CheckResult): CheckResult {
  return {
    ...result,
    reason: result.reason?.replace(new RegExp(`${TEXT_NAME}:(\\d+)`), (_match, line: string) =>
      formatLocation(mapLine(shader, line)),
    ),
    findings: result.findings.map((finding) => mapFinding(shader, finding)),
    suppressed: result.suppressed?.map((finding) => mapFinding(shader, finding)),
  };
}

function labelWitnesses(result: CheckResult, literalIndex: number): CheckResult {
  const labelWitness = (witness: Witness): LiteralWitness => ({ ...witness, literalIndex });
  const findings = result.findings.map((finding) => ({
    ...finding,
    witness: finding.witness && labelWitness(finding.witness),
  }));
  return { ...result, findings };
}

function readShader(job: FileJob, { source }: EmbeddedShader, options: CheckOptions): ShaderModule {
  const unusedKeys: string[] = [];
  const module = readWgsl(source.text, {
    fileName: TEXT_NAME,
    overrides: options.specialization,
    onUnusedOverride: (key) => unusedKeys.push(key),
    onDiagnostic: () => undefined,
  });
  job.matchedSpecKeys = [
    ...job.matchedSpecKeys,
    ...Object.keys(job.specValues).filter((key) => !unusedKeys.includes(key)),
  ];
  return module;
}

/** Returns `undefined` for a fragment that is valid only as a part of another shader. */
async function checkShader(
  job: FileJob,
  shader: EmbeddedShader,
  options: CheckOptions,
  lint?: Lint,
): Promise<CheckResult | undefined> {
  const { source, dynamicLocation, isIncluded } = shader;
  if (dynamicLocation) {
    return isIncluded
      ? undefined
      : createUnknownResult(`${formatLocation(dynamicLocation)}: this expression is not constant; ${WRAPPER_HINT}`);
  }
  try {
    const module = readShader(job, shader, options);
    if (options.entryPoint !== undefined && !module.entryPoints.some(({ name }) => name === options.entryPoint))
      return undefined;
    return mapResult(
      shader,
      addFindings(checkWgsl(source.text, { ...options, fileName: TEXT_NAME }), (await lint?.(module)) ?? []),
    );
  } catch (error) {
    if (!isInputError(error) || !error.location) throw error;
    // The program may complete the text later, as with `replace`, so this is not bad input.
    const position = formatLocation(source.mapLocation(error.location));
    return isIncluded
      ? undefined
      : createUnknownResult(`${position}: ${error.message}; if the program edits the text, ${WRAPPER_HINT}`);
  }
}

/** Returns `file` with the missing barriers of its shader at `index`, if they change no other shader. */
function fixShader(
  file: HostFile,
  shaders: readonly EmbeddedShader[],
  index: number,
  options: CheckOptions,
): { file: HostFile; shaders: EmbeddedShader[]; insertions: Insertion[] } | undefined {
  const shader = shaders[index]!;
  if (shader.dynamicLocation) return undefined;
  try {
    const { source, insertions } = fixWgsl(shader.source.text, options);
    const edits = insertions.length > 0 ? listHostEdits(file, shader, source) : undefined;
    if (!edits) return undefined;
    const fixedFile = new HostFile(file.path, applyHostEdits(file, edits));
    const fixedShaders = findShaders(fixedFile);
    const expectedTexts = shaders.map((other) => (other === shader ? source : other.source.text));
    if (JSON.stringify(fixedShaders.map((other) => other.source.text)) !== JSON.stringify(expectedTexts))
      return undefined;
    const locations = edits.map(({ offset }) => file.getLocation(offset));
    return {
      file: fixedFile,
      shaders: fixedShaders,
      insertions: insertions.map((insertion, position) => ({
        ...insertion,
        location: locations[position] ?? locations.at(-1),
      })),
    };
  } catch (error) {
    // The check that follows reports it.
    if (isInputError(error)) return undefined;
    throw error;
  }
}

/** Checks the WGSL in the JavaScript or TypeScript input of `job`, after inserting the missing barriers under `--fix`. */
export async function checkHostFile(
  job: FileJob<{ fix?: boolean }>,
  sharedOptions: CheckOptions,
  lint?: Lint,
): Promise<HostFileResult> {
  const {
    input,
    options: { fix },
  } = job;
  if (fix && input.contents) throw new InputError('--fix changes files, so it cannot read standard input');
  let file = new HostFile(input.file, decodeExactText(job.readBytes()));
  let shaders = findShaders(file);
  const options = {
    ...sharedOptions,
    ignoreUnknownParameters: sharedOptions.ignoreUnknownParameters || shaders.length > 1,
  };
  const fixes: Insertion[] = [];
  for (const index of fix ? shaders.keys() : []) {
    const fixed = fixShader(file, shaders, index, options);
    if (!fixed) continue;
    ({ file, shaders } = fixed);
    fixes.push(...fixed.insertions);
  }
  const checked: { location: SourceLocation; result: CheckResult }[] = [];
  for (const [index, shader] of shaders.entries()) {
    const result = await checkShader(job, shader, options, lint);
    if (result) checked.push({ location: shader.location, result: labelWitnesses(result, index) });
  }
  if (fixes.length > 0) writeFileAtomically(file.path, file.text, { flush: true });
  if (checked.length === 0)
    return {
      ...createUnknownResult(`no template literal has a WGSL entry point to check; ${WRAPPER_HINT}`),
      shaders: [],
    };
  const results = checked.map(({ result }) => result);
  return {
    ...combineResults(results),
    reason: [...new Set(results.flatMap(({ reason }) => reason ?? []))].join('; ') || undefined,
    shaders: checked.map(({ location, result: { verdict, reason } }) => ({ location, verdict, reason })),
    fixes: fix ? fixes : undefined,
  };
}

/** A shader of a JavaScript or TypeScript file, with the conversions of its positions to positions in files. */
export interface HostShader {
  readonly module: ShaderModule;
  mapFinding(finding: Finding): Finding;
  mapLocation(location: SourceLocation): SourceLocation;
}

/** Reads the shader of the JavaScript or TypeScript input of `job` that `witness` belongs to, or else its only one. */
export function loadHostShader(job: FileJob, options: CheckOptions, witness?: LiteralWitness): HostShader {
  const shaders = findShaders(new HostFile(job.input.file, decodeExactText(job.readBytes())));
  const index = witness?.literalIndex ?? (shaders.length === 1 ? 0 : undefined);
  const shader = index === undefined ? undefined : shaders[index];
  if (!shader)
    throw new InputError(`the file has ${shaders.length} shaders; select one with a --witness of "fenceline check"`);
  if (shader.dynamicLocation)
    throw new InputError(`this expression is not constant; ${WRAPPER_HINT}`, shader.dynamicLocation);
  const mapLocation = (location: SourceLocation): SourceLocation => shader.source.mapLocation(location);
  try {
    return {
      module: readShader(job, shader, options),
      mapFinding: (finding) => mapFinding(shader, finding),
      mapLocation,
    };
  } catch (error) {
    throw isInputError(error) && error.location ? new InputError(error.message, mapLocation(error.location)) : error;
  }
}
