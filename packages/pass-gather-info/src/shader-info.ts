import type { Stage } from '@fenceline/ir';

/** A descriptor that an entry point uses. */
export interface BindingInfo {
  /** The descriptor set, or WGSL's group. */
  readonly set: number;
  /** The binding in the set. */
  readonly binding: number;
  /** The name of the variable, or else of its type. */
  readonly name: string;
  /** Whether the entry point may read the resource's contents. */
  readonly isRead: boolean;
  /** Whether the entry point may write them. */
  readonly isWritten: boolean;
}

/** A stage input or output that an entry point uses. */
export interface InterfaceInfo {
  /** The name of the variable, or else of its type. */
  readonly name: string;
  /** The first location of a user-defined variable. */
  readonly location?: number;
  /** The name of a built-in, such as `Position`. */
  readonly builtIn?: string;
}

/** What one entry point uses, in the functions that it calls too. */
export interface EntryPointInfo {
  /** The name of the entry point. */
  readonly name: string;
  /** The shader stage. */
  readonly stage: Stage;
  /** The size of a workgroup or patch. A dimension that a specialisation constant decides is `null`. */
  readonly workgroupSize?: readonly (number | null)[];
  /** Whether a scoped or legacy barrier has an execution scope. */
  readonly usesControlBarrier: boolean;
  /** Whether a scoped or legacy barrier orders memory. */
  readonly usesMemoryBarrier: boolean;
  /** Whether it has an atomic access. */
  readonly usesAtomics: boolean;
  /** Whether it has a subgroup operation. */
  readonly usesSubgroupOperations: boolean;
  /** Whether it may discard the fragment or demote the invocation to a helper. */
  readonly usesDiscard: boolean;
  /** The size of its workgroup variables, or `null` if a specialisation constant decides it. */
  readonly sharedMemoryBytes: number | null;
  /** The descriptors, by set and binding. */
  readonly bindings: readonly BindingInfo[];
  /** The user-defined inputs. */
  readonly inputs: readonly InterfaceInfo[];
  /** The outputs, built-in ones included. */
  readonly outputs: readonly InterfaceInfo[];
  /** The built-in inputs, such as `LocalInvocationId`, in alphabetical order. */
  readonly systemValues: readonly string[];
}

/** The facts about a module. It is plain data. */
export interface ShaderInfo {
  /** The entry points in the module's order. */
  readonly entryPoints: readonly EntryPointInfo[];
}
