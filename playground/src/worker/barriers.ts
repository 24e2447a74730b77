import { type Instruction, runPasses } from '@fenceline/ir';
import { barriersPipeline, collectExplanations, type Explanation } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { writeWgsl } from '@fenceline/wgsl';
import type { ShaderInput, SpirvInput } from '../input.ts';
import { type Diff, diffTexts } from './diff.ts';
import { formatListing, readShader } from './read.ts';

const WGSL_CONTEXT_LINE_COUNT = 20;

/** What the default pipeline does to a shader. */
export interface BarrierReport {
  readonly explanations: readonly Explanation[];
  /** The messages of the passes, other than remarks. */
  readonly warnings: readonly string[];
  /** The optimised WGSL, or the listing of the optimised SPIR-V. */
  readonly text: string;
  /** The change to the text, if there is one. */
  readonly diff?: Diff;
}

/** Runs the default pipeline on `input`, and explains each decision. */
export function optimizeBarriers(input: ShaderInput): BarrierReport {
  const module = readShader(input, { requiresUniformity: true });
  const isWgsl = input.kind === 'wgsl';
  const original = isWgsl ? input.source : formatListing(module);
  const barriers: Instruction[] = [];
  module.forEachBarrier(({ instruction }) => barriers.push(instruction));
  const { diagnostics } = runPasses(module, barriersPipeline);
  const text = isWgsl ? writeWgsl(original, module, { fileName: input.name }).code : formatListing(module);
  return {
    explanations: collectExplanations(diagnostics, barriers),
    warnings: diagnostics.filter(({ severity }) => severity !== 'remark').map(({ message }) => message),
    text,
    diff: text === original ? undefined : diffTexts(original, text, isWgsl ? WGSL_CONTEXT_LINE_COUNT : undefined),
  };
}

/** Returns the binary after the default pipeline, with its own debug information. */
export function optimizeSpirv({ bytes }: SpirvInput): Uint8Array {
  const module = readSpirv(bytes);
  runPasses(module, barriersPipeline);
  return writeSpirv(module);
}
