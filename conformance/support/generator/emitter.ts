import type { Random } from '../random.ts';
import {
  ALL_MODES,
  type Access,
  type HazardState,
  type HazardSummary,
  HazardTracker,
  type MemoryMode,
} from './hazards.ts';
import type { Region } from './regions.ts';

/** Options of `generateKernel`. Every flag is off by default. */
export interface KernelOptions {
  /** Adds barriers and fences that the kernel does not need. Those marked `// surplus` can all be deleted. */
  surplusBarriers?: boolean;
  /** Writes barriers with more modes and wider scopes than they need, also through a function and a macro. */
  wideFences?: boolean;
  /** Accesses one buffer through two bindings. */
  aliasedBindings?: boolean;
  /** Publishes data through fences and an atomic counter, within a workgroup or between workgroups. */
  messagePassing?: boolean;
  /** Uses subgroup operations, in ways whose results do not depend on the subgroup size. */
  subgroupOperations?: boolean;
  /** The approximate number of statements in `main`. The default is 14. */
  statementCount?: number;
}

/** A generated function with the signature `uint name(inout uint, uint)`. */
export interface HelperFunction {
  name: string;
  /** Whether it may contain barriers, and so must be called in uniform control flow. */
  needsUniformFlow: boolean;
  summary: HazardSummary;
}

/** What all functions of one kernel share. */
export interface KernelContext {
  random: Random;
  options: KernelOptions;
  workgroupSize: number;
  regions: Region[];
  /** Expressions that map the invocations one-to-one to the slots of a region. */
  permutations: string[];
  helpers: HelperFunction[];
  /** The global declarations that the emitted code uses. */
  declarations: Set<string>;
}

/** A statement that leaves a construct, and the hazard states at which it has been emitted. */
export interface Jump {
  statement: string;
  states: HazardState[];
}

/** The properties of the block being emitted. */
export interface Scope {
  /** Whether all invocations of the workgroup execute it together, so that it may contain barriers. */
  isUniform: boolean;
  depth: number;
  /** The readable `uint` values in scope, besides the function's variables. */
  values: readonly string[];
  /** The values that are equal in all invocations of the workgroup. */
  uniformValues: readonly string[];
  jumps: readonly Jump[];
}

const WIDE_BARRIERS = [
  { text: 'groupMemoryBarrier(); barrier();' },
  { text: 'memoryBarrier(); barrier();' },
  { text: 'memoryBarrierShared(); memoryBarrierBuffer(); memoryBarrierImage(); barrier();' },
  { text: 'synchronize();', declaration: 'void synchronize() { memoryBarrier(); barrier(); }' },
  { text: 'SYNCHRONIZE();', declaration: '#define SYNCHRONIZE() groupMemoryBarrier(); barrier()' },
  {
    text: 'controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);',
  },
];

/** Emits the body of one function, and inserts a barrier wherever an access would otherwise race. */
export class FunctionEmitter {
  readonly lines: string[] = [];
  readonly hazards = new HazardTracker();
  readonly random: Random;
  private indentation = '    ';
  private nameCount = 0;

  /**
   * @param variables The assignable `uint` lvalues. Each of them contributes to the function's result.
   * @param statementBudget The number of statements after which no further construct is opened.
   */
  constructor(
    readonly kernel: KernelContext,
    readonly variables: readonly string[],
    public statementBudget: number,
  ) {
    this.random = kernel.random;
  }

  createName(prefix: string): string {
    return `${prefix}${this.nameCount++}`;
  }

  emitLines(...lines: string[]): void {
    this.lines.push(...lines.map((line) => this.indentation + line));
  }

  /** Emits `header`, then the indented code that `emitBody` generates in braces, then `footer`. */
  emitBlock(header: string, emitBody: () => void, footer = ''): void {
    this.emitLines(`${header} {`);
    this.indentation += '    ';
    emitBody();
    this.indentation = this.indentation.slice(4);
    this.emitLines(`}${footer}`);
  }

  /** Declares a constant with the value of `expression`, and returns its name. */
  emitTemporary(expression: string): string {
    const name = this.createName('value');
    this.emitLines(`uint ${name} = ${expression};`);
    return name;
  }

  /** Returns a barrier that orders at least `modes`, and the modes that it does order. */
  formatBarrier(modes: readonly MemoryMode[]): { text: string; modes: readonly MemoryMode[] } {
    if (this.kernel.options.wideFences && this.random.nextBoolean(0.7)) {
      const { text, declaration } = this.random.pickItem(WIDE_BARRIERS);
      if (declaration) this.kernel.declarations.add(declaration);
      return { text, modes: ALL_MODES };
    }
    if (modes.includes('buffer')) return { text: 'memoryBarrierBuffer(); barrier();', modes: ALL_MODES };
    return { text: 'barrier();', modes: ['workgroup'] };
  }

  emitBarrier(modes: readonly MemoryMode[]): void {
    const barrier = this.formatBarrier(modes);
    this.emitLines(barrier.text);
    this.hazards.recordBarrier(barrier.modes);
  }

  /** Emits the barrier that `accesses` need, if any. Returns false if they need one and `scope` is divergent. */
  orderAccesses(scope: Scope, accesses: readonly Access[]): boolean {
    const modes = this.hazards.findConflictingModes(accesses);
    if (modes.length === 0) return true;
    if (scope.isUniform) this.emitBarrier(modes);
    return scope.isUniform;
  }

  /** Orders and records an access that the caller emits next. Returns false if the caller must not emit it. */
  reserveAccess(scope: Scope, access: Access): boolean {
    if (!this.orderAccesses(scope, [access])) return false;
    this.hazards.recordAccess(access);
    return true;
  }
}
