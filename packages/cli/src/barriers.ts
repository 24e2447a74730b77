import {
  type BarrierFields,
  formatBarrier,
  type Instruction,
  type ShaderModule,
  type SourceLocation,
} from '@fenceline/ir';
import { formatLocation } from './diagnostics.ts';
import type { Colors } from './terminal/terminal.ts';
import { formatTable } from './terminal/text.ts';

/** The numbers of barriers with and without an execution scope. */
export interface BarrierCounts {
  controlBarriers: number;
  memoryBarriers: number;
}

/** The barriers of a module in layout order. */
export type BarrierListing = { function: string; location?: SourceLocation; barrier: string }[];

/** Calls `visit` on each scoped or legacy barrier. */
function forEachBarrier(module: ShaderModule, visit: (fields: BarrierFields, instruction: Instruction) => void): void {
  module.forEachInstruction((instruction) => {
    if (!instruction.definition.intrinsic) return;
    const { barrier } = instruction.getEffects();
    if (barrier) visit(barrier, instruction);
  });
}

/** Counts the barriers of `module`. */
export function countBarriers(module: ShaderModule): BarrierCounts {
  const counts = { controlBarriers: 0, memoryBarriers: 0 };
  forEachBarrier(
    module,
    ({ executionScope }) => counts[executionScope === 'none' ? 'memoryBarriers' : 'controlBarriers']++,
  );
  return counts;
}

/** Lists the barriers of `module`. */
export function listBarriers(module: ShaderModule): BarrierListing {
  const listing: BarrierListing = [];
  forEachBarrier(module, (fields, { function: owner, location }) =>
    listing.push({ function: owner!.name, location, barrier: formatBarrier(fields) }),
  );
  return listing;
}

/** Formats the barriers of the input `label` before and after a pipeline. */
export function formatListings(label: string, listings: Record<string, BarrierListing>, { bold }: Colors): string {
  const sections = Object.entries(listings).map(([phase, listing]) => {
    const rows = listing.map((entry) => [
      entry.location ? formatLocation(entry.location) : entry.function,
      entry.barrier,
    ]);
    return `${bold(`${label}: barriers ${phase}`)}\n${formatTable(rows) || '  none\n'}`;
  });
  return sections.join('');
}
