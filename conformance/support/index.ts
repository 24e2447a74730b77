export type { GlslStage, VulkanEnvironment } from './glslang-library.ts';
export * from './glslang.ts';
export * from './inputs.ts';
export { installDependencies } from './install.ts';
export * from './paths.ts';
export * from './process.ts';
export * from './random.ts';
export * from './spirv-tools.ts';
export * from './sweep.ts';
