import {
  type BarrierEditor,
  type CheckOptions,
  fixRaces,
  type FixResult,
  fixWgsl,
  formatBarrierStatements,
  moduleEditor,
} from '@fenceline/check';
import { InputError, isInputError, type ShaderModule, specializeModule } from '@fenceline/ir';
import { createSourceReader } from './source-reader.ts';
import { writeFileAtomically } from '../files/atomic-write.ts';
import { decodeText, readInputFile } from '../files/read.ts';
import type { Shader } from '../formats/format.ts';
import { readGlsl } from '../formats/glsl/index.ts';
import { GlslText } from '../formats/glsl/source-text.ts';
import { FORMATS } from '../formats/index.ts';
import { isWgslShader } from '../formats/wgsl.ts';
import type { FileJob } from '../jobs/file-job.ts';

/** The changed contents of GLSL files, by path, with the module that they compile to. */
interface GlslSources {
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly module: ShaderModule;
}

function createGlslEditor(job: FileJob, { includedFiles = [] }: Shader): BarrierEditor<GlslSources> {
  const readSource = createSourceReader(job);
  return {
    load: ({ module }) => module,
    readText: ({ files }, file) => (files.has(file) ? decodeText(files.get(file)!) : readSource(file)),
    insertBarrier(sources, insertion) {
      if (!insertion.location) return undefined;
      const { file, line } = insertion.location;
      if (file !== job.input.file && !includedFiles.includes(file)) return undefined;
      const text = new GlslText(sources.files.get(file) ?? readInputFile(file));
      const start = text.renumbersLines ? undefined : text.findStatementStart(line);
      if (start === undefined) return undefined;
      const edit = text.insertStatements({ start, end: start }, true, formatBarrierStatements(insertion, 'glsl'));
      const files = new Map(sources.files).set(file, text.applyEdits([edit]));
      try {
        const { module } = readGlsl(job, files);
        specializeModule(module, job.specValues);
        return { files, module };
      } catch (error) {
        if (isInputError(error)) return undefined;
        throw error;
      }
    },
  };
}

/** Inserts the missing barriers into the files of `job`. */
export async function fixFiles(
  job: FileJob,
  shader: Shader,
  options: CheckOptions,
): Promise<Omit<FixResult<unknown>, 'source'>> {
  const { file, contents } = job.input;
  if (contents) throw new InputError('--fix changes files, so it cannot read standard input');
  const formatName = job.getFormatName();
  let fixed: FixResult<unknown>;
  let outputs: Iterable<readonly [string, Uint8Array | string]>;
  if (isWgslShader(shader)) {
    const { source } = (fixed = fixWgsl(shader.wgslSource, { ...options, fileName: file }));
    outputs = [[file, source]];
  } else if (formatName === 'glsl') {
    const { source } = (fixed = fixRaces<GlslSources>(
      { files: new Map(), module: shader.module },
      createGlslEditor(job, shader),
      options,
    ));
    outputs = source.files;
  } else {
    // The module is read again, so that the values of --spec are not written into the file.
    const format = await FORMATS[formatName].load();
    const { source } = (fixed = fixRaces((await format.read(job)).module, moduleEditor, options));
    outputs = [[file, await format.write!({ module: source }, job)]];
  }
  if (fixed.insertions.length > 0) for (const [path, data] of outputs) writeFileAtomically(path, data, { flush: true });
  return fixed;
}
