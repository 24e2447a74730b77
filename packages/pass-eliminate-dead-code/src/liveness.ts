import { findRootFunctions } from '@fenceline/analysis';
import {
  getPointerRoot,
  getStorageClass,
  type Instruction,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';

/** An unused variable of another class stays: it is part of the interface to other stages. */
const REMOVABLE_STORAGE_CLASSES = new Set<unknown>([
  'Private',
  'Workgroup',
  'Uniform',
  'UniformConstant',
  'StorageBuffer',
  'PushConstant',
]);

/** Whether the type, constant or global variable `declaration` matters although nothing uses it. */
function isRootDeclaration(declaration: Instruction): boolean {
  const { opcode, definition, operands } = declaration;
  if (opcode === 'Variable')
    return !REMOVABLE_STORAGE_CLASSES.has(operands[0]) || declaration.hasDecoration('LinkageAttributes');
  if (definition.category === 'Constant-Creation') return declaration.hasDecoration('BuiltIn');
  return opcode !== 'Undef' && definition.category !== 'Type-Declaration';
}

/** Returns the variable that `instruction` stores to, if only this invocation can read it. */
function findStoredVariable(instruction: Instruction): Instruction | undefined {
  if (instruction.opcode !== 'Store' && instruction.opcode !== 'CopyMemory') return undefined;
  const pointer = instruction.getOperand(0);
  const storageClass = getStorageClass(pointer);
  if (storageClass !== 'Function' && storageClass !== 'Private') return undefined;
  const root = getPointerRoot(pointer);
  const isBareStore = instruction.opcode === 'Store' && instruction.operands.length === 2 && !root.annotations;
  const isPlain =
    isBareStore ||
    instruction.getMemoryAccesses().every((access) => !access.isVolatile && access.visibleScope === 'none');
  return root.opcode === 'Variable' && isPlain ? root : undefined;
}

/** Finds what a module needs: the instructions with side effects in the functions that run, and all that they use. */
export class LivenessMarker {
  private readonly marksById: Uint8Array;
  private readonly worklist: Instruction[] = [];
  /** The stores to each variable that nothing reads so far. */
  private readonly unreadStores = new Map<Instruction, Instruction[]>();
  private readonly unscannedFunctions: ShaderFunction[] = [];

  constructor(private readonly module: ShaderModule) {
    this.marksById = new Uint8Array(module.idBound);
    this.markGlobalRoots();
    for (const target of this.unscannedFunctions) this.scanFunction(target);
  }

  /** Whether the instruction `value`, which has a result, is needed. */
  isLive(value: Instruction): boolean {
    return this.marksById[value.id] === 1;
  }

  /** Returns the stores to variables that nothing reads. */
  getDeadStores(): Instruction[] {
    return [...this.unreadStores.values()].flat();
  }

  private markGlobalRoots(): void {
    const { sections, trailingDebugRecords } = this.module;
    for (const { declaration } of findRootFunctions(this.module)) this.markValue(declaration);
    sections.executionModes.forEach((mode) => this.markOperands(mode));
    sections.decorations.forEach((decoration) => {
      if (decoration.opcode.includes('DecorateId'))
        decoration.getIdOperands(1).forEach((value) => this.markValue(value));
    });
    sections.globals.forEach((declaration) => {
      if (declaration.isDebug) this.markDebugRecords([declaration]);
      else if (isRootDeclaration(declaration)) this.markValue(declaration);
    });
    this.markDebugRecords(trailingDebugRecords);
    this.propagate();
  }

  private scanFunction(target: ShaderFunction): void {
    for (const instruction of [target.declaration, ...target.parameters, target.end]) {
      this.markValue(instruction);
      this.markDebugRecords(instruction.debugRecords);
    }
    // From last to first, most values are marked before they are met, which saves asking for their effects.
    for (let block = target.lastBlock; block !== undefined; block = block.previousBlock) {
      this.markDebugRecords(block.label.debugRecords);
      this.markDebugRecords(block.merge?.debugRecords);
      for (let instruction = block.last; instruction !== undefined; instruction = instruction.previous) {
        this.markDebugRecords(instruction.debugRecords);
        if (instruction.id === 0) this.markStatement(instruction);
        else if (!this.isLive(instruction) && instruction.getEffects().hasSideEffects) this.markValue(instruction);
        this.propagate();
      }
    }
    this.propagate();
  }

  private markStatement(statement: Instruction): void {
    const variable = findStoredVariable(statement);
    if (!variable || this.isLive(variable)) return this.markOperands(statement);
    const stores = this.unreadStores.get(variable);
    if (stores) stores.push(statement);
    else this.unreadStores.set(variable, [statement]);
  }

  /** Debug information keeps the constants and types that describe it, but no variable, function or computed value. */
  private markDebugRecords(records: readonly Instruction[] | undefined): void {
    if (records === undefined) return;
    for (const record of records) {
      this.marksById[record.id] = 1;
      if (record.type) this.markValue(record.type);
      for (const operand of record.operands) {
        if (typeof operand !== 'object' || !operand.parent || operand.function || operand.isDebug) continue;
        if (operand.opcode !== 'Variable') this.markValue(operand);
      }
    }
  }

  private markValue(value: Instruction): void {
    if (value.id !== 0 && this.isLive(value)) return;
    this.marksById[value.id] = 1;
    this.worklist.push(value);
  }

  private markOperands({ operands }: Instruction): void {
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (typeof operand === 'object') this.markValue(operand);
    }
  }

  private propagate(): void {
    for (let value = this.worklist.pop(); value !== undefined; value = this.worklist.pop()) {
      if (value.type !== undefined) this.markValue(value.type);
      this.markOperands(value);
      if (value.opcode === 'Function') this.unscannedFunctions.push(value.function!);
      if (value.opcode !== 'Variable') continue;
      for (const store of this.unreadStores.get(value) ?? []) this.markOperands(store);
      this.unreadStores.delete(value);
    }
  }
}
