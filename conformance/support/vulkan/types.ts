/** A descriptor set and a binding in it. */
export interface Binding {
  /** The default is 0. */
  set?: number;
  binding: number;
}

/** A buffer and its initial contents. With several `bindings`, those bindings alias. */
export interface BufferResource {
  bindings: Binding[];
  data: Uint32Array;
  /** The default is `storage`. */
  type?: 'storage' | 'uniform';
}

/** A two-dimensional storage image and its initial texels, row by row without padding. */
export interface ImageResource {
  bindings: Binding[];
  data: Uint32Array;
  width: number;
  height: number;
  format: 'r32ui' | 'r32i' | 'r32f' | 'rgba8' | 'rgba32ui' | 'rgba32f';
}

/** Everything that one compute dispatch needs, except the module. */
export interface Dispatch {
  /** The default is `main`. */
  entryPoint?: string;
  workgroupCount: [number, number, number];
  buffers: BufferResource[];
  images?: ImageResource[];
  pushConstants?: Uint32Array;
  /** The 32 bits of each specialisation constant, by `SpecId`. */
  specConstants?: Record<number, number>;
}

/** A module and its dispatch. */
export interface ComputeJob {
  spirv: Uint8Array;
  dispatch: Dispatch;
  /** How many further dispatches to time with timestamp queries, after the results have been read. */
  timedRunCount?: number;
}

/** The contents of the resources after one dispatch, in the order of the `Dispatch`. */
export interface ComputeResult {
  buffers: Uint32Array[];
  images: Uint32Array[];
  /** The duration of each timed dispatch. */
  microseconds: number[];
  error?: undefined;
}

/** A result, or the reason why there is none: a Vulkan error, a driver crash or a timeout. */
export type ComputeOutcome = ComputeResult | { error: string };

/** Selects and configures the device. */
export interface DeviceOptions {
  /** A substring of the device name. The default is the first discrete GPU, or else the first device. */
  deviceName?: string;
  /** Enables robust buffer access, so that an out-of-bounds index cannot crash the driver. The default is true. */
  robustAccess?: boolean;
}

/** Describes a Vulkan device. */
export interface DeviceDescription {
  name: string;
  /** False for a software implementation such as lavapipe. */
  isGpu: boolean;
}
