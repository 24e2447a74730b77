/** Lowers the statements of one function instance to structured control flow. */
import type { Instruction, Operand } from '@fenceline/ir';
import { getReachableFunctions, getUsedVariables } from '../semantics/check-call-graph.ts';
import { Behavior } from '../semantics/check-statements.ts';
import { getZeroValue } from '../semantics/constants.ts';
import { BOOL } from '../semantics/types.ts';
import type * as ast from '../syntax/ast.ts';
import { Phase } from '../syntax/ast.ts';
import { CodeEmitter } from './code-emitter.ts';
import type { FunctionInstance, InstanceTable } from './function-instances.ts';
import { ExpressionLowering } from './lower-expressions.ts';
import { emitLoad, emitStore } from './memory.ts';
import type { ModuleEmitter } from './module-emitter.ts';
import { createReference } from './references.ts';
import { hasOverrideInitializer } from './spec-constants.ts';
import { StageInterface } from './stage-interface.ts';

/** The position before the statement at `index` of `block`, or at the block's end. */
export interface StatementPosition {
  block: ast.Block;
  index: number;
}

/** Relates the instructions of each function instance to its statements. */
export interface LoweringObserver {
  /** Receives each reachable position between statements, with the instruction or label that precedes it. */
  observePosition(position: StatementPosition, previous: Instruction): void;
  observeBarrier(statement: ast.CallStatement, barrier: Instruction): void;
}

export class FunctionLowering extends ExpressionLowering {
  stageInterface: StageInterface | undefined;
  private readonly instance: FunctionInstance;
  private readonly observer: LoweringObserver | undefined;
  private breakLabel: Instruction | undefined;
  private continueLabel: Instruction | undefined;

  constructor(
    globals: ModuleEmitter,
    instances: InstanceTable,
    instance: FunctionInstance,
    observer?: LoweringObserver,
  ) {
    super(new CodeEmitter(globals, instance.target, instance.declaration.nameSpan), instances);
    this.instance = instance;
    this.observer = observer;
  }

  lowerFunction(): void {
    const { code } = this;
    const { declaration, target, parameters } = this.instance;
    const { end } = declaration.body;
    if (declaration.stage) this.stageInterface = new StageInterface(code, declaration, target.declaration);
    if (code.globals.program.overrideIds.size > 0) this.lowerOverrideInitializers(declaration);
    declaration.parameters.forEach((parameter, index) =>
      this.bindings.set(parameter, this.stageInterface?.loadParameter(index) ?? parameters[index]!),
    );
    this.lowerBlock(declaration.body);
    code.setSpan({ start: end - 1, end }).terminateBlock('Return');
  }

  /** An initializer in SPIR-V must be a constant, which most override-expressions cannot be. */
  private lowerOverrideInitializers(declaration: ast.FunctionDeclaration): void {
    const { code } = this;
    const usedVariables = declaration.stage ? [...getUsedVariables(getReachableFunctions([declaration]))] : [];
    const variables = usedVariables.filter(hasOverrideInitializer);
    for (const override of code.globals.specConstants.getDerivedOverrides([declaration, ...variables])) {
      const defaultValue = this.lowerValue(override.initializer!);
      const [value, probe] = code.globals.specConstants.getProbePair(override);
      const isSet = code.setSpan(override).emitComponentwise('==', override.type, value, probe, BOOL);
      this.bindings.set(override, code.emitValue('Select', override.type, isSet, value, defaultValue));
    }
    for (const variable of variables) {
      const value = this.lowerValue(variable.initializer!);
      emitStore(code.setSpan(variable), code.globals.getVariable(variable), value);
    }
  }

  private lowerBlock(block: ast.Block): void {
    const { code } = this;
    for (let index = 0; code.block; index++) {
      this.observer?.observePosition({ block, index }, code.block.last ?? code.block.label);
      if (index === block.statements.length) break;
      this.lowerStatement(block.statements[index]!);
    }
  }

  private lowerStatement(statement: ast.Statement): void {
    const { code } = this;
    switch (statement.kind) {
      case 'let':
        this.bindings.set(statement, this.lowerBinding(statement.initializer!));
        return;
      case 'var':
        return this.lowerVariable(statement);
      case 'assignment':
        return this.lowerAssignment(statement);
      case 'call': {
        const instruction = this.lowerCall(statement.call);
        if (instruction.opcode === 'barrier') this.observer?.observeBarrier(statement, instruction);
        return;
      }
      case 'if':
        return this.lowerIf(statement);
      case 'loop':
        return this.lowerLoop(statement);
      case 'switch':
        return this.lowerSwitch(statement);
      case 'block':
        return this.lowerBlock(statement);
      case 'return':
        return this.lowerReturn(statement);
      case 'break':
      case 'continue':
        return code
          .setSpan(statement)
          .terminateBlock('Branch', (statement.kind === 'break' ? this.breakLabel : this.continueLabel)!);
      case 'discard':
        code.module.addExtension('SPV_EXT_demote_to_helper_invocation');
        code.module.addCapability('DemoteToHelperInvocation');
        code.setSpan(statement).appendInstruction('DemoteToHelperInvocation', undefined, []);
    }
  }

  private lowerVariable(variable: ast.Variable): void {
    const { code } = this;
    const { type, initializer } = variable;
    const value = initializer ? this.lowerValue(initializer) : code.types.getConstant(getZeroValue(type), type);
    const reference = createReference(code.setSpan(variable).createVariable(type), 'Function', type);
    code.module.setName(reference.root, variable.name.text);
    emitStore(code, reference, value);
    this.bindings.set(variable, reference);
  }

  private lowerAssignment(statement: ast.Assignment): void {
    const { code } = this;
    const { target, operator, source } = statement;
    if (!target) {
      if (source.phase === Phase.Runtime) this.lowerBinding(source);
      return;
    }
    const reference = this.lowerReference(target);
    const previous = operator && emitLoad(code.setSpan(target), reference);
    let value = operator ? this.lowerRightOperand(statement, operator, source) : this.lowerValue(source);
    if (previous) value = code.emitBinary(operator, target.type, previous, target.type, value, source.type);
    emitStore(code.setSpan(target), reference, value);
  }

  private lowerReturn(statement: ast.Return): void {
    const value = statement.value && this.lowerValue(statement.value);
    const code = this.code.setSpan(statement);
    if (value && !this.stageInterface) return code.terminateBlock('ReturnValue', value);
    if (value) this.stageInterface!.storeResult(value);
    code.terminateBlock('Return');
  }

  private lowerBranch(label: Instruction, body: ast.Block, merge: Instruction): void {
    this.code.startBlock(label);
    this.lowerBlock(body);
    this.code.setSpan({ start: body.end - 1, end: body.end }).terminateBlock('Branch', merge);
  }

  private startMergeBlock(label: Instruction, behaviors: number): void {
    this.code.startBlock(label);
    if (!(behaviors & Behavior.Next)) this.code.terminateBlock('Unreachable');
  }

  private lowerIf({ clauses, otherwise }: ast.If): void {
    const { code } = this;
    const merges = clauses.map(({ condition, body }, index) => {
      const value = this.lowerValue(condition);
      const [thenLabel, merge] = [code.createLabel(), code.createLabel()];
      const elseLabel = (otherwise ?? index < clauses.length - 1) ? code.createLabel() : merge;
      code.setSpan(condition).setMerge('SelectionMerge', merge);
      code.terminateBlock('BranchConditional', value, thenLabel, elseLabel);
      this.lowerBranch(thenLabel, body, merge);
      if (elseLabel !== merge) code.startBlock(elseLabel);
      return merge;
    });
    if (otherwise) this.lowerBlock(otherwise);
    for (let index = clauses.length - 1; index >= 0; index--) {
      code.terminateBlock('Branch', merges[index]!);
      this.startMergeBlock(merges[index]!, clauses[index]!.behaviors);
    }
  }

  private lowerSwitch({ selector, clauses, behaviors }: ast.Switch): void {
    const { code, breakLabel } = this;
    const value = this.lowerValue(selector);
    const labels = clauses.map(() => code.createLabel());
    const merge = (this.breakLabel = code.createLabel());
    const cases = clauses.flatMap(({ selectors }, index) =>
      selectors.flatMap((label): Operand[] => [Number(label.value) >>> 0, labels[index]!]),
    );
    code.setSpan(selector).setMerge('SelectionMerge', merge);
    code.appendInstruction('Switch', undefined, [
      value,
      labels[clauses.findIndex(({ isDefault }) => isDefault)]!,
      ...cases,
    ]);
    clauses.forEach(({ body }, index) => this.lowerBranch(labels[index]!, body, merge));
    this.breakLabel = breakLabel;
    this.startMergeBlock(merge, behaviors);
  }

  private lowerLoop(loop: ast.Loop): void {
    const { code, breakLabel, continueLabel } = this;
    if (loop.initializer) this.lowerStatement(loop.initializer);
    const header = code.createLabel();
    let body = code.createLabel();
    const continueTarget = (this.continueLabel = code.createLabel());
    const merge = (this.breakLabel = code.createLabel());
    code.setSpan(loop).terminateBlock('Branch', header);
    code.startBlock(header);
    code.setMerge('LoopMerge', merge, continueTarget);
    code.terminateBlock('Branch', body);
    if (loop.condition) {
      code.startBlock(body);
      const condition = this.lowerValue(loop.condition);
      code.setSpan(loop.condition).terminateBlock('BranchConditional', condition, (body = code.createLabel()), merge);
    }
    this.lowerBranch(body, loop.body, continueTarget);
    code.startBlock(continueTarget);
    if (loop.canRepeat && loop.continuing) this.lowerStatement(loop.continuing);
    if (loop.canRepeat && loop.breakCondition) {
      const condition = this.lowerValue(loop.breakCondition);
      code.setSpan(loop.breakCondition).terminateBlock('BranchConditional', condition, merge, header);
    }
    code.setSpan(loop).terminateBlock('Branch', header);
    this.breakLabel = breakLabel;
    this.continueLabel = continueLabel;
    this.startMergeBlock(merge, loop.behaviors);
  }
}
