import type { Triple } from '@fenceline/sim';
import type {
  BindGroupDescriptor,
  BindGroupLayoutDescriptor,
  BufferBinding,
  GpuBuffer,
  GpuTexture,
  ViewDescriptor,
} from './api.ts';
import { BufferShadow } from './buffer-shadow.ts';
import type { Interceptor } from './interceptor.ts';

/** A byte range of a buffer. Its offset is unknown if a dynamic offset cannot be matched with its binding. */
export interface BoundRange {
  readonly shadow: BufferShadow;
  readonly offset: number | undefined;
  readonly size: number;
}

/** One entry of a bind group. */
export interface BoundEntry {
  readonly binding: number;
  readonly range?: BoundRange;
  readonly extent?: Triple;
}

interface BindGroup {
  readonly entries: readonly BoundEntry[];
  /** The bindings with a dynamic offset in ascending order, if the layout is known. */
  readonly dynamicBindings: readonly number[] | undefined;
}

function getViewExtent(
  texture: GpuTexture,
  { baseMipLevel = 0, baseArrayLayer = 0, arrayLayerCount }: ViewDescriptor = {},
): Triple {
  const reduceLength = (length: number): number => Math.max(1, length >> baseMipLevel);
  const { width, height, depthOrArrayLayers: depth, dimension } = texture;
  return [
    reduceLength(width),
    reduceLength(height),
    dimension === '3d' ? reduceLength(depth) : (arrayLayerCount ?? depth - baseArrayLayer),
  ];
}

function viewWrittenBytes(data: ArrayBufferLike | ArrayBufferView, dataOffset = 0, size?: number): Uint8Array {
  const view = ArrayBuffer.isView(data) ? data : new Uint8Array(data);
  // For a typed array, `dataOffset` and `size` count elements.
  const unit = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const byteLength = size === undefined ? view.byteLength - dataOffset * unit : size * unit;
  return new Uint8Array(view.buffer, view.byteOffset + dataOffset * unit, byteLength);
}

/** Tracks the buffers, textures and bind groups of a device. */
export class ResourceTracker {
  private readonly shadows = new WeakMap<object, BufferShadow>();
  private readonly extents = new WeakMap<object, Triple>();
  private readonly dynamicBindings = new WeakMap<object, number[]>();
  private readonly bindGroups = new WeakMap<object, BindGroup>();

  constructor(
    device: { readonly queue: object },
    private readonly interceptor: Interceptor,
  ) {
    interceptor.observeResults(device, 'createBuffer', (buffer: GpuBuffer) => this.addBuffer(buffer));
    interceptor.observeResults(device, 'createTexture', (texture: GpuTexture) => this.addTexture(texture));
    interceptor.observeResults(
      device,
      'createBindGroupLayout',
      (layout: object, { entries }: BindGroupLayoutDescriptor) => {
        const bindings = [...entries].filter(({ buffer }) => buffer?.hasDynamicOffset).map(({ binding }) => binding);
        this.dynamicBindings.set(
          layout,
          bindings.sort((left, right) => left - right),
        );
      },
    );
    interceptor.observeResults(device, 'createBindGroup', (group: object, { layout, entries }: BindGroupDescriptor) => {
      const bound = [...entries].map(({ binding, resource }) => ({ binding, ...this.describeResource(resource) }));
      this.bindGroups.set(group, { entries: bound, dynamicBindings: this.dynamicBindings.get(layout) });
    });
    interceptor.observeCalls(
      device.queue,
      'writeBuffer',
      (buffer: GpuBuffer, offset: number, ...data: Parameters<typeof viewWrittenBytes>) =>
        this.getShadow(buffer).writeBytes(offset, viewWrittenBytes(...data)),
    );
  }

  getShadow(buffer: GpuBuffer): BufferShadow {
    if (!this.shadows.has(buffer)) this.shadows.set(buffer, new BufferShadow(buffer, false));
    return this.shadows.get(buffer)!;
  }

  /** Returns the entries of `group` with `dynamicOffsets` applied. A group that predates the wrapper has none. */
  resolveEntries(group: object | null, dynamicOffsets: readonly number[] = []): readonly BoundEntry[] {
    const { entries = [], dynamicBindings } = (group && this.bindGroups.get(group)) ?? {};
    if (dynamicOffsets.length === 0) return entries;
    return entries.map((entry) => {
      if (!entry.range) return entry;
      const offset =
        dynamicBindings && entry.range.offset! + (dynamicOffsets[dynamicBindings.indexOf(entry.binding)] ?? 0);
      return { ...entry, range: { ...entry.range, offset } };
    });
  }

  private describeResource(resource: object): Omit<BoundEntry, 'binding'> {
    const isBuffer = 'mapAsync' in resource;
    if (!isBuffer && !('buffer' in resource)) return { extent: this.extents.get(resource) };
    const {
      buffer,
      offset = 0,
      size = buffer.size - offset,
    } = (isBuffer ? { buffer: resource } : resource) as BufferBinding;
    return { range: { shadow: this.getShadow(buffer), offset, size } };
  }

  private addBuffer(buffer: GpuBuffer): void {
    const { interceptor } = this;
    const shadow = new BufferShadow(buffer, true);
    const mappedRanges: [offset: number, bytes: ArrayBuffer][] = [];
    this.shadows.set(buffer, shadow);
    interceptor.observeResults(buffer, 'getMappedRange', (bytes: ArrayBuffer, offset: number | undefined) =>
      mappedRanges.push([offset ?? 0, bytes]),
    );
    // `unmap` detaches the ranges, so they are copied first.
    interceptor.replaceMethod(buffer, 'unmap', (callOriginal) => {
      for (const [offset, bytes] of mappedRanges.splice(0)) {
        if (bytes.byteLength > 0) interceptor.runGuarded(() => shadow.writeBytes(offset, new Uint8Array(bytes)));
      }
      return callOriginal();
    });
  }

  private addTexture(texture: GpuTexture): void {
    this.extents.set(texture, getViewExtent(texture));
    this.interceptor.observeResults(texture, 'createView', (view: object, descriptor?: ViewDescriptor) =>
      this.extents.set(view, getViewExtent(texture, descriptor)),
    );
  }
}
