import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { PassManager, type ShaderModule } from '@fenceline/ir';
import { gatherShaderInfo } from '@fenceline/pass-gather-info';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { applyWgslGuarantees, readWgsl, writeWgsl } from '@fenceline/wgsl';

/** A SPIR-V binary or WGSL text. */
export type ScalingInput = Uint8Array | string;

const manager = new PassManager([standardPlugin, intelPlugin, nakPlugin]);

function readModule(input: ScalingInput): ShaderModule {
  return typeof input === 'string' ? readWgsl(input) : readSpirv(input);
}

function optimize(input: ScalingInput, pipeline: string): unknown {
  const module = readModule(input);
  manager.run(module, pipeline);
  if (typeof input === 'string' && pipeline === 'barriers') return writeWgsl(input, module);
  if (typeof input === 'string') applyWgslGuarantees(module);
  return writeSpirv(module);
}

/** What each command does with one input, less the file access. */
export const COMMANDS: Readonly<Record<string, (input: ScalingInput) => unknown>> = {
  info: (input) => gatherShaderInfo(readModule(input)),
  'opt barriers': (input) => optimize(input, 'barriers'),
  'opt all': (input) => optimize(input, 'all'),
  'lower intel-tgl': (input) => manager.lower(readModule(input), 'intel-tgl'),
  'lower nak-sm75': (input) => manager.lower(readModule(input), 'nak-sm75'),
};
