import { type Instruction, InstructionFormatter, type ShaderModule } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { readWgsl } from '@fenceline/wgsl';
import type { ShaderInput, SpirvInput } from '../input.ts';

const LISTED_DECLARATIONS = /^(EntryPoint|ExecutionMode|Variable|SpecConstant|Function)/;

/** Names, types and constants are left out, since the formatter spells most of them where they are used. */
function isListed({ isDebug, opcode, function: owner }: Instruction): boolean {
  return !isDebug && (owner !== undefined || LISTED_DECLARATIONS.test(opcode));
}

function listInstructions(module: ShaderModule, isSelected = isListed): Instruction[] {
  const instructions: Instruction[] = [];
  module.forEachInLayoutOrder((instruction) => isSelected(instruction) && instructions.push(instruction));
  return instructions;
}

function formatLine(formatter: InstructionFormatter, instruction: Instruction): string {
  const isIndented = instruction.block !== undefined && instruction.opcode !== 'Label';
  return (isIndented ? '  ' : '') + formatter.formatInstruction(instruction);
}

/** Returns the functions, variables and decorations of `module`, one instruction a line. */
export function formatListing(module: ShaderModule): string {
  const formatter = new InstructionFormatter(module);
  return listInstructions(module, (instruction) => isListed(instruction) || instruction.opcode.includes('Decorate'))
    .map((instruction) => `${formatLine(formatter, instruction)}\n`)
    .join('');
}

/** Returns the editor's text for a SPIR-V file: its listing, with a comment wherever the source line changes. */
export function listSpirv({ bytes }: SpirvInput): string {
  const module = readSpirv(bytes);
  const formatter = new InstructionFormatter(module);
  let previousComment = '';
  const lines = listInstructions(module).map((instruction) => {
    const { location } = instruction;
    const comment = location ? `  ; ${JSON.stringify(location.file)}:${location.line}` : previousComment;
    const suffix = comment === previousComment ? '' : comment;
    previousComment = comment;
    return formatLine(formatter, instruction) + suffix;
  });
  return lines.join('\n');
}

/**
 * Reads `input`, with locations that refer to the editor's text. WGSL that violates the uniformity rules is an error
 * only with `requiresUniformity`: it can be inspected, but not optimised.
 */
export function readShader(input: ShaderInput, { requiresUniformity = false } = {}): ShaderModule {
  const file = input.name;
  if (input.kind === 'wgsl') {
    return readWgsl(input.source, { fileName: file, onDiagnostic: requiresUniformity ? undefined : () => undefined });
  }
  const module = readSpirv(input.bytes);
  listInstructions(module).forEach(
    (instruction, index) => (instruction.location = { file, line: index + 1, column: 0 }),
  );
  return module;
}
