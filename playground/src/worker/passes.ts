import { PassManager, type PassObserver } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import type { ShaderInput } from '../input.ts';
import type { PipelineName } from '../state.ts';
import { type Diff, diffTexts } from './diff.ts';
import { formatListing, readShader } from './read.ts';

/** One execution of a pass that changed the module. */
export interface PassChange {
  readonly name: string;
  readonly description?: string;
  readonly diff: Diff;
}

export interface PassReport {
  readonly changes: readonly PassChange[];
  /** The passes that ran and never changed the module. */
  readonly idlePassNames: readonly string[];
}

/** Runs `pipeline` on `input`, and compares the listings before and after each pass. */
export function diffPasses(input: ShaderInput, pipeline: PipelineName): PassReport {
  const module = readShader(input, { requiresUniformity: true });
  const changes: PassChange[] = [];
  const passNames = new Set<string>();
  let listing = formatListing(module);
  const observer: PassObserver = {
    afterPass({ pass: { name, description } }, madeProgress) {
      passNames.add(name);
      if (!madeProgress) return;
      const previous = listing;
      listing = formatListing(module);
      changes.push({ name, description, diff: diffTexts(previous, listing) });
    },
  };
  new PassManager([standardPlugin]).run(module, pipeline, { observers: [observer] });
  for (const { name } of changes) passNames.delete(name);
  return { changes, idlePassNames: [...passNames] };
}
