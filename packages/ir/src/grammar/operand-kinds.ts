import { internString } from './intern.ts';
import { BIT_ENUMERATION_ROWS, VALUE_ENUMERATION_ROWS } from './grammar.generated.ts';

/** One member of an enumeration. */
export interface Enumerant {
  /** Its name in the grammar. */
  readonly name: string;
  /** Its number, or its bit in a mask. */
  readonly value: number;
  /** The kinds of the operands that follow it. */
  readonly parameters: readonly OperandKind[];
}

/** How one operand is encoded. In the IR an `enum` is its name, and a `mask` is a number. */
export class OperandKind {
  /** The kind's name in the grammar. */
  readonly name: string;
  /** The encoding. A `dependent` kind stands for others, which the earlier operands select. */
  readonly category: 'id' | 'literal' | 'string' | 'enum' | 'mask' | 'opcode' | 'dependent';
  /** Whether the operand may be absent. */
  readonly isOptional: boolean;
  /** Whether the operand may repeat. */
  readonly isRepeated: boolean;
  private readonly foundEnumerants = new Map<string | number, Enumerant>();
  private lastFound: Enumerant | undefined = undefined;
  private parsedEnumerants: Map<string | number, Enumerant> | undefined = undefined;

  /** @internal */
  constructor(layoutEntry: string) {
    this.name = layoutEntry.replace(/[?*]$/, '');
    this.category = getCategory(this.name);
    this.isOptional = this.name !== layoutEntry;
    this.isRepeated = layoutEntry.endsWith('*');
  }

  /** The members of an `enum` or a `mask`, by name and by number. */
  get enumerants(): ReadonlyMap<string | number, Enumerant> {
    return (this.parsedEnumerants ??= parseEnumerants(this.rows));
  }

  /** Finds a member by name or by number. A reader asks for the same one several times in a row. */
  findEnumerant(key: string | number): Enumerant | undefined {
    const last = this.lastFound;
    if (last !== undefined && (typeof key === 'number' ? last.value === key : last.name === key)) return last;
    let found = this.foundEnumerants.get(key);
    // A module uses a few of the hundreds of rows, so parsing only those keeps start-up short.
    if (!found && (found = searchEnumerant(this.rows, key))) this.foundEnumerants.set(key, found);
    return (this.lastFound = found);
  }

  private get rows(): string | undefined {
    return VALUE_ENUMERATION_ROWS[this.name] ?? BIT_ENUMERATION_ROWS[this.name];
  }
}

const kindsByEntry = new Map<string, OperandKind>();

function parseEnumerant(row: string): Enumerant {
  const [name, value, ...parameters] = row.split(' ');
  return { name: internString(name!), value: Number(value), parameters: parameters.map(getOperandKind) };
}

function parseEnumerants(rows: string | undefined): Map<string | number, Enumerant> {
  const enumerants = new Map<string | number, Enumerant>();
  for (const enumerant of rows?.split(';').map(parseEnumerant) ?? []) {
    enumerants.set(enumerant.name, enumerant).set(enumerant.value, enumerant);
  }
  return enumerants;
}

function searchEnumerant(rows: string | undefined, key: string | number): Enumerant | undefined {
  const text = `;${rows ?? ''};`;
  const patterns = typeof key === 'number' ? [` ${key};`, ` ${key} `] : [`;${key} `];
  const index = Math.max(...patterns.map((pattern) => text.lastIndexOf(pattern)));
  if (index < 0) return undefined;
  const enumerant = parseEnumerant(text.slice(text.lastIndexOf(';', index) + 1, text.indexOf(';', index + 1)));
  return enumerant.name === key || enumerant.value === key ? enumerant : undefined;
}

function getCategory(name: string): OperandKind['category'] {
  if (name in VALUE_ENUMERATION_ROWS) return 'enum';
  if (name in BIT_ENUMERATION_ROWS) return 'mask';
  if (name === 'LiteralSpecConstantOpInteger') return 'opcode';
  if (name === 'LiteralExtInstInteger' || name.startsWith('Pair')) return 'dependent';
  return name === 'id' ? 'id' : name === 'string' ? 'string' : 'literal';
}

/** Returns the operand kind for an entry of the grammar, such as `StorageClass`, `string?` or `id*`. */
export function getOperandKind(layoutEntry: string): OperandKind {
  let kind = kindsByEntry.get(layoutEntry);
  if (!kind) kindsByEntry.set(layoutEntry, (kind = new OperandKind(layoutEntry)));
  return kind;
}
