import type { Instruction, ShaderModule, SourceLocation } from '@fenceline/ir';

function listSources(module: ShaderModule): Instruction[] {
  return module.sections.sources.toArray().filter(({ opcode, operands }) => opcode === 'Source' && operands.length > 2);
}

/** Returns the names of the files whose text glslang embedded: the shader, then those that it includes. */
export function listSourceFiles(module: ShaderModule): string[] {
  return listSources(module).map((source) => source.getOperand(2).getString(0));
}

/** Replaces each file name in the debug information of `module` with the result of `getName`. */
export function renameSourceFiles(module: ShaderModule, getName: (file: string) => string): void {
  const names = new Map(listSourceFiles(module).map((file) => [file, getName(file)]));
  if ([...names].every(([file, name]) => file === name)) return;
  for (const file of new Set(listSources(module).map((source) => source.getOperand(2)))) {
    file.setOperand(0, names.get(file.getString(0))!);
  }
  // The instructions of one line share a location object, and the printer compares them by identity.
  const renamed = new Map<SourceLocation, SourceLocation>();
  module.forEachInLayoutOrder((instruction) => {
    const { location } = instruction;
    if (!location) return;
    if (!renamed.has(location)) renamed.set(location, { ...location, file: names.get(location.file) ?? location.file });
    instruction.location = renamed.get(location);
  });
}

/** Removes what `glslang -g` adds to a binary. The instructions keep their `location`. */
export function stripDebugInfo(module: ShaderModule): void {
  const sources = listSources(module);
  const files = new Set(sources.map((source) => source.getOperand(2)));
  module.forEachInLayoutOrder(
    (instruction) => {
      for (const record of instruction.debugRecords ?? [])
        if (record.opcode === 'Line') files.add(record.getOperand(0));
      instruction.debugRecords = undefined;
    },
    { includeDebugRecords: false },
  );
  module.trailingDebugRecords = [];
  const [first, ...included] = sources;
  first?.setOperands(first.operands.slice(0, 2));
  const continuations = module.sections.sources.toArray().filter(({ opcode }) => opcode === 'SourceContinued');
  for (const instruction of [...included, ...continuations, ...files, ...module.sections.processes])
    instruction.remove();
}
