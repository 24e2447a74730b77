import { InputError, isInputError, type SourceLocation } from '../errors.ts';
import { findOpcodeByName, getOpcodeDefinition, type OpcodeDefinition } from '../grammar/opcodes.ts';
import { OperandCursor } from '../grammar/operand-cursor.ts';
import { getOperandKind, type OperandKind } from '../grammar/operand-kinds.ts';
import { BARRIER, type IntrinsicDefinition, LEGACY_BARRIERS } from '../memory/intrinsics.ts';
import {
  type BarrierDescription,
  createBarrierFields,
  MEMORY_MODES,
  MEMORY_SEMANTICS,
  SCOPES,
} from '../memory/model.ts';
import { MAX_ID_BOUND, ModuleAssembler } from '../module/assembler.ts';
import type { Instruction, Operand } from '../module/instruction.ts';
import { ShaderModule } from '../module/module.ts';
import { TEXT_FORMAT_NAME, TEXT_FORMAT_VERSION } from './format-version.ts';
import { parseSpelling } from './inline-syntax.ts';
import { LineReader, parseChoice, parseWord, STRING_OR_COMMENT } from './line-reader.ts';

/** How to parse the text form. */
export interface ParseOptions {
  /** The file name for error locations. */
  readonly file?: string;
  /** The intrinsics that the text may use, besides the scoped and legacy barriers. */
  readonly intrinsics?: Iterable<IntrinsicDefinition>;
}

const NUMBERED_ID = /^%(?:\w+\.)?(\d+)$/;

function parseFlags<Flag extends string>(text: string, flags: readonly Flag[]): Flag[] {
  return text === 'none' ? [] : text.split('|').map((flag) => parseChoice(flag, flags));
}

function parseEnumerant(kind: OperandKind, text: string): string | number {
  if (text.startsWith('#')) return kind.enumerants.get(parseWord(text.slice(1)))?.name ?? parseWord(text.slice(1));
  if (!kind.enumerants.has(text)) throw new InputError(`"${text}" is not a ${kind.name}`);
  return text;
}

function parseMask(kind: OperandKind, text: string): number {
  if (/^\d/.test(text)) return parseWord(text);
  return text
    .split('|')
    .reduce((mask, name) => (mask | (kind.enumerants.get(parseEnumerant(kind, name))?.value ?? 0)) >>> 0, 0);
}

class ModuleParser {
  readonly module = new ShaderModule();
  readonly assembler = new ModuleAssembler(this.module);
  reader = new LineReader('');
  private readonly cursor = new OperandCursor();
  private readonly intrinsics = new Map<string, IntrinsicDefinition>();
  private readonly symbolIds = new Map<string, number>();
  private readonly namedValues: [Instruction, string][] = [];
  private readonly untypedFunctions: Instruction[] = [];
  /** The first use of each id that is not yet defined, so that an error can spell it as the text does. */
  private readonly pendingSymbols = new Map<number, { text: string; line: number }>();
  private lineCount = 0;

  constructor(intrinsics: Iterable<IntrinsicDefinition>) {
    for (const intrinsic of [...Object.values(LEGACY_BARRIERS), ...intrinsics])
      this.intrinsics.set(intrinsic.name, intrinsic);
  }

  /** Symbolic ids and inline declarations get numbers above every number that the text uses. */
  reserveNumberedIds(line: string): void {
    const code = line.replace(STRING_OR_COMMENT, '');
    for (const [, id] of code.matchAll(/%(?:\w+\.)?(\d+)\b/g)) this.raiseIdBound(Number(id) + 1);
  }

  parseLine(line: string): void {
    const reader = (this.reader = new LineReader(line));
    if (reader.peekToken() === undefined) return;
    if (++this.lineCount === 1) this.parseVersion();
    else if (this.lineCount === 2 && reader.acceptToken('module')) this.parseModuleFields();
    else this.parseInstructionLine();
    if (reader.peekToken() !== undefined) throw new InputError(`unexpected "${reader.readToken('a token')}"`);
  }

  finish(): ShaderModule {
    if (this.lineCount === 0) this.parseVersion();
    const { module } = this;
    const [undefinedSymbol] = this.pendingSymbols.values();
    if (undefinedSymbol && !module.hasUnknownInstructions) {
      this.assembler.position = undefinedSymbol.line;
      throw new InputError(`${undefinedSymbol.text} is not defined`);
    }
    this.assembler.finish();
    for (const declaration of this.untypedFunctions) {
      const parameterTypes = declaration.function!.parameters.toArray().map(({ type }) => type!);
      declaration.setOperand(1, module.types.getFunction(declaration.type!, parameterTypes));
    }
    for (const [value, name] of this.namedValues) if (value.name === undefined) module.setName(value, name);
    return module;
  }

  private raiseIdBound(bound: number): void {
    if (bound > MAX_ID_BOUND) throw new InputError(`the id bound ${bound} exceeds the limit of ${MAX_ID_BOUND}`);
    this.module.idBound = Math.max(this.module.idBound, bound);
  }

  private parseVersion(): void {
    if (!this.reader.acceptToken(TEXT_FORMAT_NAME)) {
      throw new InputError(`the text form starts with the line "${TEXT_FORMAT_NAME} ${TEXT_FORMAT_VERSION}"`);
    }
    const version = this.reader.readWord();
    if (version !== TEXT_FORMAT_VERSION) {
      throw new InputError(`this release reads version ${TEXT_FORMAT_VERSION} of the text form, not ${version}`);
    }
  }

  private parseModuleFields(): void {
    const { module } = this;
    const versions = ['1.0', '1.1', '1.2', '1.3', '1.4', '1.5', '1.6'];
    this.reader.readFields({
      spirv: (text) => (module.version = 0x10000 | (versions.indexOf(parseChoice(text, versions)) << 8)),
      generator: (text) => (module.generator = parseWord(text)),
      bound: (text) => this.raiseIdBound(parseWord(text)),
      schema: (text) => (module.schema = parseWord(text)),
      endian: (text) => (module.isBigEndian = parseChoice(text, ['little', 'big']) === 'big'),
      language: (text) => (module.sourceLanguage = parseChoice(text, ['spirv', 'wgsl'])),
    });
  }

  private parseInstructionLine(): void {
    const { reader } = this;
    let instruction: Instruction;
    if (reader.acceptToken('function')) instruction = this.parseFunctionHeader();
    else if (reader.acceptToken('}'))
      instruction = this.append(getOpcodeDefinition('FunctionEnd'), undefined, undefined, []);
    else if (reader.acceptToken('barrier')) instruction = this.parseBarrier();
    else instruction = this.parseInstruction();
    if (reader.acceptToken('@')) {
      instruction.location = { file: reader.readString(), line: reader.readWord(), column: reader.readWord() };
    }
  }

  private parseInstruction(): Instruction {
    const { reader } = this;
    let result: string | undefined;
    let type: Instruction | undefined;
    if (reader.peekToken()!.startsWith('%')) {
      result = reader.readToken('an id');
      if (result.endsWith(':')) {
        result = result.slice(0, -1);
        if (this.isAtOperandsEnd()) return this.append(getOpcodeDefinition('Label'), result, undefined, []);
        type = this.parseValue(reader.readToken('a type'));
      }
      reader.expectToken('=');
    }
    const name = reader.readToken('an opcode');
    const intrinsic = this.intrinsics.get(name);
    const definition = intrinsic ? getOpcodeDefinition(intrinsic) : findOpcodeByName(name);
    if (!definition)
      throw new InputError(
        `unknown opcode "${name}"${/^[a-z]/.test(name) ? ': load the plugin that declares it' : ''}`,
      );
    if (definition.hasResult !== (result !== undefined) || definition.hasType !== (type !== undefined)) {
      const form = definition.hasType ? '%id: type = ' : definition.hasResult ? '%id = ' : '';
      throw new InputError(`${name} is written "${form}${name} ..."`);
    }
    return this.append(definition, result, type, this.parseOperands(definition));
  }

  private parseFunctionHeader(): Instruction {
    const { reader } = this;
    const result = reader.readToken('an id').replace(/:$/, '');
    const returnType = this.parseValue(reader.readToken('a return type'));
    // The return type stands in for the function type until the parameters are known.
    const operands: Operand[] = [0, returnType];
    let hasFunctionType = false;
    reader.readFields({
      control: (text) => (operands[0] = parseMask(getOperandKind('FunctionControl'), text)),
      type: (text) => {
        operands[1] = this.parseValue(text);
        hasFunctionType = true;
      },
    });
    reader.expectToken('{');
    const declaration = this.append(getOpcodeDefinition('Function'), result, returnType, operands);
    if (!hasFunctionType) this.untypedFunctions.push(declaration);
    return declaration;
  }

  private parseBarrier(): Instruction {
    const description: { -readonly [Key in keyof BarrierDescription]: BarrierDescription[Key] } = {};
    this.reader.readFields({
      execution: (text) => (description.executionScope = parseChoice(text, SCOPES)),
      memory: (text) => (description.memoryScope = parseChoice(text, SCOPES)),
      semantics: (text) => (description.semantics = parseFlags(text, MEMORY_SEMANTICS)),
      modes: (text) => (description.modes = parseFlags(text, MEMORY_MODES)),
    });
    description.isPinned = this.reader.acceptToken('pinned');
    const definition = getOpcodeDefinition(BARRIER);
    const operands = this.reader.acceptToken('from') ? this.parseOperands(definition) : [];
    const instruction = this.append(definition, undefined, undefined, operands);
    instruction.attributes = createBarrierFields(description);
    return instruction;
  }

  private isAtOperandsEnd(): boolean {
    return (this.reader.peekToken() ?? '@') === '@';
  }

  private parseOperands(definition: OpcodeDefinition): Operand[] {
    const { cursor } = this;
    const operands: Operand[] = [];
    cursor.reset(definition, operands);
    while (!this.isAtOperandsEnd()) {
      const kind = cursor.getNextKind();
      if (!kind) throw new InputError(`${definition.name} takes no operand "${this.reader.readToken('an operand')}"`);
      operands.push(this.parseOperand(kind));
      if (cursor.hasReadRawWords) this.module.hasUnknownInstructions = true;
    }
    if (!cursor.isComplete()) throw new InputError(`${definition.name} needs more than ${operands.length} operands`);
    return operands;
  }

  private parseOperand(kind: OperandKind): Operand {
    if (kind.category === 'string') return this.reader.readString();
    const text = this.reader.readToken('an operand');
    if (kind.category === 'id') return this.parseValue(text);
    if (kind.category === 'enum') return parseEnumerant(kind, text);
    if (kind.category === 'mask') return parseMask(kind, text);
    return (kind.category === 'opcode' && findOpcodeByName(text)?.name) || parseWord(text);
  }

  private parseValue(text: string): Instruction {
    return parseSpelling(text, this.module, (idText) => {
      const value = this.assembler.getValue(this.parseId(idText));
      if (value.isRemoved && !this.pendingSymbols.has(value.id)) {
        this.pendingSymbols.set(value.id, { text: idText, line: this.assembler.position });
      }
      return value;
    });
  }

  private parseId(text: string): number {
    const number = NUMBERED_ID.exec(text)?.[1];
    if (number !== undefined) return Number(number);
    if (!/^%[A-Za-z_]\w*$/.test(text)) throw new InputError(`"${text}" is not an id such as %7, %name or %name.7`);
    if (!this.symbolIds.has(text)) this.symbolIds.set(text, this.module.idBound++);
    return this.symbolIds.get(text)!;
  }

  private append(
    definition: OpcodeDefinition,
    result: string | undefined,
    type: Instruction | undefined,
    operands: Operand[],
  ): Instruction {
    const instruction = this.assembler.append(definition, result ? this.parseId(result) : 0, type, operands);
    this.pendingSymbols.delete(instruction.id);
    if (result && this.symbolIds.has(result)) this.namedValues.push([instruction, result.slice(1)]);
    return instruction;
  }
}

/** Parses the text form. It checks syntax and references; `validateModule` checks the rest. */
export function parseModule(text: string, options: ParseOptions = {}): ShaderModule {
  const parser = new ModuleParser(options.intrinsics ?? []);
  const lines = text.split('\n');
  const forEachLine = (visit: (line: string) => void): void =>
    lines.forEach((line, index) => {
      parser.assembler.position = index + 1;
      visit(line);
    });
  try {
    forEachLine((line) => parser.reserveNumberedIds(line));
    forEachLine((line) => parser.parseLine(line));
    parser.reader = new LineReader('');
    return parser.finish();
  } catch (error) {
    if (!isInputError(error)) throw error;
    const location: SourceLocation = {
      file: options.file ?? '<text>',
      line: parser.assembler.position,
      column: parser.reader.column,
    };
    throw new InputError(error.message, location);
  }
}
