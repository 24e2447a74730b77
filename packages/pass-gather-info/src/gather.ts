import {
  type AnalysisProvider,
  createAnalysisProvider,
  type EntryPoint,
  getPointerMode,
  getPointerRoot,
  getStorageClass,
  type Instruction,
  type ModeSet,
  NO_MODES,
  type ShaderModule,
  type StorageClass,
} from '@fenceline/ir';
import { appendToEntry, type Feature, FunctionUsage } from './function-usage.ts';
import { describeInterface, getVariableName } from './interface.ts';
import type { BindingInfo, EntryPointInfo, InterfaceInfo, ShaderInfo } from './shader-info.ts';
import { computeSharedMemoryBytes } from './shared-memory.ts';

type InstructionLists = Map<Instruction, Instruction[]>;

function mergeLists(maps: readonly InstructionLists[]): InstructionLists {
  const merged: InstructionLists = new Map();
  for (const map of maps) {
    for (const [key, values] of map) for (const value of values) appendToEntry(merged, key, value);
  }
  return merged;
}

/** Traces `roots` back through calls and selections, and returns a test for the variables that they may point into. */
function createAccessTest(
  roots: Set<Instruction>,
  opaqueModes: ModeSet,
  argumentsByParameter: InstructionLists,
): (variable: Instruction) => boolean {
  let modes = opaqueModes;
  for (const root of roots) {
    let sources = argumentsByParameter.get(root);
    if (root.opcode === 'Phi' || root.opcode === 'Select') {
      sources = root.getIdOperands().filter(({ type }) => type === root.type);
    }
    for (const source of sources ?? []) roots.add(getPointerRoot(source));
    // A pointer that is loaded or returned may point into any variable of its mode.
    if (!sources && root.function) modes = modes.union([getPointerMode(root)]);
  }
  return (variable) => {
    const mode = getPointerMode(variable);
    return roots.has(variable) || modes.has(mode === 'constant' ? 'image' : mode);
  };
}

function describeBindings(variables: readonly Instruction[], usages: readonly FunctionUsage[]): BindingInfo[] {
  const argumentsByParameter = mergeLists(usages.map((usage) => usage.argumentsByParameter));
  const isRead = createAccessTest(
    new Set(usages.flatMap(({ readRoots }) => [...readRoots])),
    usages.reduce((modes, { opaqueReads }) => modes.union(opaqueReads), NO_MODES),
    argumentsByParameter,
  );
  const isWritten = createAccessTest(
    new Set(usages.flatMap(({ writtenRoots }) => [...writtenRoots])),
    usages.reduce((modes, { opaqueWrites }) => modes.union(opaqueWrites), NO_MODES),
    argumentsByParameter,
  );
  return variables
    .filter((variable) => variable.hasDecoration('Binding'))
    .map((variable) => ({
      set: Number(variable.getDecoration('DescriptorSet')?.[0] ?? 0),
      binding: Number(variable.getDecoration('Binding')![0]),
      name: getVariableName(variable),
      isRead: isRead(variable),
      isWritten: isWritten(variable),
    }))
    .sort((left, right) => left.set - right.set || left.binding - right.binding);
}

function describeEntryPoint(entryPoint: EntryPoint, usages: readonly FunctionUsage[]): EntryPointInfo {
  const hasFeature = (feature: Feature): boolean => usages.some(({ features }) => features.has(feature));
  const globalUsers = mergeLists(usages.map((usage) => usage.globalUsers));
  const variables = entryPoint.function.module.sections.globals
    .toArray()
    .filter((global) => globalUsers.has(global) && global.opcode.includes('Variable'));
  const getVariables = (storageClass: StorageClass): Instruction[] =>
    variables.filter((variable) => getStorageClass(variable) === storageClass);
  const describeVariables = (storageClass: StorageClass): InterfaceInfo[] =>
    getVariables(storageClass).flatMap((variable) => describeInterface(variable, globalUsers.get(variable)!));
  const inputs = describeVariables('Input');
  return {
    name: entryPoint.name,
    stage: entryPoint.stage,
    workgroupSize: entryPoint.getWorkgroupSize()?.map((size) => (typeof size === 'number' ? size : null)),
    usesControlBarrier: hasFeature('control-barrier'),
    usesMemoryBarrier: hasFeature('memory-barrier'),
    usesAtomics: hasFeature('atomic'),
    usesSubgroupOperations: hasFeature('subgroup'),
    usesDiscard: hasFeature('discard'),
    sharedMemoryBytes: computeSharedMemoryBytes(getVariables('Workgroup')),
    bindings: describeBindings(variables, usages),
    inputs: inputs.filter(({ builtIn }) => builtIn === undefined),
    outputs: describeVariables('Output'),
    systemValues: [...new Set(inputs.flatMap(({ builtIn }) => builtIn ?? []))].sort(),
  };
}

/** Returns what each entry point of `module` uses. A pass gives its `analyses`, to share the call graph. */
export function gatherShaderInfo(
  module: ShaderModule,
  analyses: AnalysisProvider = createAnalysisProvider(module),
): ShaderInfo {
  const callGraph = analyses.get('call-graph');
  const usages = new Map(module.functions.map((target) => [target, new FunctionUsage(target)]));
  const entryPoints = module.entryPoints.map((entryPoint) => {
    const reachable = callGraph.getReachableFunctions(entryPoint.function);
    return describeEntryPoint(
      entryPoint,
      reachable.map((target) => usages.get(target)!),
    );
  });
  return { entryPoints };
}
