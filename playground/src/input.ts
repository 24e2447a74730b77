export interface WgslInput {
  readonly kind: 'wgsl';
  readonly name: string;
  readonly source: string;
}

export interface SpirvInput {
  readonly kind: 'spirv';
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** The shader that the page shows. */
export type ShaderInput = WgslInput | SpirvInput;

/** The largest file or shared state, in bytes. */
export const MAX_INPUT_SIZE = 4 << 20;

const SPIRV_MAGIC_NUMBERS = ['3,2,35,7', '7,35,2,3'];

/** Creates a WGSL input with the editor's line endings, so that the offsets of findings are positions in the editor. */
export function createWgslInput(name: string, source: string): WgslInput {
  return { kind: 'wgsl', name, source: source.replace(/\r\n?/g, '\n') };
}

/** Reads `file` as SPIR-V if it has that extension or magic number, and otherwise as WGSL in UTF-8. */
export async function readInputFile(file: File): Promise<ShaderInput> {
  const { name, size } = file;
  if (size > MAX_INPUT_SIZE) throw new Error(`${name} has ${size} bytes, and the limit is ${MAX_INPUT_SIZE}`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (name.endsWith('.spv') || SPIRV_MAGIC_NUMBERS.includes(bytes.subarray(0, 4).join())) {
    return { kind: 'spirv', name, bytes };
  }
  try {
    return createWgslInput(name, new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new Error(`${name} is neither SPIR-V nor UTF-8 text`);
  }
}
