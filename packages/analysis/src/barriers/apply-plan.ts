import {
  type AnalysisProvider,
  areBarriersEqual,
  type Block,
  Builder,
  cloneFunction,
  formatBarrier,
  type Instruction,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { findPreheader } from '../conflicts/sync-graph.ts';
import { createIdAllocator } from '../memoize.ts';
import type { BarrierDecision } from './decisions.ts';

/** Whether `decision` differs from the input. */
export function isBarrierChanged({ original, planned }: BarrierDecision): boolean {
  return original && planned ? !areBarriersEqual(original, planned) : original !== planned;
}

/** A function as one call path reaches it, with the changes that it needs there and further down. */
class Instance {
  readonly changes: BarrierDecision[] = [];
  readonly callees = new Map<Instruction, Instance>();
  /** The instance with the same changes whose function this one shares. */
  variant: Instance = this;
  /** For a variant: the function that gets the changes, and the counterparts of instructions in it if it is a clone. */
  result: { target: ShaderFunction; copies?: Map<Instruction, Instruction> };

  constructor(readonly target: ShaderFunction) {
    this.result = { target };
  }
}

/** Returns the instances that `changes` concern, each before its callees, and which of them no call path leads to. */
function buildInstances(changes: readonly BarrierDecision[]): { instances: Instance[]; roots: Set<Instance> } {
  const instances: Instance[] = [];
  const roots = new Map<ShaderFunction, Instance>();
  const getInstance = <Key>(map: Map<Key, Instance>, key: Key, target: ShaderFunction): Instance => {
    if (!map.has(key)) map.set(key, instances[instances.push(new Instance(target)) - 1]!);
    return map.get(key)!;
  };
  for (const change of changes) {
    const outermost = (change.callPath[0] ?? change.anchor).function!;
    let instance = getInstance(roots, outermost, outermost);
    for (const call of change.callPath) instance = getInstance(instance.callees, call, call.getCallees()[0]!);
    instance.changes.push(change);
  }
  return { instances, roots: new Set(roots.values()) };
}

/** Groups instances with equal changes, and returns one of each group. */
function findVariants(instances: readonly Instance[]): Instance[] {
  const getId = createIdAllocator();
  const variants = new Map<string, Instance>();
  for (const instance of instances.toReversed()) {
    const parts = instance.changes.map(
      ({ anchor, position, planned }) => `${getId(anchor)} ${position} ${planned && formatBarrier(planned)}`,
    );
    for (const [call, callee] of instance.callees) parts.push(`${getId(call)} ${getId(callee.variant)}`);
    const key = `${getId(instance.target)}:${parts.sort().join()}`;
    instance.variant = variants.get(key) ?? instance;
    variants.set(key, instance.variant);
  }
  return [...variants.values()];
}

/** Returns the functions that some call must still reach unchanged. */
function findUnchangedCallees(
  module: ShaderModule,
  variants: readonly Instance[],
  roots: ReadonlySet<Instance>,
  analyses: AnalysisProvider,
): Set<ShaderFunction> {
  const callGraph = analyses.get('call-graph');
  const changedRoots = new Set([...roots].map(({ target }) => target));
  const unchanged = module.entryPoints
    .map((entryPoint) => entryPoint.function)
    .filter((target) => !changedRoots.has(target));
  for (const { target, callees } of variants) {
    target.forEachInstruction((instruction) => {
      if (!callees.has(instruction)) unchanged.push(...instruction.getCallees());
    });
  }
  return new Set(callGraph.getReachableFunctions(...new Set(unchanged)));
}

function applyChange({ position, planned }: BarrierDecision, anchor: Instruction, preheader: Block | undefined): void {
  if (position === 'existing') return planned ? anchor.asBarrier()!.update(planned) : anchor.remove();
  const builder = new Builder(anchor.function!.module);
  if (position === 'before-loop') builder.setCursorAtEnd(preheader!);
  else builder.setCursorAtStart(anchor.block!.mergeBlock!);
  builder.location = anchor.location;
  builder.createBarrier(planned!);
}

/** Carries out `decisions`, and clones each function whose calls need different barriers. */
export function applyBarrierPlan(
  module: ShaderModule,
  analyses: AnalysisProvider,
  decisions: readonly BarrierDecision[],
): void {
  const changes = decisions.filter(isBarrierChanged);
  if (changes.length === 0) return;
  const { instances, roots } = buildInstances(changes);
  const variants = findVariants(instances);
  const taken = findUnchangedCallees(module, variants, roots, analyses);
  const preheaders = new Map(
    changes
      .map(
        ({ anchor, position }) =>
          [anchor, position === 'before-loop' ? findPreheader(anchor.block!, analyses) : undefined] as const,
      )
      .filter(([, block]) => block),
  );

  // All clones are made before any change, so that each starts from the input.
  for (const variant of variants) {
    if (taken.has(variant.target) && !roots.has(variant)) {
      const copies = new Map<Instruction, Instruction>();
      variant.result = {
        target: cloneFunction(variant.target, (original, copy) => copies.set(original, copy)),
        copies,
      };
    }
    taken.add(variant.target);
  }
  for (const { changes: ownChanges, callees, result } of variants) {
    const getCopy = (instruction: Instruction): Instruction => result.copies?.get(instruction) ?? instruction;
    for (const [call, callee] of callees) getCopy(call).setOperand(0, callee.variant.result.target.declaration);
    for (const change of ownChanges) {
      const preheader = preheaders.get(change.anchor);
      applyChange(change, getCopy(change.anchor), preheader && getCopy(preheader.label).block);
    }
  }
}
