import { isRecordCurrent } from './debug-records.ts';
import type { Instruction } from './instruction.ts';
import type { InstructionList } from './instruction-list.ts';
import type { ShaderModule } from './module.ts';

/** The parts of a module before its functions, in SPIR-V's order. */
export const SECTION_NAMES = [
  'capabilities',
  'extensions',
  'imports',
  'memoryModel',
  'entryPoints',
  'executionModes',
  'sources',
  'names',
  'processes',
  'decorations',
  'globals',
] as const;

/** A part of a module before its functions. */
export type SectionName = (typeof SECTION_NAMES)[number];

/** Returns the section that holds `instruction` when it is outside a function. */
export function getSectionName(instruction: Instruction): SectionName {
  const { category, name } = instruction.definition;
  if (category === 'Type-Declaration' || category === 'Constant-Creation') return 'globals';
  if (category === 'Annotation') return 'decorations';
  switch (name) {
    case 'Name':
    case 'MemberName':
      return 'names';
    case 'Capability':
      return 'capabilities';
    case 'Extension':
      return 'extensions';
    case 'ExtInstImport':
      return 'imports';
    case 'MemoryModel':
      return 'memoryModel';
    case 'EntryPoint':
      return 'entryPoints';
    case 'ExecutionMode':
    case 'ExecutionModeId':
    case 'SamplerImageAddressingModeNV':
      return 'executionModes';
    case 'String':
    case 'Source':
    case 'SourceContinued':
    case 'SourceExtension':
      return 'sources';
    case 'ModuleProcessed':
      return 'processes';
    default:
      return 'globals';
  }
}

/** Calls `visit` on every instruction of `module`, labels and merges included, in the order of the binary form. */
export function forEachInLayoutOrder(
  module: ShaderModule,
  visit: (instruction: Instruction) => void,
  includeDebugRecords: boolean,
): void {
  const visitRecords = (records: readonly Instruction[]): void => {
    if (!includeDebugRecords) return;
    for (const record of records) if (module.hasUnknownInstructions || isRecordCurrent(record)) visit(record);
  };
  const visitWithRecords = (instruction: Instruction): void => {
    if (instruction.debugRecords !== undefined) visitRecords(instruction.debugRecords);
    visit(instruction);
  };
  const visitList = (list: InstructionList, merge?: Instruction): void => {
    for (let instruction = list.first; instruction !== undefined; instruction = instruction.next) {
      if (merge !== undefined && instruction.next === undefined) visitWithRecords(merge);
      visitWithRecords(instruction);
    }
  };

  for (const name of SECTION_NAMES) visitList(module.sections[name]);
  for (const { declaration, parameters, entryBlock, end } of module.functions) {
    visitWithRecords(declaration);
    visitList(parameters);
    for (let block = entryBlock; block !== undefined; block = block.nextBlock) {
      visitWithRecords(block.label);
      visitList(block, block.merge);
    }
    visitWithRecords(end);
  }
  visitRecords(module.trailingDebugRecords);
}
