import { join } from 'node:path';

/** The versions of each kernel that are timed. The first one gives the expected results. */
export const VARIANTS = [
  { directoryName: 'source', tool: 'Source', isPeer: true },
  { directoryName: 'spirv-opt', tool: '`spirv-opt -O`', isPeer: true },
  { directoryName: 'fenceline', tool: '`fenceline opt`', isPeer: false },
] as const;

/** Returns the directory that holds one variant of every kernel, as `KERNEL.spv`. */
export function getVariantDirectory(directory: string, variant: (typeof VARIANTS)[number]['directoryName']): string {
  return join(directory, 'kernels', variant);
}
