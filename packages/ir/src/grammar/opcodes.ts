import type { IntrinsicDefinition } from '../memory/intrinsics.ts';
import { OPCODE_ROWS, type SpirvOpcode } from './grammar.generated.ts';
import { internString } from './intern.ts';
import { getOperandKind, type OperandKind } from './operand-kinds.ts';

/** The name of an operation: SPIR-V's are in PascalCase, and intrinsics such as `barrier` are in snake_case. */
export type Opcode = SpirvOpcode | 'Unknown' | Lowercase<string>;

/** What the grammar, or a plugin, says about an operation. */
export interface OpcodeDefinition {
  /** The operation's name. */
  readonly name: Opcode;
  /** Its number in SPIR-V, or -1 for an intrinsic or an unknown instruction. */
  readonly code: number;
  /** Its class in the grammar, such as `Arithmetic`. */
  readonly category: string;
  /** Whether it has a result type. */
  readonly hasType: boolean;
  /** Whether it has a result id. */
  readonly hasResult: boolean;
  /** Whether it ends a block. */
  readonly isTerminator: boolean;
  /** The operand kinds after the result. */
  readonly layout: readonly OperandKind[];
  /** The number of operands that must be present. */
  readonly requiredCount: number;
  /** The number of leading operands that are ids: `Infinity` for an unbounded list. */
  readonly leadingIdCount: number;
  /** Whether the operands after those are any number of literals. */
  readonly hasLiteralTail: boolean;
  /** The declaration of an intrinsic. */
  readonly intrinsic: IntrinsicDefinition | undefined;
}

const TERMINATORS = new Set<Opcode>([
  'Branch',
  'BranchConditional',
  'Switch',
  'Return',
  'ReturnValue',
  'Kill',
  'Unreachable',
  'TerminateInvocation',
  'IgnoreIntersectionKHR',
  'TerminateRayKHR',
  'EmitMeshTasksEXT',
  'AbortKHR',
]);

function createDefinition(
  name: Opcode,
  code: number,
  category: string,
  kinds: readonly string[],
  intrinsic?: IntrinsicDefinition,
): OpcodeDefinition {
  const layout = kinds.filter((kind) => kind !== 'type' && kind !== 'result').map(getOperandKind);
  const firstOtherIndex = layout.findIndex((kind) => kind.category !== 'id');
  const idOnlyCount = layout.at(-1)?.isRepeated ? Infinity : layout.length;
  return {
    name,
    code,
    category,
    hasType: kinds.includes('type'),
    hasResult: kinds.includes('result'),
    isTerminator: TERMINATORS.has(name),
    layout,
    requiredCount: layout.filter((kind) => !kind.isOptional).length,
    leadingIdCount: firstOtherIndex < 0 ? idOnlyCount : firstOtherIndex,
    hasLiteralTail: layout[firstOtherIndex] === getOperandKind('literal*'),
    intrinsic,
  };
}

/** An instruction that the grammar lacks. Its operands are its raw words, the opcode number first. */
export const UNKNOWN_DEFINITION = createDefinition('Unknown', -1, 'Unknown', ['literal', 'literal*']);

// A module uses a few dozen of the rows, so each is parsed on first use, which keeps start-up short.
const definitionsByName = new Map<string, OpcodeDefinition>([['Unknown', UNKNOWN_DEFINITION]]);
const definitionsByCode = new Array<OpcodeDefinition | undefined>(8192).fill(undefined);
const rowsByName = new Map<string, string>();
const namesByCode = new Map<number, string>();
for (const row of OPCODE_ROWS) {
  const nameEnd = row.indexOf(' ');
  const name = row.slice(0, nameEnd);
  rowsByName.set(name, row);
  namesByCode.set(parseInt(row.slice(nameEnd), 10), name);
}

/** Finds the SPIR-V operation called `name`. */
export function findOpcodeByName(name: string): OpcodeDefinition | undefined {
  let definition = definitionsByName.get(name);
  if (!definition) {
    const [, code, category, ...kinds] = rowsByName.get(name)?.split(' ') ?? [];
    if (!category) return undefined;
    const internedName = internString(name) as Opcode;
    definition = createDefinition(internedName, Number(code), internString(category), kinds);
    definitionsByName.set(internedName, definition);
  }
  return definition;
}

/** Finds the SPIR-V operation with the number `code`. */
export function findOpcodeByCode(code: number): OpcodeDefinition | undefined {
  const cached = definitionsByCode[code];
  if (cached) return cached;
  const name = namesByCode.get(code);
  return name === undefined ? undefined : (definitionsByCode[code] = findOpcodeByName(name));
}

const intrinsicDefinitions = new WeakMap<IntrinsicDefinition, OpcodeDefinition>();

/** Any way to name an operation: a SPIR-V opcode, an intrinsic, or another instruction's definition. */
export type Operation = SpirvOpcode | IntrinsicDefinition | OpcodeDefinition;

/** Returns the definition of `operation`. */
export function getOpcodeDefinition(operation: Operation): OpcodeDefinition {
  if (typeof operation === 'string') {
    const definition = findOpcodeByName(operation);
    if (!definition) throw new RangeError(`"${operation}" is not a SPIR-V opcode`);
    return definition;
  }
  if ('layout' in operation) return operation;
  let definition = intrinsicDefinitions.get(operation);
  if (!definition) {
    const kinds = operation.hasResult ? ['type', 'result', 'id*'] : ['id*'];
    definition = createDefinition(operation.name, -1, 'Intrinsic', kinds, operation);
    intrinsicDefinitions.set(operation, definition);
  }
  return definition;
}
