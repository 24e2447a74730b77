import type { Instruction } from '@fenceline/ir';

/** The invocations among which uniformity is decided. */
export type DivergenceScope = 'subgroup' | 'workgroup';

/** One step of the chain from a source of divergence to its consequence. */
export interface DivergenceStep {
  /** The instruction that the step concerns. A label stands for its block. */
  readonly instruction: Instruction;
  /** What holds there, such as `reads the built-in LocalInvocationId`. */
  readonly reason: string;
}

/** A statement such as "this value is divergent". It is false until a source of divergence implies it. */
export class Fact {
  holds = false;
  private cause: Fact | undefined = undefined;
  private consequences: Fact[] | undefined = undefined;

  /** A fact without a `reason` only connects others, and is left out of explanations. */
  constructor(
    private readonly instruction: Instruction,
    private reason?: string,
  ) {}

  /** Makes the fact a source of divergence. */
  markAsSource(reason: string): void {
    if (this.holds) return;
    this.reason = reason;
    this.propagate(undefined);
  }

  /** Makes the fact hold whenever `premise` does. */
  addPremise(premise: Fact | undefined): void {
    if (this.holds || !premise) return;
    if (premise.holds) this.propagate(premise);
    else (premise.consequences ??= []).push(this);
  }

  /** Returns the steps from the source to this fact, or none if it does not hold. */
  explain(): DivergenceStep[] {
    const steps: DivergenceStep[] = [];
    for (let fact = this.holds ? (this as Fact) : undefined; fact; fact = fact.cause) {
      if (fact.reason) steps.push({ instruction: fact.instruction, reason: fact.reason });
    }
    return steps.reverse();
  }

  /** Each fact starts to hold once and each implication is followed once, so the whole analysis is linear. */
  private propagate(cause: Fact | undefined): void {
    this.holds = true;
    this.cause = cause;
    if (!this.consequences) return;
    const queue: Fact[] = [this];
    for (const fact of queue) {
      for (const consequence of fact.consequences ?? []) {
        if (consequence.holds) continue;
        consequence.holds = true;
        consequence.cause = fact;
        queue.push(consequence);
      }
      fact.consequences = undefined;
    }
  }
}

/** One kind of fact about instructions that have an id. Each is created on first request. */
export class FactTable {
  private readonly facts = new Map<number, Fact>();

  constructor(private readonly reason?: string) {}

  getFact(instruction: Instruction): Fact {
    let fact = this.facts.get(instruction.id);
    if (!fact) this.facts.set(instruction.id, (fact = new Fact(instruction, this.reason)));
    return fact;
  }

  findFact(instruction: Instruction): Fact | undefined {
    return this.facts.get(instruction.id);
  }
}

/** All facts about a module. Blocks are keyed by their labels, and functions by their declarations. */
export class ModuleFacts {
  readonly values = new FactTable('is computed from a divergent value');
  /** By variable or pointer parameter: the invocations' copies of the memory differ. */
  readonly contents = new FactTable('holds different values in different invocations');
  readonly branches = new FactTable('ends in a divergent branch');
  /** By block: only some of the invocations that entered the function execute it together. */
  readonly partialBlocks = new FactTable();
  /** By header: invocations take different paths through the construct, and then meet inside it or at its end. */
  readonly splits = new FactTable('joins invocations that took different paths');
  /** By loop header: invocations leave the loop in different iterations or by different edges. */
  readonly loopExits = new FactTable('is a loop with a divergent exit');
  /** By function: only some invocations of the scope call it together. */
  readonly partialCalls = new FactTable('is called in non-uniform control flow');
  readonly returnValues = new FactTable('returns a divergent value');
  /** By function: some invocations that call it terminate, and others return. */
  readonly partialDiscards = new FactTable('discards only some invocations');
}
