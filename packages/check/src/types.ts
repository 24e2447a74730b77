import type { MemoryMode, Scalar, SourceLocation, SpecializationValues } from '@fenceline/ir';
import type { Binding, BufferInput, Dispatch, Participant, Triple, Violation } from '@fenceline/sim';

/** The size of what a host has bound. */
export interface ResourceSize extends Binding {
  /** The size of a buffer in bytes. */
  readonly size?: number;
  /** The width, the height and the depth or layer count of an image. */
  readonly extent?: Triple;
}

/** What a check may take as given. It chooses whatever is absent. */
export interface CheckOptions {
  /** The name of the entry point. The default is all of them. */
  readonly entryPoint?: string;
  /** Values of specialisation constants or overrides, by id or name. */
  readonly specialization?: SpecializationValues;
  /** Values of push constants and of buffer members, by a name such as `params.count`. */
  readonly parameters?: Readonly<Record<string, Scalar>>;
  /** Whether a name in `parameters` that the shader lacks is ignored. By default it is an error. */
  readonly ignoreUnknownParameters?: boolean;
  /** The number of workgroups. The default is two. */
  readonly workgroupCount?: Triple;
  /** Overrides the module's workgroup size. */
  readonly workgroupSize?: Triple;
  /** The size in bytes of each storage buffer. */
  readonly bufferSize?: number;
  /** Buffers with fixed contents. */
  readonly buffers?: readonly BufferInput[];
  /**
   * The resources of a real dispatch. Their contents may keep invariants that generated ones lack, so a finding that
   * rests on generated contents or on a guessed `workgroupCount` is then only `possible`.
   */
  readonly resourceSizes?: readonly ResourceSize[];
  /** The most workgroups to simulate. A larger dispatch is sampled at both ends, and is never `proved`. */
  readonly maxWorkgroupCount?: number;
  /** The subgroup sizes. The default is each from 4 to 128 that can make a difference. */
  readonly subgroupSizes?: readonly number[];
  /** The time limit in milliseconds. The default is 10,000. */
  readonly timeout?: number;
}

/** The outcomes of a check, from the best to the worst. */
export const VERDICTS = ['proved', 'tested', 'suspect', 'unknown', 'bug'] as const;

/** The outcome of a check. */
export type Verdict = (typeof VERDICTS)[number];

/** Where a finding is: a source position if the module has debug information, and an instruction in any case. */
export interface FindingLocation extends Partial<SourceLocation> {
  /** The index of the instruction in the module. It is absent for a finding on the source text. */
  readonly instruction?: number;
  /** What happens there. */
  readonly message?: string;
}

/** One of the invocations of a finding. */
export type FindingInvocation = Omit<Participant, 'instruction'>;

/** The barrier that orders two racing accesses of one workgroup. */
export interface SuggestedBarrier {
  /** The execution scope and the memory scope. */
  readonly scope: 'subgroup' | 'workgroup';
  /** The memory that it must order. */
  readonly mode: MemoryMode;
}

/** The format version of a {@link Witness}. */
export const WITNESS_VERSION = 1;

/** One dispatch that shows a finding. It is plain JSON. */
export interface Witness {
  /** The version of this format. */
  readonly version: typeof WITNESS_VERSION;
  /** The name of the entry point. */
  readonly entryPoint: string;
  /** The values of specialisation constants. A 64-bit integer may be a string. */
  readonly specialization: Readonly<Record<string, number | boolean | string>>;
  /** The workgroup size, if it overrides the module's. */
  readonly workgroupSize?: Triple;
  /** The inputs. */
  readonly dispatch: Dispatch;
}

/** One fault. It is plain JSON. */
export interface Finding {
  /** The kind of fault, or a plugin's `NAME/RULE`. */
  readonly kind: Violation['kind'] | `${string}/${string}`;
  /** A `possible` finding rests on the values that `guesses` names. */
  readonly certainty: 'certain' | 'possible';
  /** What goes wrong, in one sentence. */
  readonly message: string;
  /** The name of the variable. */
  readonly variable: string | null;
  /** The element, such as `tile[3].x`. */
  readonly element?: string;
  /** The conflicting accesses, or the one access or barrier. */
  readonly locations: readonly FindingLocation[];
  /** The invocations, in execution order. */
  readonly invocations: readonly FindingInvocation[];
  /** The guessed values that it rests on. */
  readonly guesses: readonly string[];
  /** Further explanations. */
  readonly notes: readonly string[];
  /** The barrier that is missing, if one can fix it. */
  readonly suggestedBarrier?: SuggestedBarrier;
  /** A dispatch that shows it. */
  readonly witness?: Witness;
}

/** The outcome of a check. It is plain JSON. */
export interface CheckResult {
  /** The verdict. */
  readonly verdict: Verdict;
  /** Why the check is incomplete. */
  readonly reason?: string;
  /** The faults, certain ones first. */
  readonly findings: readonly Finding[];
  /** The faults that `fenceline-ignore` comments exclude from `findings` and from the verdict. */
  readonly suppressed?: readonly Finding[];
  /** The sizes and parameters for which the verdict holds. */
  readonly assumptions: readonly string[];
  /** The number of simulated dispatches. */
  readonly runCount: number;
}
