import koffi from 'koffi';
import { type Pointer, copyNativeBytes, createLazy } from './native.ts';
import { getLibraryPath } from './paths.ts';

/** glslang's stage names, in the order of `glslang_stage_t`. */
export const GLSL_STAGES = [
  ...(['vert', 'tesc', 'tese', 'geom', 'frag', 'comp'] as const),
  ...(['rgen', 'rint', 'rahit', 'rchit', 'rmiss', 'rcall', 'task', 'mesh'] as const),
];

/** A shader stage, as glslang's `-S` option and file extensions spell it. */
export type GlslStage = (typeof GLSL_STAGES)[number];

const SPIRV_MINOR_VERSIONS = { 'vulkan1.0': 0, 'vulkan1.1': 3, 'vulkan1.2': 5, 'vulkan1.3': 6, 'vulkan1.4': 6 };

/** A Vulkan version, as glslang's `--target-env` option spells it. */
export type VulkanEnvironment = keyof typeof SPIRV_MINOR_VERSIONS;

const SPIRV_AND_VULKAN_RULES = (1 << 3) | (1 << 4);

const Input = koffi.struct({
  language: 'int',
  stage: 'int',
  client: 'int',
  clientVersion: 'int',
  targetLanguage: 'int',
  targetLanguageVersion: 'int',
  code: 'void *',
  defaultVersion: 'int',
  defaultProfile: 'int',
  forceDefaultVersionAndProfile: 'int',
  forwardCompatible: 'int',
  messages: 'int',
  resource: 'void *',
  includeCallbacks: koffi.array('void *', 4),
});

const getLibrary = createLazy(() => {
  const library = koffi.load(getLibraryPath('libglslang.so'));
  const limits = koffi.load(getLibraryPath('libglslang-default-resource-limits.so'));
  library.func('int glslang_initialize_process()')();
  return {
    getDefaultResource: limits.func('void *glslang_default_resource()'),
    createShader: library.func('void *glslang_shader_create(void *)'),
    deleteShader: library.func('void glslang_shader_delete(void *)'),
    preprocess: library.func('int glslang_shader_preprocess(void *, void *)'),
    parse: library.func('int glslang_shader_parse(void *, void *)'),
    getShaderLog: library.func('const char *glslang_shader_get_info_log(void *)'),
    createProgram: library.func('void *glslang_program_create()'),
    deleteProgram: library.func('void glslang_program_delete(void *)'),
    addShader: library.func('void glslang_program_add_shader(void *, void *)'),
    link: library.func('int glslang_program_link(void *, int)'),
    getProgramLog: library.func('const char *glslang_program_get_info_log(void *)'),
    generate: library.func('void glslang_program_SPIRV_generate(void *, int)'),
    getWordCount: library.func('size_t glslang_program_SPIRV_get_size(void *)'),
    getWords: library.func('void *glslang_program_SPIRV_get_ptr(void *)'),
  };
});

/** Returns a native `glslang_input_t` followed by its source, which the shader references until it is deleted. */
function allocateInput(source: string, stage: number, targetEnv: VulkanEnvironment): bigint {
  const code = Buffer.from(`${source}\0`);
  const headerSize = koffi.sizeof(Input);
  const input: bigint = koffi.alloc('uint8_t', headerSize + code.length);
  koffi.encode(input, headerSize, 'uint8_t', code, code.length);
  koffi.encode(input, Input, {
    language: 1,
    stage,
    client: 1,
    clientVersion: (1 << 22) | (Number(targetEnv.at(-1)) << 12),
    targetLanguage: 1,
    targetLanguageVersion: (1 << 16) | (SPIRV_MINOR_VERSIONS[targetEnv] << 8),
    code: input + BigInt(headerSize),
    defaultVersion: 100,
    defaultProfile: 1,
    forceDefaultVersionAndProfile: 0,
    forwardCompatible: 0,
    messages: SPIRV_AND_VULKAN_RULES,
    resource: getLibrary().getDefaultResource(),
    includeCallbacks: [null, null, null, null],
  });
  return input;
}

/** Compiles GLSL in this process, which builds glslang's built-in symbol tables once instead of once per shader. */
export function compileInProcess(source: string, stageName: GlslStage, targetEnv: VulkanEnvironment): Uint8Array {
  const library = getLibrary();
  const stage = GLSL_STAGES.indexOf(stageName);
  const input = allocateInput(source, stage, targetEnv);
  const shader: Pointer = library.createShader(input);
  const program: Pointer = library.createProgram();
  try {
    if (!library.preprocess(shader, input) || !library.parse(shader, input)) {
      throw new Error(`glslang: ${library.getShaderLog(shader)}`);
    }
    library.addShader(program, shader);
    if (!library.link(program, SPIRV_AND_VULKAN_RULES)) throw new Error(`glslang: ${library.getProgramLog(program)}`);
    library.generate(program, stage);
    return copyNativeBytes(library.getWords(program), Number(library.getWordCount(program)) * 4);
  } finally {
    library.deleteProgram(program);
    library.deleteShader(shader);
    koffi.free(input);
  }
}
