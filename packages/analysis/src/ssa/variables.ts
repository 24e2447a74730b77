import {
  type AnalysisProvider,
  getPointeeType,
  type Instruction,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { promoteToSsa } from './promotion.ts';

/** Whether `type` itself, whatever it contains, may be the type of a phi. */
function isValueType(type: Instruction): boolean {
  const description = type.asType();
  if (description.kind === 'pointer') return description.storageClass === 'PhysicalStorageBuffer';
  return description.kind !== 'other' || type.opcode === 'TypeTensorLayoutNV' || type.opcode === 'TypeTensorViewNV';
}

/** Returns the types that no phi may have: handles, logical pointers and the aggregates that contain them. */
export function findOpaqueTypes(module: ShaderModule): Set<Instruction> {
  const opaqueTypes = new Set<Instruction>();
  for (let type = module.sections.globals.first; type !== undefined; type = type.next) {
    if (type.definition.category !== 'Type-Declaration' && !type.opcode.startsWith('Type')) continue;
    const isAggregate = type.opcode === 'TypeStruct' || type.opcode === 'TypeArray';
    const containsOpaque = isAggregate && type.operands.some((operand) => opaqueTypes.has(operand as Instruction));
    if (containsOpaque || !isValueType(type)) opaqueTypes.add(type);
  }
  return opaqueTypes;
}

/** Returns the `Private` variables that one entry function alone uses, by function. It runs once per invocation. */
function findLocalPrivates(module: ShaderModule): Map<ShaderFunction, Instruction[]> {
  const result = new Map<ShaderFunction, Instruction[]>();
  const variables = module.variables;
  const users = new Map<unknown, ShaderFunction | 'none' | 'several'>();
  for (const variable of variables) if (variable.operands[0] === 'Private') users.set(variable, 'none');
  if (users.size === 0) return result;

  for (const entryPoint of module.entryPoints) result.set(entryPoint.function, []);
  const visitOperands = (instruction: Instruction): void => {
    for (const operand of instruction.operands) {
      if (typeof operand !== 'object') continue;
      if (operand.opcode === 'Function') result.delete(operand.function!);
      const user = operand.opcode === 'Variable' ? users.get(operand) : undefined;
      if (user && user !== instruction.function)
        users.set(operand, (user === 'none' && instruction.function) || 'several');
    }
  };
  module.sections.globals.forEach((declaration) => void (declaration.isDebug || visitOperands(declaration)));
  module.forEachInstruction(visitOperands);
  for (const [variable, user] of users) if (typeof user === 'object') result.get(user)?.push(variable as Instruction);
  return result;
}

/** Takes removed global variables out of the entry points' interfaces and of the global debug information. */
export function removeStaleReferences(module: ShaderModule): void {
  const isRemoved = (operand: unknown): boolean => typeof operand === 'object' && (operand as Instruction).isRemoved;
  module.sections.entryPoints.forEach((entryPoint) => {
    const { operands } = entryPoint;
    if (operands.some(isRemoved)) entryPoint.setOperands(operands.filter((operand) => !isRemoved(operand)));
  });
  const { globals } = module.sections;
  let placeholder: Instruction | undefined;
  globals.forEach((declaration) => {
    if (!declaration.isDebug || !declaration.operands.some(isRemoved)) return;
    if (!placeholder) {
      placeholder = module.createInstruction('ExtInst', declaration.type, [declaration.operands[0]!, 'DebugInfoNone']);
      globals.insert(placeholder, declaration);
    }
    declaration.setOperands(declaration.operands.map((operand) => (isRemoved(operand) ? placeholder! : operand)));
  });
}

/** Promotes local variables, and the `Private` variables that only one entry function uses, to SSA values. */
export function promoteVariables(module: ShaderModule, analyses: AnalysisProvider): void {
  const privates = findLocalPrivates(module);
  let opaqueTypes: Set<Instruction> | undefined;
  const isPromotable = (variable: Instruction): boolean => {
    const type = getPointeeType(variable);
    opaqueTypes ??= findOpaqueTypes(module);
    return type !== undefined && !opaqueTypes.has(type) && !variable.hasDecoration('Volatile');
  };
  promoteToSsa(module, analyses, {
    loadOpcode: 'Load',
    storeOpcode: 'Store',
    getValueType: (variable) => getPointeeType(variable)!,
    listDeclarations(target) {
      const variables = [...(privates.get(target) ?? [])];
      for (let variable = target.entryBlock?.first; variable?.opcode === 'Variable'; variable = variable.next) {
        variables.push(variable);
      }
      return variables.filter(isPromotable);
    },
  });
  if (privates.size > 0) removeStaleReferences(module);
}
