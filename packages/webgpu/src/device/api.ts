/** The parts of the WebGPU API that the wrapper reads, so that the package needs no declarations of it. */

/** The `GPUBufferUsage` flags. Node has no such global. */
export const BUFFER_USAGE = { copySource: 0x4, uniform: 0x40, storage: 0x80, indirect: 0x100 };

export interface GpuBuffer {
  readonly size: number;
  readonly usage: number;
}

export interface GpuTexture {
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly dimension: string;
}

export interface ViewDescriptor {
  readonly baseMipLevel?: number;
  readonly baseArrayLayer?: number;
  readonly arrayLayerCount?: number;
}

export interface BufferBinding {
  readonly buffer: GpuBuffer;
  readonly offset?: number;
  readonly size?: number;
}

export interface BindGroupLayoutDescriptor {
  readonly entries: Iterable<{ readonly binding: number; readonly buffer?: { readonly hasDynamicOffset?: boolean } }>;
}

export interface BindGroupDescriptor {
  readonly layout: object;
  readonly entries: Iterable<{ readonly binding: number; readonly resource: object }>;
}

export interface ShaderModuleDescriptor {
  readonly code: string;
  readonly label?: string;
}

export interface ComputePipelineDescriptor {
  readonly label?: string;
  readonly compute: {
    readonly module: object;
    readonly entryPoint?: string;
    readonly constants?: Readonly<Record<string, number | boolean>>;
  };
}
