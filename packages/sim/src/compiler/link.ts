import type { Executable } from '../runtime/machine.ts';
import { FunctionCompiler } from './function-compiler.ts';
import type { Program } from './program.ts';

/** Compiles the functions that the entry point of `program` calls, and evaluates the code. */
export function linkProgram(program: Program): Executable {
  const { module, resources, externals } = program;
  const entryName = program.requestFunction(program.entryPoint.function);
  let code = '';
  for (const target of program.functions) code += new FunctionCompiler(program, target).compile();
  const declarations = externals.values.map((_, index) => `var x${index}=X[${index}];`).join('');
  // The globals are parameters because lookups through a sandbox's global object are slow.
  const factory = new Function(
    'X',
    'Math',
    'BigInt',
    'Number',
    `"use strict";${declarations}${code}return ${entryName};`,
  );
  const run = factory(externals.values, Math, BigInt, Number) as (
    ...operands: unknown[]
  ) => ReturnType<Executable['start']>;
  return {
    start: (machine, invocation) => {
      for (const [firstCell, scalars] of program.initializers)
        scalars.forEach((scalar, index) => (invocation.memory[firstCell + index] = scalar));
      return run(machine, invocation, 0);
    },
    workgroupSize: program.workgroupSize,
    slots: resources.slots,
    addressSlot: resources.addressSlot,
    channels: resources.channels,
    accessSites: program.sites.accessSites,
    builtIns: program.builtIns,
    cellCount: program.cellCount,
    blockCount: program.blockIndices.size,
    hasImplicitAcquire: !module.usesVulkanMemoryModel,
    isTracing: program.options.trace ?? false,
  };
}
