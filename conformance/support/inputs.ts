import { readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compileGlslFile } from './glslang.ts';
import { CORPUS_DIRECTORY, REPOSITORY_ROOT } from './paths.ts';
import { assembleSpirv } from './spirv-tools.ts';

/** An input file. */
export interface InputFile {
  /** The path relative to the directory of its set. */
  name: string;
  /** The absolute path. */
  path: string;
}

/** An input that is available as SPIR-V. */
export interface SpirvInput extends InputFile {
  /** Reads the binary, assembling or compiling the file if it is text. */
  readBytes(): Uint8Array;
}

/** The model-labelled expectations of one file in `fixtures/cases`. */
export interface CaseExpectation {
  verdict: 'clean' | 'race' | 'divergent-barrier' | 'uninitialized-read';
  variable: string | null;
  /** The lines of the conflicting accesses, or of the divergent barrier. */
  lines: number[];
  /** Other acceptable lines. */
  alsoLines?: number[];
  note: string;
  controlBarriers?: number;
  /** The workgroup barriers left after deletion alone. Fewer is a miscompile. */
  minControlBarriers?: number;
  narrow?: string;
  /** The kind of a possible finding that the memory model does not call a data race. */
  advisory?: 'atomic-order' | 'out-of-bounds';
  tag?: string;
  twin?: string;
  /** What the verdict depends on. */
  needs?: { workgroups?: number; input?: string; subgroupSizes?: number[] };
}

/** A file in `fixtures/cases`. */
export interface ShaderCase extends InputFile {
  source: string;
  expected: CaseExpectation;
}

/** A directory under `FENCELINE_PUBLIC_SETS` that holds SPIR-V binaries. */
export type PublicSpirvSet = 'dat3m' | 'spirv-cross' | 'tint-spv-cfg';

/** A directory under `FENCELINE_PUBLIC_SETS`. */
export type PublicSet = PublicSpirvSet | 'tfjs' | 'tint-uniformity' | 'tint-wgsl';

/** Returns the absolute path of a file or directory in `fixtures`. */
export function getFixturePath(...segments: string[]): string {
  return join(REPOSITORY_ROOT, 'fixtures', ...segments);
}

/** Lists the files under `directory`, at any depth, whose names end with `extension`, sorted by name. */
export function listFiles(directory: string, extension: string): InputFile[] {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => ({ name, path: join(directory, name) }));
}

function attachReader<File extends InputFile>(
  files: File[],
  read: (path: string) => Uint8Array,
): (File & SpirvInput)[] {
  return files.map((file) => ({ ...file, readBytes: () => read(file.path) }));
}

function readBinary(path: string): Uint8Array {
  const { buffer, byteOffset, length } = readFileSync(path);
  return new Uint8Array(buffer.slice(byteOffset, byteOffset + length));
}

/** Lists the 1,941 llama.cpp kernels. */
export function listCorpus(): SpirvInput[] {
  return attachReader(listFiles(CORPUS_DIRECTORY, '.spv'), readBinary);
}

/** Lists the modules in `fixtures/control-flow`. */
export function listControlFlowModules(): SpirvInput[] {
  const files = listFiles(getFixturePath('control-flow'), '.spvasm');
  return attachReader(files, (path) => assembleSpirv(readFileSync(path, 'utf8')));
}

/** Lists the kernels in `fixtures/benchmarks`. */
export function listBenchmarkKernels(): SpirvInput[] {
  return attachReader(listFiles(getFixturePath('benchmarks'), '.comp'), compileGlslFile);
}

function listCases(extension: string): ShaderCase[] {
  const expectations = JSON.parse(readFileSync(getFixturePath('cases', 'expected.json'), 'utf8'));
  return listFiles(getFixturePath('cases'), extension).map((file) => ({
    ...file,
    source: readFileSync(file.path, 'utf8'),
    expected: expectations[file.name],
  }));
}

/** Lists the GLSL files in `fixtures/cases`. For line information, use `compileGlslFile(path, { debug: '-g' })`. */
export function listGlslCases(): (ShaderCase & SpirvInput)[] {
  return attachReader(listCases('.comp'), compileGlslFile);
}

/** Lists the WGSL files in `fixtures/cases`. */
export function listWgslCases(): ShaderCase[] {
  return listCases('.wgsl');
}

/** Returns whether `FENCELINE_PUBLIC_SETS` is set. Select `test` or `test.skip` with it. */
export function hasPublicSets(): boolean {
  return Boolean(process.env.FENCELINE_PUBLIC_SETS);
}

/** Returns the absolute path of a public set or of a file in it. Throws without `FENCELINE_PUBLIC_SETS`. */
export function getPublicSetPath(set: PublicSet, ...segments: string[]): string {
  if (!hasPublicSets()) throw new Error(`FENCELINE_PUBLIC_SETS is not set, so the set ${set} is not available.`);
  return resolve(REPOSITORY_ROOT, process.env.FENCELINE_PUBLIC_SETS!, set, ...segments);
}

/** Lists the binaries of a public set. Throws without `FENCELINE_PUBLIC_SETS`. */
export function listPublicModules(set: PublicSpirvSet): SpirvInput[] {
  return attachReader(listFiles(getPublicSetPath(set), '.spv'), readBinary);
}
