import type { ShaderModule } from '@fenceline/ir';
import { getReachableFunctions, getUsedVariables } from '../semantics/check-call-graph.ts';
import type { Program } from '../semantics/check-module.ts';
import type { FunctionDeclaration } from '../syntax/ast.ts';
import { InstanceTable } from './function-instances.ts';
import { FunctionLowering, type LoweringObserver } from './lower-statements.ts';
import { ModuleEmitter } from './module-emitter.ts';
import type { StageInterface } from './stage-interface.ts';

/** Lowers the entry points and everything that they use. The result depends only on `program`, ids included. */
export function lowerModule(program: Program, observer?: LoweringObserver): ShaderModule {
  const globals = new ModuleEmitter(program);
  const instances = new InstanceTable(globals);
  const interfaces = new Map<FunctionDeclaration, StageInterface>();
  for (const declaration of program.unit.declarations) {
    if (declaration.kind === 'fn' && declaration.stage) instances.getInstance(declaration, []);
  }
  for (const instance of instances.instances) {
    const lowering = new FunctionLowering(globals, instances, instance, observer);
    lowering.lowerFunction();
    if (lowering.stageInterface) interfaces.set(instance.declaration, lowering.stageInterface);
  }
  for (const [entryPoint, stageInterface] of interfaces) {
    const variables =
      globals.module.version >= 0x10400 ? [...getUsedVariables(getReachableFunctions([entryPoint]))] : [];
    stageInterface.addEntryPoint(variables.map((variable) => globals.getVariable(variable).root));
  }
  return globals.module;
}
