import type { Instruction } from '@fenceline/ir';
import { type ElementName, nameElement } from '../analysis/layout.ts';
import type { Participant, TraceEvent, Violation } from '../types.ts';
import type { ClockSpace } from './clock.ts';
import type { Invocation } from './invocation.ts';
import type { Region } from './region.ts';
import type { AccessSite } from './sites.ts';

/** Names the element at `offset` of `region` as `site` sees it. */
export function nameAccess(site: AccessSite, region: Region, offset: number, size: number): ElementName {
  const { variable, layout } = site.variable ? site : region.slot;
  if (region.slot.kind !== 'image') return nameElement(variable, layout, offset, size);
  const [width, height, depth] = region.extent;
  const texel = Math.floor(offset / (region.size / (width * height * depth)));
  const coordinates = [texel % width, Math.floor(texel / width) % height, Math.floor(texel / (width * height))];
  const name = nameElement(variable, undefined, 0, 0).variable;
  return { variable: name, element: `${name}(${coordinates.slice(0, depth > 1 ? 3 : 2).join(', ')})` };
}

/** Collects the violations and the trace of one run. */
export class ViolationLog {
  readonly violations: Violation[] = [];
  readonly trace: TraceEvent[] = [];
  private readonly reported = new Map<Instruction, Map<Instruction, string[]>>();
  private hasDiverged = false;

  constructor(private readonly clocks: ClockSpace) {}

  /** Describes the invocation with index `id` in the dispatch. */
  createParticipant(id: number, { instruction, action }: Pick<Participant, 'instruction' | 'action'>): Participant {
    const { workgroupSize, subgroupSize } = this.clocks;
    const invocation = id % workgroupSize;
    return {
      instruction,
      action,
      workgroup: Math.floor(id / workgroupSize),
      subgroup: Math.floor(invocation / subgroupSize),
      invocation,
    };
  }

  /** Whether this is the first violation of `kind` between the instructions `first` and `second`, in this order. */
  isNew(kind: string, first: Instruction, second: Instruction): boolean {
    let partners = this.reported.get(first);
    if (!partners) this.reported.set(first, (partners = new Map()));
    const kinds = partners.get(second);
    if (kinds?.includes(kind)) return false;
    partners.set(second, [...(kinds ?? []), kind]);
    return true;
  }

  /** Adds a violation. */
  add(violation: Omit<Violation, 'followsDivergence'>): void {
    this.violations.push({ ...violation, followsDivergence: this.hasDiverged });
  }

  /** Reports that `absent` does not execute the barrier at which `waiting` waits. */
  addDivergence(waiting: Invocation, absent: Invocation): void {
    const { instruction } = waiting.site!;
    if (this.isNew('divergent-barrier', instruction, instruction)) {
      const participants = [
        this.createParticipant(waiting.id, { instruction, action: 'barrier' }),
        this.createParticipant(absent.id, { instruction, action: 'absent' }),
      ];
      this.add({ kind: 'divergent-barrier', participants });
    }
    this.hasDiverged = true;
  }
}
