import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { checkModule } from '@fenceline/check';
import {
  isInputError,
  parseModule,
  PassManager,
  printModule,
  requireValidModule,
  type ShaderModule,
} from '@fenceline/ir';
import { gatherShaderInfo } from '@fenceline/pass-gather-info';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { applyWgslGuarantees } from '@fenceline/wgsl';
import type { FuzzFormat } from './formats.ts';

/** An input that ended in something other than a result or an `InputError`. */
export interface FuzzFailure {
  readonly index: number;
  readonly stage: string;
  /** The stack trace, or a description of a hang or a crash. */
  readonly description: string;
}

/** What became of one input. */
export type FuzzOutcome = 'rejected' | 'accepted' | 'processed' | FuzzFailure;

const CHECK_TIMEOUT = 20;

const manager = new PassManager([standardPlugin, intelPlugin, nakPlugin]);

/** Throws an internal error if `read` rejects what Fenceline itself wrote, or if that is written differently. */
function requireRoundTrip<Data extends Uint8Array | string>(
  module: ShaderModule,
  write: (module: ShaderModule) => Data,
  read: (data: Data) => ShaderModule,
): void {
  const data = write(module);
  try {
    if (!Buffer.from(write(read(data))).equals(Buffer.from(data))) throw new Error('the second output differs');
  } catch (error) {
    throw new Error(`the output does not round-trip: ${(error as Error).message}`, { cause: error });
  }
}

const STAGES: Record<string, (module: ShaderModule) => unknown> = {
  write(module) {
    if (module.sourceLanguage === 'wgsl') applyWgslGuarantees(module);
    requireRoundTrip(module, writeSpirv, readSpirv);
  },
  print: (module) => requireRoundTrip(module, printModule, parseModule),
  info: gatherShaderInfo,
  barriers: (module) => writeSpirv((manager.run(module, 'barriers'), module)),
  all: (module) => writeSpirv((manager.run(module, 'all'), module)),
  intel: (module) => manager.lower(module, 'intel-tgl'),
  nak: (module) => manager.lower(module, 'nak-sm75'),
  check: (module) => checkModule(module, { timeout: CHECK_TIMEOUT }),
};

/** Like the command line, this blames an internal error on the input if the validator rejects that. */
function runStage(stage: string, read: () => ShaderModule): void {
  try {
    STAGES[stage]!(read());
  } catch (error) {
    const module = read();
    if (!isInputError(error) && module.sourceLanguage !== 'wgsl') requireValidModule(module);
    throw error;
  }
}

function createFailure(index: number, stage: string, error: unknown): FuzzFailure {
  const { name, stack, cause } = error as Error;
  return { index, stage, description: (name === 'PassError' && (cause as Error | undefined)?.stack) || String(stack) };
}

/** Reads the input `index`. If that is accepted and `index` is a multiple of `stageInterval`, runs every later stage. */
export function runFuzzInput(format: FuzzFormat, index: number, stageInterval: number): FuzzOutcome {
  const input = format.createInput(index);
  try {
    format.read(input);
  } catch (error) {
    return isInputError(error) && format.isLocated(error) ? 'rejected' : createFailure(index, 'read', error);
  }
  if (index % stageInterval !== 0) return 'accepted';
  for (const stage of Object.keys(STAGES)) {
    try {
      runStage(stage, () => format.read(input));
    } catch (error) {
      if (!isInputError(error)) return createFailure(index, stage, error);
    }
  }
  return 'processed';
}
