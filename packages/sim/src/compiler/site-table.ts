import {
  type BarrierFields,
  createBarrierFields,
  getWiderScope,
  type Instruction,
  type MemoryAccess,
  type MemoryOrdering,
} from '@fenceline/ir';
import type { Layout } from '../analysis/layout.ts';
import {
  type AccessSite,
  type BarrierSite,
  type ChannelOrdering,
  getLevel,
  Level,
  LOAD_FAMILY,
  STORE_FAMILY,
} from '../runtime/sites.ts';
import type { Program } from './program.ts';
import { getAccessLevel } from './resource-table.ts';

/** Atomics of one family commute. The first two are {@link LOAD_FAMILY} and {@link STORE_FAMILY}. */
const FAMILY_PATTERNS = [
  /Load/,
  /Store|Clear/,
  /Add|Sub|crement/,
  /Min/,
  /Max/,
  /Compare|Test/,
  /And/,
  /Xor/,
  /Or/,
  /Exchange/,
];

/** Describes the barriers and the tracked accesses of a program for the detector. */
export class SiteTable {
  readonly accessSites: AccessSite[] = [];

  constructor(private readonly program: Program) {}

  /** Adds the site of `access`, and returns its index. */
  addAccess(access: MemoryAccess, variable: Instruction | undefined, layout: Layout | undefined): number {
    const { instruction, atomicOrdering } = access;
    const { module, control, graph } = this.program;
    const level = getAccessLevel(access);
    const family = atomicOrdering ? 1 << FAMILY_PATTERNS.findIndex((pattern) => pattern.test(instruction.opcode)) : 0;
    const isOrdering = atomicOrdering !== undefined && !atomicOrdering.semantics.isEmpty;
    const site: AccessSite = {
      instruction,
      action: atomicOrdering ? 'atomic' : access.isWrite ? 'write' : 'read',
      variable,
      layout,
      isPrivate: module.usesVulkanMemoryModel && !access.isNonPrivate,
      isIncoherent: !module.usesVulkanMemoryModel && !atomicOrdering && !access.isCoherent && !access.isVolatile,
      level,
      family,
      isSynchronizing:
        isOrdering ||
        /Compare|Test/.test(instruction.opcode) ||
        ((family === LOAD_FAMILY || family > STORE_FAMILY) && control.isPolled(instruction)),
      isObserved: family !== 0 && graph.usedValues.has(instruction),
      orderings: atomicOrdering ? this.getOrderings(atomicOrdering, level, Level.none) : [],
    };
    return this.accessSites.push(site) - 1;
  }

  /** Returns the site of the barrier `instruction` with `fields`. */
  createBarrier(instruction: Instruction, fields: BarrierFields): BarrierSite {
    const executionLevel = Math.min(getLevel(fields.executionScope), Level.workgroup);
    const orderings = this.getOrderings(fields, getLevel(fields.memoryScope), executionLevel);
    if (executionLevel !== Level.workgroup || !this.program.entryPoint.hasSharedOutputs)
      return { instruction, executionLevel, orderings };
    // In these stages a control barrier always orders the outputs.
    const memoryScope = getWiderScope(fields.memoryScope, 'workgroup');
    const implied = createBarrierFields({ semantics: ['acquire', 'release'], modes: ['output'] });
    const outputOrderings = this.getOrderings(implied, getLevel(memoryScope), executionLevel);
    const { channels } = this.program.resources;
    return {
      instruction,
      executionLevel,
      orderings: orderings.map((ordering, index) =>
        channels[index]!.modes.includes('output') ? outputOrderings[index]! : ordering,
      ),
    };
  }

  private getOrderings({ semantics, modes }: MemoryOrdering, level: number, executionLevel: number): ChannelOrdering[] {
    return this.program.resources.channels.map((channel) => {
      if (channel.modes.length === 0)
        return {
          releaseLevel: executionLevel,
          acquireLevel: executionLevel,
          releasesOwnAccesses: true,
          makesVisible: false,
        };
      const isNamed = modes.hasAny(channel.modes);
      return {
        releaseLevel: isNamed && semantics.has('release') ? level : Level.none,
        acquireLevel: isNamed && semantics.has('acquire') ? level : Level.none,
        releasesOwnAccesses: !channel.isAvailability || semantics.has('make-available'),
        makesVisible: isNamed && semantics.has('make-visible'),
      };
    });
  }
}
