// The short spellings of common types and constants, such as `ptr<Workgroup,vec4<f32>>` and `u32(1)`. A spelling stands
// for the module's first undecorated declaration with that structure.
import { InputError } from '../errors.ts';
import type { StorageClass } from '../grammar/grammar.generated.ts';
import { getOperandKind } from '../grammar/operand-kinds.ts';
import { decodeScalar, encodeScalar } from '../module/constants.ts';
import { getDeclarationKey, isUndecorated } from '../module/declaration-index.ts';
import type { Instruction } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';

/** Longer spellings are printed as ids, which also bounds the depth of the parser's recursion. */
const MAX_SPELLING_LENGTH = 100;

function spellNumber(constant: Instruction): string | undefined {
  const words = constant.operands as number[];
  const value = decodeScalar(constant.type!, words);
  if (value === undefined || (typeof value === 'number' && !Number.isFinite(value))) return undefined;
  const isExact = (text: string): boolean =>
    encodeScalar(constant.type!, typeof value === 'bigint' ? value : Number(text)).join() === words.join();
  const isFloat = constant.type!.opcode === 'TypeFloat';
  const shortForms = isFloat ? [3, 6, 7, 8].map((digits) => String(Number(Number(value).toPrecision(digits)))) : [];
  return [...shortForms, String(value)].find(isExact);
}

function spellDeclaration(declaration: Instruction, spellings: ReadonlyMap<Instruction, string>): string | undefined {
  const spell = (value: Instruction | undefined): string | undefined => value && spellings.get(value);
  const type = declaration.asType();
  switch (type.kind) {
    case 'void':
    case 'bool':
      return type.kind;
    case 'int':
      return [8, 16, 32, 64].includes(type.width) && declaration.getLiteral(1) <= 1
        ? `${type.isSigned ? 'i' : 'u'}${type.width}`
        : undefined;
    case 'float':
      return [16, 32, 64].includes(type.width) && type.encoding === undefined ? `f${type.width}` : undefined;
    case 'vector':
      return spell(type.element) && `vec${type.length}<${spell(type.element)}>`;
    case 'array': {
      const length = /^u32\((\d+)\)$/.exec(spell(type.length) ?? '')?.[1];
      return length && spell(type.element) && `array<${spell(type.element)},${length}>`;
    }
    case 'pointer': {
      // A physical pointer type may be used before its declaration, where only an id can name it.
      const hasSpelling = typeof declaration.operands[0] === 'string' && type.storageClass !== 'PhysicalStorageBuffer';
      return hasSpelling ? spell(type.pointee) && `ptr<${type.storageClass},${spell(type.pointee)}>` : undefined;
    }
  }
  if (!spell(declaration.type)) return undefined;
  if (declaration.opcode === 'Constant') {
    const number = spellNumber(declaration);
    return number && `${spell(declaration.type)}(${number})`;
  }
  const isBoolean = declaration.opcode === 'ConstantTrue' || declaration.opcode === 'ConstantFalse';
  return isBoolean && spell(declaration.type) === 'bool' ? String(declaration.asConstant()) : undefined;
}

/** Returns the spelling of each declaration of `module` that has one. */
export function collectSpellings(module: ShaderModule): Map<Instruction, string> {
  const spellings = new Map<Instruction, string>();
  const keys = new Set<string>();
  module.sections.globals.forEach((declaration) => {
    const key = getDeclarationKey(declaration.opcode, declaration.type, declaration.operands);
    if (!isUndecorated(declaration) || keys.has(key)) return;
    keys.add(key);
    const spelling = spellDeclaration(declaration, spellings);
    if (spelling && spelling.length <= MAX_SPELLING_LENGTH) spellings.set(declaration, spelling);
  });
  return spellings;
}

function parseNumber(type: Instruction, text: string, module: ShaderModule): Instruction {
  const isInteger = type.opcode === 'TypeInt';
  const isValid = isInteger
    ? /^(-?\d+|0x[\da-f]+)$/i.test(text)
    : type.opcode === 'TypeFloat' && !Number.isNaN(Number(text));
  if (!isValid) throw new InputError(`"${text}" is not a value of this type`);
  if (!isInteger) return module.constants.getScalar(type, Number(text));
  const [value, width] = [BigInt(text), type.getLiteral(0)];
  // Either signedness is accepted, so that `u32(-1)` and `i32(0x80000000)` can spell bit patterns.
  if (BigInt.asUintN(width, value) !== value && BigInt.asIntN(width, value) !== value) {
    throw new InputError(`${text} does not fit in ${width} bits`);
  }
  return module.constants.getScalar(type, value);
}

/** Finds or declares the type or constant that `text` spells. `resolveId` gives the value of a nested `%id`. */
export function parseSpelling(
  text: string,
  module: ShaderModule,
  resolveId: (text: string) => Instruction,
): Instruction {
  if (text.startsWith('%')) return resolveId(text);
  if (text.length > MAX_SPELLING_LENGTH)
    throw new InputError(`an inline type may have at most ${MAX_SPELLING_LENGTH} characters`);
  const { types } = module;
  const parse = (nested: string | undefined): Instruction => {
    const value = parseSpelling(nested!, module, resolveId);
    if (value.definition.category !== 'Type-Declaration') throw new InputError(`${nested} is not a declared type`);
    return value;
  };
  if (text === 'true' || text === 'false') return module.constants.getBool(text === 'true');
  if (text === 'void') return types.getVoid();
  if (text === 'bool') return types.getBool();
  let match: RegExpExecArray | null;
  if ((match = /^(\w+)\((.+)\)$/.exec(text))) return parseNumber(parse(match[1]), match[2]!, module);
  if ((match = /^u(8|16|32|64)$/.exec(text))) return types.getUint(Number(match[1]));
  if ((match = /^i(8|16|32|64)$/.exec(text))) return types.getInt(Number(match[1]));
  if ((match = /^f(16|32|64)$/.exec(text))) return types.getFloat(Number(match[1]));
  if ((match = /^vec(\d+)<(.+)>$/.exec(text))) return types.getVector(parse(match[2]), Number(match[1]));
  if ((match = /^array<(.+),(\d+)>$/.exec(text))) return types.getArray(parse(match[1]), Number(match[2]));
  if ((match = /^ptr<(\w+),(.+)>$/.exec(text)) && getOperandKind('StorageClass').enumerants.has(match[1]!)) {
    return types.getPointer(match[1] as StorageClass, parse(match[2]));
  }
  throw new InputError(`expected an id, a type or a constant, not "${text}"`);
}
