import type { SourceLocation } from '../errors.ts';
import { OperandCursor } from '../grammar/operand-cursor.ts';
import { getOperandKind, type OperandKind } from '../grammar/operand-kinds.ts';
import { formatBarrier } from '../memory/model.ts';
import { isAnnotation } from '../module/annotations.ts';
import { isLineRecord } from '../module/debug-records.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { Instruction, Operand } from '../module/instruction.ts';
import type { ShaderModule } from '../module/module.ts';
import { TEXT_FORMAT_NAME, TEXT_FORMAT_VERSION } from './format-version.ts';
import { collectSpellings } from './inline-syntax.ts';

/** How to print a module. */
export interface PrintOptions {
  /**
   * Prints for comparison rather than for parsing: without the header, debug information, names, barrier encodings and
   * declarations that have an inline spelling, and with ids numbered in order of appearance.
   */
  readonly normalize?: boolean;
}

function formatMask(kind: OperandKind, mask: number): string {
  const names: (string | undefined)[] = mask === 0 ? [kind.enumerants.get(0)?.name] : [];
  for (let bit = 1; bit <= mask; bit *= 2) if (mask & bit) names.push(kind.enumerants.get(bit)?.name);
  return names.includes(undefined) ? String(mask) : names.join('|');
}

function formatHeader(module: ShaderModule): string {
  const fields = [
    `spirv=${(module.version >> 16) & 0xff}.${(module.version >> 8) & 0xff}`,
    `generator=0x${module.generator.toString(16)}`,
    `bound=${module.idBound}`,
  ];
  if (module.schema !== 0) fields.push(`schema=${module.schema}`);
  if (module.isBigEndian) fields.push('endian=big');
  if (module.sourceLanguage !== 'spirv') fields.push(`language=${module.sourceLanguage}`);
  return `${TEXT_FORMAT_NAME} ${TEXT_FORMAT_VERSION}\nmodule ${fields.join(' ')}\n`;
}

/** Formats the instructions of one module, each as its line of the text form. */
export class InstructionFormatter {
  private readonly spellings: ReadonlyMap<Instruction, string>;
  private readonly cursor = new OperandCursor();
  private readonly normalizedIds = new Map<Instruction, number>();

  /** Prepares the short spellings of the types and constants that `module` has now. */
  constructor(
    module: ShaderModule,
    private readonly options: PrintOptions = {},
  ) {
    this.spellings = collectSpellings(module);
  }

  /** Returns the line for `instruction`, without indentation. */
  formatInstruction(instruction: Instruction): string {
    switch (instruction.opcode) {
      case 'Label':
        return `${this.formatId(instruction)}:`;
      case 'Function':
        return this.formatFunctionHeader(instruction);
      case 'FunctionEnd':
        return '}';
      case 'barrier':
        return this.formatBarrierLine(instruction);
    }
    const type = instruction.type ? `: ${this.formatValue(instruction.type)}` : '';
    const result = instruction.id ? `${this.formatId(instruction)}${type} = ` : '';
    return [result + instruction.opcode, ...this.formatOperands(instruction)].join(' ');
  }

  /** Returns how an operand refers to `value`: its inline spelling or its id. */
  formatValue(value: Instruction): string {
    return this.spellings.get(value) ?? this.formatId(value);
  }

  /** @internal Whether a normalised print leaves `instruction` out. */
  isOmitted(instruction: Instruction): boolean {
    const { definition, isDebug, opcode } = instruction;
    return isDebug || definition.category === 'Debug' || opcode === 'TypeFunction' || this.spellings.has(instruction);
  }

  private formatId(value: Instruction): string {
    if (this.options.normalize) {
      if (!this.normalizedIds.has(value)) this.normalizedIds.set(value, this.normalizedIds.size + 1);
      return `%${this.normalizedIds.get(value)}`;
    }
    const hint = /^[A-Za-z_]\w*/.exec(value.name ?? '')?.[0];
    return hint ? `%${hint}.${value.id}` : `%${value.id}`;
  }

  private formatOperands(instruction: Instruction): string[] {
    const { definition, operands, parent } = instruction;
    // A spelling declares what is missing, so one that precedes its declaration would declare a duplicate.
    const isOutOfSection = definition.category === 'Debug' || isAnnotation(instruction);
    const mayPrecedeDeclaration =
      isOutOfSection || (parent?.function === undefined && parent !== parent?.module.sections.globals);
    const usesIds = (mayPrecedeDeclaration && !this.options.normalize) || definition.name === 'TypeForwardPointer';
    this.cursor.reset(definition, operands);
    return operands.map((operand: Operand) => {
      const kind = this.cursor.getNextKind();
      if (typeof operand === 'object') return usesIds ? this.formatId(operand) : this.formatValue(operand);
      if (typeof operand === 'string') return kind?.category === 'string' ? JSON.stringify(operand) : operand;
      if (kind?.category === 'mask') return formatMask(kind, operand);
      return kind?.category === 'enum' ? `#${operand}` : String(operand);
    });
  }

  private formatFunctionHeader(declaration: Instruction): string {
    const control = declaration.getLiteral(0);
    const fields = [`function ${this.formatId(declaration)}: ${this.formatValue(declaration.type!)}`];
    if (control !== 0) fields.push(`control=${formatMask(getOperandKind('FunctionControl'), control)}`);
    if (!this.options.normalize) fields.push(`type=${this.formatId(declaration.getOperand(1))}`);
    return `${fields.join(' ')} {`;
  }

  private formatBarrierLine(instruction: Instruction): string {
    const barrier = instruction.asBarrier()!;
    const fields = ['barrier', formatBarrier(barrier)];
    if (barrier.isPinned) fields.push('pinned');
    if (instruction.operands.length > 0 && !this.options.normalize)
      fields.push('from', ...this.formatOperands(instruction));
    return fields.join(' ');
  }
}

function formatLines(module: ShaderModule, options: PrintOptions, only?: ShaderFunction): string {
  const formatter = new InstructionFormatter(module, options);
  let text = '';
  let isInFunction = false;
  let impliedLocation: SourceLocation | undefined;
  module.forEachInLayoutOrder((instruction) => {
    const { opcode, location } = instruction;
    if (only && instruction.function !== only && instruction !== only.end) return;
    if (options.normalize && formatter.isOmitted(instruction)) return;
    if (instruction.isDebug && isLineRecord(instruction)) impliedLocation = location;
    if (opcode === 'Function' && text !== '') text += '\n';
    if (opcode === 'FunctionEnd') isInFunction = false;
    text += (isInFunction && opcode !== 'Label' ? '  ' : '') + formatter.formatInstruction(instruction);
    if (location && location !== impliedLocation && !options.normalize) {
      text += ` @ ${JSON.stringify(location.file)} ${location.line} ${location.column}`;
    }
    text += '\n';
    if (opcode === 'Function') isInFunction = true;
    if (instruction.definition.isTerminator) impliedLocation = undefined;
  });
  return text;
}

/** Returns the text form of `module`, which `parseModule` reads back. */
export function printModule(module: ShaderModule, options: PrintOptions = {}): string {
  return (options.normalize ? '' : formatHeader(module)) + formatLines(module, options);
}

/** Returns the lines of the text form that belong to one function. */
export function printFunction(target: ShaderFunction, options: PrintOptions = {}): string {
  return formatLines(target.module, options, target);
}
