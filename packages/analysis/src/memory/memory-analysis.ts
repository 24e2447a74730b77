import type {
  AnalysisProvider,
  CallEffects,
  Effects,
  Instruction,
  MemoryMode,
  ModuleAnalysis,
  ShaderFunction,
  ShaderModule,
} from '@fenceline/ir';
import { type AliasAnalysis, aliasAnalysis } from '../alias/alias-analysis.ts';
import { hasBlockDecoration } from '../alias/roots.ts';
import { type BindingAccess, inferBindingAccess } from './binding-access.ts';
import { MemoryEventCollector, type MemoryEvent } from './events.ts';
import { LocationTable, type MemoryLocation } from './locations.ts';
import { MemoryTrace } from './trace.ts';

/** Returns the 8- and 16-bit types that `module` may only load, store and convert, and the composites that hold one. */
function collectStorageOnlyTypes(module: ShaderModule): Set<Instruction> {
  const types = new Set<Instruction>();
  for (let global = module.sections.globals.first; global; global = global.next) {
    const type = global.asType();
    if (type.kind === 'int' && type.width < 32) {
      if (!module.hasCapability(type.width === 8 ? 'Int8' : 'Int16')) types.add(global);
    } else if (type.kind === 'float' && type.width === 16 && type.encoding === undefined) {
      if (!module.hasCapability('Float16')) types.add(global);
    } else if (
      type.kind === 'struct'
        ? type.members.some((member) => types.has(member))
        : 'element' in type && types.has(type.element)
    ) {
      types.add(global);
    }
  }
  return types;
}

/** What the passes that move, merge and delete loads and stores know about a module. Each part is computed on request. */
export class MemoryAnalysis {
  /** The alias analysis. */
  readonly alias: AliasAnalysis;
  private readonly collector: MemoryEventCollector;
  private readonly locations: LocationTable;
  private readonly traces = new Map<ShaderFunction, { trace: MemoryTrace; mutationCount: number }>();
  private callEffects: CallEffects | undefined;
  private bindingAccess: Map<Instruction, BindingAccess> | undefined;
  private storageOnlyTypes: Set<Instruction> | undefined;

  /** Creates the analysis. Passes request {@link memoryAnalysis}. */
  constructor(
    private readonly module: ShaderModule,
    private readonly analyses: AnalysisProvider,
  ) {
    this.alias = analyses.get(aliasAnalysis);
    this.collector = new MemoryEventCollector(module, (instruction) => this.getEffects(instruction));
    this.locations = new LocationTable(this.alias);
  }

  /** Returns the memory events of `target` as it is now. */
  getTrace(target: ShaderFunction): MemoryTrace {
    const cached = this.traces.get(target);
    if (cached?.mutationCount === target.mutationCount) return cached.trace;
    const { events, blockStarts } = this.collector.collect(target);
    const trace = new MemoryTrace(events, blockStarts, this.alias, (load) => this.isReorderable(load));
    this.traces.set(target, { trace, mutationCount: target.mutationCount });
    return trace;
  }

  /** Returns the location that the plain load or store `event` accesses. */
  getLocation(event: MemoryEvent): MemoryLocation {
    return this.locations.getLocation(event.pointer!);
  }

  /** Returns how the module uses each storage buffer and storage image that it accesses, by variable. */
  getBindingAccess(): ReadonlyMap<Instruction, BindingAccess> {
    return (this.bindingAccess ??= inferBindingAccess(
      this.module.functions.flatMap((target) => this.getTrace(target).events),
      this.alias,
      (instruction) => this.getEffects(instruction),
    ));
  }

  /** Whether other invocations can write memory of `mode`. */
  isShared(mode: MemoryMode): boolean {
    return this.collector.sharedModes.has(mode);
  }

  /** Whether the module's capabilities allow `CompositeConstruct` and `CompositeExtract` on `type`. */
  allowsCompositeOperations(type: Instruction): boolean {
    if (type.opcode === 'TypeVector' && type.getOperand(0).operands[0] === 32) return true;
    return !(this.storageOnlyTypes ??= collectStorageOnlyTypes(this.module)).has(type);
  }

  private isReorderable({ mode, pointer }: MemoryEvent): boolean {
    if (mode !== 'ssbo') return false;
    const { root } = this.alias.getPath(pointer!);
    return hasBlockDecoration(root, 'NonWritable') && this.getBindingAccess().get(root)?.isReorderable === true;
  }

  private getEffects(instruction: Instruction): Effects {
    const effects = instruction.getEffects();
    if (!effects.isOpaque || instruction.getCallees().length === 0) return effects;
    return (this.callEffects ??= this.analyses.get('call-effects')).getEffects(instruction);
  }
}

/** Computes {@link MemoryAnalysis}. A pass may keep the result while it rewrites loads and stores. */
export const memoryAnalysis: ModuleAnalysis<MemoryAnalysis> = {
  name: 'memory',
  scope: 'module',
  compute: (module, analyses) => new MemoryAnalysis(module, analyses),
  // The result holds nothing but caches.
  isEqual: () => true,
};
