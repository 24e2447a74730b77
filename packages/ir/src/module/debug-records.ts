import type { SourceLocation } from '../errors.ts';
import { isDebugInfoSet } from '../grammar/operand-cursor.ts';
import type { Instruction } from './instruction.ts';

/** Whether `instruction` is a line marker or belongs to the non-semantic debug information set. */
export function isDebugInstruction(instruction: Instruction): boolean {
  const opcode = instruction.definition.name;
  if (opcode !== 'ExtInst' && opcode !== 'ExtInstWithForwardRefsKHR') return opcode === 'Line' || opcode === 'NoLine';
  return isDebugInfoSet(String(instruction.getOperand(0).operands[0]));
}

/** Whether the debug instruction `record` sets or clears the current source position. */
export function isLineRecord(record: Instruction): boolean {
  const { opcode, operands } = record;
  return opcode === 'Line' || opcode === 'NoLine' || operands[1] === 'DebugLine' || operands[1] === 'DebugNoLine';
}

/** Returns the source position that the line record `record` sets. */
export function decodeLineRecord(record: Instruction): SourceLocation | undefined {
  if (record.opcode === 'Line') {
    return { file: record.getOperand(0).getString(0), line: record.getLiteral(1), column: record.getLiteral(2) };
  }
  if (record.operands[1] !== 'DebugLine') return undefined;
  return {
    file: record.getOperand(2).getOperand(2).getString(0),
    line: record.getOperand(3).asInteger() ?? 0,
    column: record.getOperand(5).asInteger() ?? 0,
  };
}

/** Whether everything that `record` describes still exists. */
export function isRecordCurrent(record: Instruction): boolean {
  return record.operands.every((operand) => typeof operand !== 'object' || operand.parent !== undefined);
}

/** Moves the debug records of `source` in front of those of `destination`, or drops them when there is none. */
export function transferDebugRecords(source: Instruction, destination: Instruction | undefined): void {
  let records = source.debugRecords;
  if (!records) return;
  source.debugRecords = undefined;
  if (!destination) return;
  if (destination.debugRecords?.some(isLineRecord)) {
    // These line records now cover no instruction. They are last, so the scan stays short.
    while (records.length > 0 && isLineRecord(records.at(-1)!)) records.pop();
  }
  if (destination.debugRecords) records = records.concat(destination.debugRecords);
  destination.debugRecords = records;
}
