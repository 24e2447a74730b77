import { type Block, getPointerRoot, getStorageClass, type Instruction, type ShaderFunction } from '@fenceline/ir';

/** The built-ins that Vulkan defines to be equal in a subgroup. Every other input differs between lanes. */
const UNIFORM_BUILT_INS: unknown[] = ['NumWorkgroups', 'WorkgroupId', 'NumSubgroups', 'SubgroupId', 'SubgroupSize'];

/** Hashes `value` into `state`. */
export function mixHash(state: number, value: number): number {
  const mixed = Math.imul(state ^ (state >>> 15) ^ Math.imul(value, 0x9e3779b1), 0x85ebca6b) + 0x632be5ab;
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 4;
}

interface Frame {
  readonly values: Map<Instruction, number>;
  /** The variable behind each pointer parameter. */
  readonly roots: Map<Instruction, Instruction>;
  readonly call: Instruction | undefined;
}

/**
 * Runs one invocation. Every operation is an uninterpreted function, a seeded hash of its operands, so two lanes
 * compute different values exactly where data flow lets them. A loop whose condition varies ends with probability 1.
 */
export class Lane {
  /** The next instruction, or `undefined` once the lane has exited. */
  instruction: Instruction | undefined;
  private readonly frames: Frame[] = [{ values: new Map(), roots: new Map(), call: undefined }];
  private readonly localMemory = new Map<Instruction, number>();
  private sourceCount = 0;

  constructor(
    readonly index: number,
    entryFunction: ShaderFunction,
    private readonly seed: number,
  ) {
    this.instruction = entryFunction.entryBlock!.first;
  }

  get callDepth(): number {
    return this.frames.length;
  }

  getValue(value: Instruction): number {
    return this.frame.values.get(value) ?? (value.opcode === 'Undef' ? 0 : mixHash(this.seed, value.id));
  }

  /** Executes one instruction. `result` overrides its value. */
  step(result?: number): void {
    const instruction = this.instruction!;
    if (instruction.definition.isTerminator) return this.executeTerminator(instruction);
    if (instruction.opcode === 'FunctionCall') return this.executeCall(instruction);
    this.frame.values.set(instruction, result ?? this.evaluate(instruction));
    this.instruction = instruction.next;
  }

  private get frame(): Frame {
    return this.frames.at(-1)!;
  }

  private evaluate(instruction: Instruction): number {
    let hash = mixHash(this.seed, instruction.id);
    if (instruction.opcode === 'Variable') this.localMemory.delete(instruction);
    for (const operand of instruction.operands) {
      if (typeof operand === 'object') hash = mixHash(hash, this.getValue(operand));
    }
    const access = instruction.asMemoryAccess();
    if (access?.isAtomic || instruction.opcode === 'ReadClockKHR') {
      return mixHash(mixHash(hash, this.index), ++this.sourceCount);
    }
    if (!access) return hash;
    const root = this.getRoot(access.pointer);
    const storageClass = getStorageClass(root);
    if (storageClass === 'Input') {
      return UNIFORM_BUILT_INS.includes(root.getDecoration('BuiltIn')?.[0]) ? hash : mixHash(hash, this.index);
    }
    if (storageClass !== 'Function' && storageClass !== 'Private') return hash;
    hash = mixHash(hash, this.localMemory.get(root) ?? 0);
    if (access.isWrite) this.localMemory.set(root, hash);
    return hash;
  }

  private getRoot(pointer: Instruction): Instruction {
    const root = getPointerRoot(pointer);
    return this.frame.roots.get(root) ?? root;
  }

  private executeCall(call: Instruction): void {
    const callee = call.getCallees()[0]!;
    const frame: Frame = { values: new Map(), roots: new Map(), call };
    callee.parameters.toArray().forEach((parameter, index) => {
      frame.values.set(parameter, this.getValue(call.getOperand(index + 1)));
      frame.roots.set(parameter, this.getRoot(call.getOperand(index + 1)));
    });
    this.frames.push(frame);
    this.instruction = callee.entryBlock!.first;
  }

  private executeTerminator(terminator: Instruction): void {
    const { opcode } = terminator;
    if (opcode === 'Branch') return this.enterBlock(terminator.getBlock(0), terminator.block!);
    if (opcode === 'BranchConditional' || opcode === 'Switch') {
      const labels = terminator.getIdOperands(1);
      const label = labels[this.getValue(terminator.getOperand(0)) % labels.length]!;
      return this.enterBlock(label.block!, terminator.block!);
    }
    const result = opcode === 'ReturnValue' ? this.getValue(terminator.getOperand(0)) : 0;
    const call = opcode.startsWith('Return') ? this.frame.call : undefined;
    this.instruction = call?.next;
    if (!call) return;
    this.frames.pop();
    this.frame.values.set(call, result);
  }

  private enterBlock(block: Block, predecessor: Block): void {
    const phis = block.getPhis();
    const values = phis.map((phi) => this.getValue(phi.getOperand(phi.operands.indexOf(predecessor.label) - 1)));
    phis.forEach((phi, index) => this.frame.values.set(phi, values[index]!));
    this.instruction = phis.at(-1)?.next ?? block.first;
  }
}
