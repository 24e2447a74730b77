import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A GLSL shader that ships with this package. A {@link PassTester} accepts it as an input. */
export interface SampleShader {
  /** The file name without its extension, such as `reduce`. */
  readonly name: string;
  /** The absolute path of the GLSL file. The binary is at that path with `.spv` appended. */
  readonly path: string;
  /** The GLSL source. */
  readonly source: string;
  /** The SPIR-V binary from glslang, with line information. */
  readonly spirv: Uint8Array;
}

/**
 * Returns the sample shaders, sorted by name. Together they have loops, switches, calls, atomics, subgroup operations,
 * images, cooperative matrices, specialisation constants, narrow types and both memory models.
 */
export function listSampleShaders(): SampleShader[] {
  const directory = fileURLToPath(new URL('../shaders/', import.meta.url));
  const fileNames = readdirSync(directory).filter((fileName) => !fileName.endsWith('.spv'));
  return fileNames.sort().map((fileName) => {
    const path = directory + fileName;
    const spirv = new Uint8Array(readFileSync(`${path}.spv`));
    return { name: parse(fileName).name, path, source: readFileSync(path, 'utf8'), spirv };
  });
}

/** Returns the sample shader called `name`. */
export function getSampleShader(name: string): SampleShader {
  const shaders = listSampleShaders();
  const shader = shaders.find((candidate) => candidate.name === name);
  if (shader) return shader;
  const names = shaders.map((candidate) => candidate.name).join(', ');
  throw new RangeError(`no sample shader has the name "${name}": the names are ${names}`);
}
