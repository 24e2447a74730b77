/** The parts of a test kernel besides the body of its entry point. */
export interface KernelParts {
  /** More decorations, types, constants and global variables, in the text form. */
  readonly declarations?: string;
  /** More functions, in the text form. */
  readonly functions?: string;
  /** The memory model. The default is `GLSL450`. */
  readonly memoryModel?: 'GLSL450' | 'Vulkan';
  /** The number of invocations in a workgroup. The default is 64. */
  readonly workgroupSize?: number;
}

const DECORATIONS = `
  Decorate %localIndex BuiltIn LocalInvocationIndex
  Decorate %Words ArrayStride 4
  Decorate %Buffer Block
  MemberDecorate %Buffer 0 Offset 0
  Decorate %buffer DescriptorSet 0
  Decorate %buffer Binding 0`;

const VARIABLES = `
  %Words = TypeRuntimeArray u32
  %Buffer = TypeStruct %Words
  %localIndex: ptr<Input,u32> = Variable Input
  %tile: ptr<Workgroup,array<u32,256>> = Variable Workgroup
  %buffer: ptr<StorageBuffer,%Buffer> = Variable StorageBuffer`;

/**
 * Returns the text form of a compute kernel whose entry point starts with the block `%entry` and runs `body`, then
 * returns. It declares `%localIndex` (an input), `%tile` (256 words of workgroup memory) and `%buffer` (a storage
 * buffer whose member 0 is an array of words).
 */
export function createKernel(body: string, parts: KernelParts = {}): string {
  const { declarations = '', functions = '', memoryModel = 'GLSL450', workgroupSize = 64 } = parts;
  const lines = declarations.split('\n');
  const isCapability = (line: string): boolean => /^\s*(Capability|Extension|%\w+ = ExtInstImport)\b/.test(line);
  const isDecoration = (line: string): boolean => /^\s*(Member)?Decorate/.test(line);
  const capabilities = memoryModel === 'Vulkan' ? 'Capability VulkanMemoryModel' : '';
  const extensions = memoryModel === 'Vulkan' ? 'Extension "SPV_KHR_vulkan_memory_model"' : '';
  return [
    'fenceline-ir 1',
    'Capability Shader',
    capabilities,
    ...lines.filter((line) => isCapability(line) && line.includes('Capability')),
    extensions,
    ...lines.filter((line) => isCapability(line) && !line.includes('Capability')),
    `MemoryModel Logical ${memoryModel}`,
    'EntryPoint GLCompute %main "main" %localIndex',
    `ExecutionMode %main LocalSize ${workgroupSize} 1 1`,
    ...lines.filter(isDecoration),
    DECORATIONS,
    VARIABLES,
    ...lines.filter((line) => !isCapability(line) && !isDecoration(line)),
    `function %main: void {\n%entry:\n${body}\nReturn\n}`,
    functions,
  ].join('\n');
}
