import { BIT_ENUMERATION_ROWS, VALUE_ENUMERATION_ROWS } from './grammar.generated.ts';

/** One member of an enumeration. */
export interface Enumerant {
  /** Its name in the grammar. */
  readonly name: string;
  /** Its number, or its bit in a mask. */
  readonly value: number;
  /** The kinds of the operands that follow it. */
  readonly parameters: readonly string[];
}

/** How one operand is encoded. In the IR an `enum` is its name, and a `mask` is a number. */
export interface OperandKind {
  /** The kind's name in the grammar. */
  readonly name: string;
  /** The encoding. */
  readonly category: 'id' | 'literal' | 'string' | 'enum' | 'mask' | 'opcode';
  /** The members of an `enum` or a `mask`, by name and by number. */
  readonly enumerants: ReadonlyMap<string | number, Enumerant>;
}

const kindsByName = new Map<string, OperandKind>();

function parseEnumerants(rows: string | undefined): Map<string | number, Enumerant> {
  const enumerants = new Map<string | number, Enumerant>();
  for (const row of rows?.split(';') ?? []) {
    const [name, value, ...parameters] = row.split(' ');
    const enumerant = { name: name!, value: Number(value), parameters };
    enumerants.set(enumerant.name, enumerant).set(enumerant.value, enumerant);
  }
  return enumerants;
}

function getCategory(name: string): OperandKind['category'] {
  if (name in VALUE_ENUMERATION_ROWS) return 'enum';
  if (name in BIT_ENUMERATION_ROWS) return 'mask';
  if (name === 'LiteralSpecConstantOpInteger') return 'opcode';
  return name === 'id' || name === 'string' ? name : 'literal';
}

/** Returns the operand kind for an entry of an opcode's layout, such as `StorageClass` or `id*`. */
export function getOperandKind(layoutEntry: string): OperandKind {
  let kind = kindsByName.get(layoutEntry);
  if (!kind) {
    const name = layoutEntry.replace(/[?*]$/, '');
    const enumerants = parseEnumerants(VALUE_ENUMERATION_ROWS[name] ?? BIT_ENUMERATION_ROWS[name]);
    kindsByName.set(layoutEntry, (kind = { name, category: getCategory(name), enumerants }));
  }
  return kind;
}
