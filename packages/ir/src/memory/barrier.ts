import type { Instruction } from '../module/instruction.ts';
import {
  areBarriersEqual,
  type BarrierDescription,
  type BarrierFields,
  createBarrierFields,
  getFencedModes,
  type MemoryMode,
  type MemorySemantic,
  type ModeSet,
  type Scope,
  type SemanticSet,
} from './model.ts';

/**
 * The typed, settable view of a `barrier` instruction. Until a field changes, the instruction's operands are the SPIR-V
 * operands that it was read from, so that it is written back exactly.
 */
export class Barrier implements BarrierFields {
  /** Creates the view. Passes use {@link Instruction.asBarrier}. */
  constructor(
    /** The `barrier` instruction. */
    readonly instruction: Instruction,
  ) {}

  /** A snapshot of the fields. */
  get fields(): BarrierFields {
    return (this.instruction.attributes ??= createBarrierFields({})) as BarrierFields;
  }

  /** The invocations that wait for each other: `none` for a plain fence. */
  get executionScope(): Scope {
    return this.fields.executionScope;
  }
  set executionScope(executionScope: Scope) {
    this.update({ executionScope });
  }

  /** The invocations for which memory is ordered: `none` for a control-only barrier. */
  get memoryScope(): Scope {
    return this.fields.memoryScope;
  }
  set memoryScope(memoryScope: Scope) {
    this.update({ memoryScope });
  }

  /** The ordering that the barrier gives. */
  get semantics(): SemanticSet {
    return this.fields.semantics;
  }
  set semantics(semantics: Iterable<MemorySemantic>) {
    this.update({ semantics });
  }

  /** The memory that the barrier names. */
  get modes(): ModeSet {
    return this.fields.modes;
  }
  set modes(modes: Iterable<MemoryMode>) {
    this.update({ modes });
  }

  /** Whether optimisations must leave the barrier as it is. */
  get isPinned(): boolean {
    return this.fields.isPinned;
  }

  /** Whether the barrier has an execution scope. */
  get isControlBarrier(): boolean {
    return this.executionScope !== 'none';
  }

  /** Whether the barrier orders any memory. */
  get hasMemoryPart(): boolean {
    return !getFencedModes(this.fields).isEmpty;
  }

  /** Sets several fields at once. Setting a field to its value is not a change. */
  update(description: BarrierDescription): void {
    const updated = createBarrierFields(description, this.fields);
    const isEncodingCurrent = areBarriersEqual(updated, this.fields);
    if (isEncodingCurrent && updated.isPinned === this.isPinned) return;
    this.instruction.attributes = updated;
    this.instruction.setOperands(isEncodingCurrent ? this.instruction.operands : []);
  }

  /** Switches the memory half off. */
  clearMemoryPart(): void {
    this.update({ memoryScope: 'none', semantics: [], modes: [] });
  }

  /** Deletes the barrier. */
  remove(): void {
    this.instruction.remove();
  }
}
