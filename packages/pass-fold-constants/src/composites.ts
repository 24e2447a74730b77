// Each function returns a value that equals its instruction: another one, or the instruction itself after a rewrite.
import { findElement, getElementCount } from '@fenceline/analysis';
import type { Instruction } from '@fenceline/ir';
import { isFixedConstant } from './constants.ts';

/** The most inserts that one search passes, which keeps the pass linear on long chains. */
const MAX_SEARCH_DEPTH = 64;
/** The most elements of a constructor that replaces inserts. */
const MAX_CONSTRUCT_COUNT = 16;

/** A part of a value: `path` lists the indices that select it. */
interface Selection {
  readonly composite: Instruction;
  readonly path: readonly number[];
}

function getComponentCount(value: Instruction): number {
  return value.type!.opcode === 'TypeVector' ? value.type!.getLiteral(1) : 1;
}

/** Returns the component at `index` of the concatenation of the scalars and vectors `parts`. */
function selectComponent(parts: readonly Instruction[], index: number): Selection | undefined {
  for (const part of parts) {
    const count = getComponentCount(part);
    if (index < count) return { composite: part, path: count === 1 ? [] : [index] };
    index -= count;
  }
  return undefined;
}

/** Returns the same part as a part of one of the operands of its composite. */
function findSource({ composite, path }: Selection): Selection | undefined {
  const { opcode, operands } = composite;
  const index = path[0]!;
  if (opcode === 'CompositeInsert') {
    for (let depth = 0; depth < operands.length - 2; depth++) {
      if (depth === path.length) return undefined;
      if (operands[depth + 2] !== path[depth]) return { composite: composite.getOperand(1), path };
    }
    return { composite: composite.getOperand(0), path: path.slice(operands.length - 2) };
  }
  if (opcode === 'VectorShuffle') return selectComponent(composite.getIdOperands(), composite.getLiteral(index + 2));
  if (opcode === 'CompositeConstruct' && composite.type!.opcode === 'TypeVector') {
    return selectComponent(operands as Instruction[], index);
  }
  const element = findElement(composite, index);
  return element && { composite: element, path: path.slice(1) };
}

function simplifyExtract(extract: Instruction): Instruction | undefined {
  const original: Selection = { composite: extract.getOperand(0), path: extract.operands.slice(1) as number[] };
  let selection = original;
  for (let depth = 0; depth < MAX_SEARCH_DEPTH && selection.path.length > 0; depth++) {
    const source = findSource(selection);
    if (!source) break;
    selection = source;
    // Passing only part of a longer chain would count as progress on every run.
    if (depth === MAX_SEARCH_DEPTH - 1 && selection.path.length > 0) return undefined;
  }
  if (selection.path.length === 0) return selection.composite;
  if (selection === original) return undefined;
  extract.setOperands([selection.composite, ...selection.path]);
  return extract;
}

function haveEqualPaths(left: Instruction, leftStart: number, right: Instruction, rightStart: number): boolean {
  if (left.operands.length - leftStart !== right.operands.length - rightStart) return false;
  return left.operands.every(
    (index, position) => position < leftStart || index === right.operands[position - leftStart + rightStart],
  );
}

/** Returns all elements of the result of `insert`, if the inserts before it and their base give them. */
function findInsertedElements(insert: Instruction): Instruction[] | undefined {
  const count = getElementCount(insert.type!) ?? Infinity;
  if (count > MAX_CONSTRUCT_COUNT) return undefined;
  const elements = new Array<Instruction | undefined>(count).fill(undefined);
  let base = insert;
  for (let depth = 0; depth < 2 * count && base.opcode === 'CompositeInsert' && base.operands.length === 3; depth++) {
    elements[base.getLiteral(2)] ??= base.getOperand(0);
    base = base.getOperand(1);
  }
  for (let index = 0; index < count; index++) {
    if (!(elements[index] ??= findElement(base, index))) return undefined;
  }
  return elements as Instruction[];
}

function simplifyInsert(insert: Instruction): Instruction | undefined {
  const element = insert.getOperand(0);
  const base = insert.getOperand(1);
  if (element.opcode === 'CompositeExtract' && element.operands[0] === base && haveEqualPaths(element, 1, insert, 2))
    return base;
  if (base.opcode === 'CompositeInsert' && haveEqualPaths(base, 2, insert, 2)) {
    insert.setOperand(1, base.getOperand(1));
    return insert;
  }
  const elements = findInsertedElements(insert);
  if (elements) insert.rewrite('CompositeConstruct', elements);
  return elements && insert;
}

function isDirectExtract({ opcode, operands }: Instruction): boolean {
  return opcode === 'CompositeExtract' && operands.length === 2;
}

function simplifyConstruct(construct: Instruction): Instruction | undefined {
  const type = construct.type!;
  const elements = construct.operands as readonly Instruction[];
  if (elements.length === 0 || elements.length !== getElementCount(type)) return undefined;
  if (construct.operands.every(isFixedConstant)) return type.parent!.module.constants.getComposite(type, elements);
  if (!elements.every(isDirectExtract)) return undefined;

  const first = elements[0]!.getOperand(0);
  const isInPosition = ({ operands }: Instruction, index: number): boolean =>
    operands[0] === first && operands[1] === index;
  if (first.type === type && elements.every(isInPosition)) return first;
  const sources = [...new Set(elements.map((element) => element.getOperand(0)))];
  const areVectors = [construct, ...sources].every((value) => value.type!.opcode === 'TypeVector');
  if (!areVectors || sources.length > 2) return undefined;
  const indices = elements.map(
    (element) => element.getLiteral(1) + (element.operands[0] === first ? 0 : getComponentCount(first)),
  );
  construct.rewrite('VectorShuffle', [first, sources.at(-1)!, ...indices]);
  return construct;
}

function simplifyShuffle(shuffle: Instruction): Instruction | undefined {
  const vectors = [shuffle.getOperand(0), shuffle.getOperand(1)];
  const components = shuffle.operands.slice(2).map((index) => selectComponent(vectors, index as number));
  const source = components[0]?.composite;
  const isIdentity = components.every(
    (component, index) => component?.composite === source && component?.path[0] === index,
  );
  if (isIdentity && source!.type === shuffle.type) return source;
  if (!components.every((component) => isFixedConstant(component?.composite))) return undefined;
  shuffle.rewrite(
    'CompositeConstruct',
    components.map((component) => findElement(component!.composite, component!.path[0]!)!),
  );
  return shuffle;
}

function simplifyDynamicIndex(instruction: Instruction): Instruction | undefined {
  const vector = instruction.getOperand(0);
  const index = (instruction.operands.at(-1) as Instruction).asInteger();
  if (index === undefined || index < 0 || index >= (getElementCount(vector.type!) ?? 0)) return undefined;
  if (instruction.opcode === 'VectorExtractDynamic') instruction.rewrite('CompositeExtract', [vector, index]);
  else instruction.rewrite('CompositeInsert', [instruction.getOperand(1), vector, index]);
  return instruction;
}

/** Simplifies an operation that only moves elements. It works on instructions, so even a NaN keeps its bits. */
export function simplifyComposite(instruction: Instruction): Instruction | undefined {
  switch (instruction.opcode) {
    case 'CopyObject':
      return instruction.getOperand(0);
    case 'CompositeExtract':
      return simplifyExtract(instruction);
    case 'CompositeInsert':
      return simplifyInsert(instruction);
    case 'CompositeConstruct':
      return simplifyConstruct(instruction);
    case 'VectorShuffle':
      return simplifyShuffle(instruction);
    case 'VectorExtractDynamic':
    case 'VectorInsertDynamic':
      return simplifyDynamicIndex(instruction);
    default:
      return undefined;
  }
}
