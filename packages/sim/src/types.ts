import type { Instruction, MemoryMode, SpecializationValues } from '@fenceline/ir';

/** A size or a position in three dimensions. */
export type Triple = readonly [number, number, number];

/** What is fixed when a shader is compiled. */
export interface CompileOptions {
  /** The name of the entry point. The default is the first that the simulator can run. */
  readonly entryPoint?: string;
  /** Values of specialisation constants by `SpecId` or name. The others have their defaults. */
  readonly specialization?: SpecializationValues;
  /** Overrides the module's workgroup size. */
  readonly workgroupSize?: Triple;
  /** Whether to compute only the values that decide addresses and branches. Buffer results are then meaningless. */
  readonly addressesOnly?: boolean;
  /** Whether to track happens-before and report violations. The default is true. */
  readonly detectViolations?: boolean;
  /** Whether one buffer or image may be bound to several bindings. */
  readonly allowAliasing?: boolean;
  /** Whether to record each access to memory that invocations share. */
  readonly trace?: boolean;
}

/** A descriptor. */
export interface Binding {
  /** The descriptor set. The default is 0. */
  readonly set?: number;
  /** The binding in the set. */
  readonly binding: number;
  /** The element of a descriptor array. The default is 0. */
  readonly element?: number;
}

/** How a word of generated contents is encoded. */
export type WordFormat = 'int' | 'f32' | 'f16';

/** Generated contents of a buffer or an image. */
export interface Fill {
  /** `random` gives values in [0, `limit`), and `permutation` gives the word at index `i` the value `i ^ 1`. */
  readonly pattern: 'random' | 'permutation';
  /** The values from which `random` chooses instead. */
  readonly choices?: readonly number[];
  /** The exclusive upper bound of `random`. The default is 256. */
  readonly limit?: number;
  /** The seed of `random`. */
  readonly seed?: number;
  /** The formats of successive words, repeated. The default is `int`. */
  readonly formats?: readonly WordFormat[];
}

/** A buffer. */
export interface BufferInput {
  /** The descriptors that refer to it. */
  readonly bindings: readonly Binding[];
  /** Its first words. They are copied. */
  readonly data?: ArrayLike<number>;
  /** The contents after `data`. The default is zeros. */
  readonly fill?: Fill;
  /** Its size in bytes. The default is that of `data`, or without `data` {@link DEFAULT_BUFFER_SIZE}. */
  readonly size?: number;
  /** Its device address: a multiple of 2 ** 32 below 2 ** 52. */
  readonly address?: number;
}

/** An image, whose texels are stored row by row in the format that the shader declares. */
export interface ImageInput extends Omit<BufferInput, 'size' | 'address'> {
  /** The number of columns. */
  readonly width: number;
  /** The number of rows. */
  readonly height: number;
  /** The number of slices or layers. The default is 1. */
  readonly depth?: number;
}

/** The size in bytes of a buffer that a dispatch does not describe. Memory is allocated as it is touched. */
export const DEFAULT_BUFFER_SIZE = 1 << 24;

/** One dispatch. A buffer or an image that it does not describe holds zeros. */
export interface Dispatch {
  /** The number of workgroups. The default is one. */
  readonly workgroupCount?: Triple;
  /** The most workgroups to run. Of a larger dispatch, a block at each end of the grid runs. */
  readonly maxWorkgroupCount?: number;
  /** The number of invocations in a subgroup, at most 128. The default is 32. */
  readonly subgroupSize?: number;
  /** The buffers. */
  readonly buffers?: readonly BufferInput[];
  /** The images. */
  readonly images?: readonly ImageInput[];
  /** The words of the push constants. */
  readonly pushConstants?: ArrayLike<number>;
  /** The order in which workgroups and invocations are scheduled. The default is `forward`. */
  readonly order?: 'forward' | 'reverse';
  /** The most loop iterations, calls and suspensions of all invocations together. The default is unlimited. */
  readonly maxStepCount?: number;
  /** The time limit in milliseconds. The default is 10,000. */
  readonly timeout?: number;
}

/** An instruction as one invocation executes it. */
export interface Participant {
  /** The access or the barrier. */
  readonly instruction: Instruction;
  /** What the invocation does. One that is `absent` does not execute the barrier together with the other. */
  readonly action: 'read' | 'write' | 'atomic' | 'barrier' | 'absent';
  /** The linear index of the workgroup. */
  readonly workgroup: number;
  /** The index of the subgroup in the workgroup. */
  readonly subgroup: number;
  /** The local invocation index. */
  readonly invocation: number;
}

/** A synchronisation fault in one run. Each is reported once for its instructions. */
export interface Violation {
  /** The kind of fault. */
  readonly kind: 'race' | 'divergent-barrier' | 'uninitialized-read' | 'out-of-bounds' | 'atomic-order';
  /** The one or two invocations, in execution order. */
  readonly participants: readonly Participant[];
  /** The name of the variable. */
  readonly variable?: string;
  /** The element, such as `tile[3].x`. */
  readonly element?: string;
  /** The kind of memory. */
  readonly mode?: MemoryMode;
  /** The index and the length of an access that is out of bounds. */
  readonly bounds?: {
    /** The index. */
    readonly index: number;
    /** The length. */
    readonly length: number;
  };
  /** The atomic write and read that pass between the racing accesses without ordering them. */
  readonly publication?: readonly Instruction[];
  /** Whether only the lack of `Coherent`, `NonPrivatePointer`, availability or visibility leaves the accesses unordered. */
  readonly lacksCoherence?: boolean;
  /** Whether a divergent barrier preceded it, after which behaviour is undefined. */
  readonly followsDivergence: boolean;
}

/** One access in a trace. */
export interface TraceEvent extends Participant {
  /** The name of the variable. */
  readonly variable: string;
  /** The element, such as `tile[3].x`. */
  readonly element: string;
  /** The offset in bytes. */
  readonly offset: number;
  /** The number of bytes. */
  readonly size: number;
  /** The number of workgroup control barriers that the workgroup has passed. */
  readonly interval: number;
}

/** The outcome of one dispatch. */
export interface SimulationResult {
  /** Whether every invocation ended, or else why not. */
  readonly status: 'completed' | 'timeout' | 'limit' | 'unsupported';
  /** Explains a status other than `completed`. */
  readonly reason?: string;
  /** The faults, in the order found. */
  readonly violations: readonly Violation[];
  /** The final words of each buffer of the dispatch; for one without `data`, up to the last that was touched. */
  readonly buffers: readonly Uint32Array[];
  /** The final words of each image of the dispatch. */
  readonly images: readonly Uint32Array[];
  /** The accesses in execution order, if the shader was compiled with `trace`. */
  readonly trace: readonly TraceEvent[];
  /** The number of loop iterations, calls and suspensions. */
  readonly stepCount: number;
  /** Whether an access outside a buffer or an image was discarded, and so not checked. */
  readonly hasDiscardedAccesses: boolean;
  /** Whether an invocation acquired anything through an atomic read, which another schedule might not. */
  readonly hasAtomicSynchronization: boolean;
  /** Whether some invocation entered the block of `instruction`. */
  isExecuted(instruction: Instruction): boolean;
  /** Returns how often the block of `instruction` was entered. */
  getExecutionCount(instruction: Instruction): number;
}
