import { getScalarFormat } from '@fenceline/analysis';
import { getPointeeType, getPointerRoot, type Instruction, type MemoryAccess } from '@fenceline/ir';
import { createUnsupportedError } from '../errors.ts';
import { TexelFormat } from '../runtime/image-formats.ts';
import { hashIntegers } from '../runtime/region.ts';
import { formatTerms, type Term } from './code-writer.ts';
import type { Frame } from './frame.ts';
import { trackRange } from './memory-instructions.ts';
import { getRegionTerm } from './pointers.ts';

/** Stands for the unknown contents of a sampled image: a number in [0, 256) that depends on all of `coordinates`. */
function sampleUnknownData(...coordinates: number[]): number {
  return coordinates.reduce((hash, coordinate) => hashIntegers(hash, coordinate * 65536), 0) % 256;
}

function locateTexel(
  frame: Frame,
  region: string,
  format: TexelFormat,
  coordinate: Instruction,
  type: Instruction,
): string {
  if (type.getLiteral(4) !== 0) throw createUnsupportedError('a multisampled storage image');
  const coordinates = frame.getTerms(coordinate).slice(0, 3);
  return frame.writer.define(`${region}.getTexelOffset(${format.size},${formatTerms(coordinates)})`);
}

function findVariable(image: Instruction): Instruction | undefined {
  const root = getPointerRoot(image);
  return root.opcode === 'Variable' ? root : undefined;
}

/** Compiles a read or a write of a storage image. The value of an image is its slot. */
export function compileTexelAccess(frame: Frame, access: MemoryAccess): void {
  const { program, writer } = frame;
  const { instruction, pointer: image } = access;
  if (instruction.opcode === 'ImageSparseRead') throw createUnsupportedError(instruction.describe());
  const format = new TexelFormat(image.type!);
  const region = getRegionTerm(frame, frame.getTerm(image));
  const offset = locateTexel(frame, region, format, instruction.getOperand(1), image.type!);
  const target = {
    memory: program.graph.memory.getClass(image),
    variable: findVariable(image),
    alignment: format.size,
  };
  trackRange(frame, access, target, region, offset, format.size);
  if (!program.isLive(instruction)) return;
  const name = program.externals.getName(format);
  if (access.isWrite)
    writer.emit(`${name}.writeTexel(${region},${offset},[${formatTerms(frame.getTerms(access.value!))}]);`);
  else
    frame.setTerms(
      instruction,
      writer.unpack(writer.define(`${name}.readTexel(${region},${offset})`), frame.getScalarCount(instruction.type!)),
    );
}

function compileTexelPointer(frame: Frame, instruction: Instruction): void {
  const image = frame.getPointer(instruction.getOperand(0));
  const { type } = image.layout;
  const format = new TexelFormat(type);
  const offset = locateTexel(frame, getRegionTerm(frame, image.base), format, instruction.getOperand(1), type);
  const layout = frame.program.byteLayouts.getLayout(getPointeeType(instruction)!);
  frame.setPointer(instruction, { ...image, offset, layout, alignment: format.size });
}

function computeImageResult(frame: Frame, instruction: Instruction): Term[] {
  const { writer } = frame;
  const { opcode } = instruction;
  const image = frame.getTerm(instruction.getOperand(0));
  if (opcode === 'SampledImage' || opcode === 'Image') return [image];
  if (opcode === 'ImageQueryLevels' || opcode === 'ImageQuerySamples') return [1];
  const count = frame.getScalarCount(instruction.type!);
  if (opcode.startsWith('ImageQuerySize')) return writer.unpack(`${getRegionTerm(frame, image)}.extent`, count);
  if (!/^Image(Sample|Fetch|Gather|DrefGather|QueryLod)/.test(opcode))
    throw createUnsupportedError(instruction.describe());
  const format = getScalarFormat(instruction.type!);
  return Array.from({ length: count }, (_, component) => {
    const sample = writer.call(sampleUnknownData, [component, image, ...frame.getTerms(instruction.getOperand(1))]);
    return format.kind === 'float'
      ? writer.define(`${sample}/256`)
      : writer.arithmetic.convert(sample, { kind: 'int', width: 32 }, format, false);
  });
}

/** Compiles an image instruction that accesses no storage. */
export function compileImageOperation(frame: Frame, instruction: Instruction): void {
  if (instruction.opcode === 'ImageTexelPointer') compileTexelPointer(frame, instruction);
  else frame.setTerms(instruction, computeImageResult(frame, instruction));
}
