import type { Decoration } from '../grammar/grammar.generated.ts';
import type { Instruction, Operand } from './instruction.ts';

/** Whether `instruction` names or decorates other instructions. */
export function isAnnotation(instruction: Instruction): boolean {
  const { category, name } = instruction.definition;
  return name === 'Name' || name === 'MemberName' || (category === 'Annotation' && name !== 'DecorationGroup');
}

function isGroupApplication(annotation: Instruction): boolean {
  return annotation.opcode === 'GroupDecorate' || annotation.opcode === 'GroupMemberDecorate';
}

/** Lists `annotation` on each of its targets. */
export function attachAnnotation(annotation: Instruction): void {
  if (!isGroupApplication(annotation)) return addAnnotation(annotation.getOperand(0), annotation);
  for (const target of annotation.getIdOperands(1)) addAnnotation(target, annotation);
}

function addAnnotation(target: Instruction, annotation: Instruction): void {
  if (target.annotations === undefined) target.annotations = [annotation];
  else target.annotations.push(annotation);
}

/** Removes the annotations of `instruction`; or, if it is an annotation, takes it off its target's list. */
export function removeAnnotations(instruction: Instruction): void {
  if (isAnnotation(instruction)) {
    for (const target of instruction.getIdOperands()) {
      target.annotations = target.annotations?.filter((annotation) => annotation !== instruction);
    }
  }
  if (!instruction.annotations) return;
  for (const annotation of instruction.annotations) {
    if (!isGroupApplication(annotation)) {
      annotation.parent?.unlink(annotation);
      continue;
    }
    const isTargetOrItsMember = (operand: Operand, index: number): boolean =>
      operand === instruction || (typeof operand === 'number' && annotation.operands[index - 1] === instruction);
    annotation.setOperands(annotation.operands.filter((operand, index) => !isTargetOrItsMember(operand, index)));
  }
  instruction.annotations = undefined;
}

function appliesGroupTo(application: Instruction, target: Instruction, memberIndex: number | undefined): boolean {
  const { operands } = application;
  if (application.opcode === 'GroupDecorate') return memberIndex === undefined;
  return operands.some((operand, index) => operand === target && operands[index + 1] === memberIndex);
}

/** Returns the operands of `decoration` on `target`, or on its member `memberIndex`. */
export function findDecoration(
  target: Instruction,
  decoration: Decoration,
  memberIndex: number | undefined,
): readonly Operand[] | undefined {
  for (const annotation of target.annotations ?? []) {
    const { operands } = annotation;
    switch (annotation.opcode) {
      case 'Decorate':
      case 'DecorateId':
      case 'DecorateString':
        if (memberIndex === undefined && operands[1] === decoration) return operands.slice(2);
        break;
      case 'MemberDecorate':
      case 'MemberDecorateString':
      case 'MemberDecorateIdEXT':
        if (operands[1] === memberIndex && operands[2] === decoration) return operands.slice(3);
        break;
      case 'GroupDecorate':
      case 'GroupMemberDecorate': {
        const group = annotation.getOperand(0);
        const applies = target.opcode !== 'DecorationGroup' && appliesGroupTo(annotation, target, memberIndex);
        const found = applies && group.opcode === 'DecorationGroup' && findDecoration(group, decoration, undefined);
        if (found) return found;
      }
    }
  }
  return undefined;
}
