import type { Triple } from '@fenceline/sim';
import type { GpuBuffer } from './api.ts';
import type { Interceptor } from './interceptor.ts';
import type { Kernel } from './kernel.ts';
import type { PipelineTracker } from './pipelines.ts';
import type { BoundEntry, ResourceTracker } from './resources.ts';

/** A dispatch at the time of its submission, when the shadows hold what it reads. */
export interface SubmittedDispatch {
  readonly kernel: Kernel | undefined;
  /** The entries of each bind group. Unset groups are holes. */
  readonly groups: readonly (readonly BoundEntry[])[];
  /** It is unknown if a shader has written the arguments of an indirect dispatch. */
  readonly workgroupCount: Triple | undefined;
}

/** The effect of one encoded command. It takes place at submission, after the `writeBuffer` calls before that. */
type Command = () => void;

type SetBindGroupArguments = [
  index: number,
  group: object | null,
  offsets?: Iterable<number>,
  start?: number,
  length?: number,
];

function invalidateEntries(entries: readonly BoundEntry[], isWritten: (binding: number) => boolean): void {
  for (const { binding, range } of entries) {
    if (!range?.shadow.isStorage || !isWritten(binding)) continue;
    if (range.offset === undefined) range.shadow.invalidateRange();
    else range.shadow.invalidateRange(range.offset, range.size);
  }
}

/** Records the commands of each encoder, and replays them on the buffer shadows when they are submitted. */
export class CommandTracker {
  private readonly commandLists = new WeakMap<object, readonly Command[]>();

  constructor(
    device: { readonly queue: object },
    private readonly interceptor: Interceptor,
    private readonly resources: ResourceTracker,
    private readonly pipelines: PipelineTracker,
    private readonly onDispatch: (dispatch: SubmittedDispatch) => void,
  ) {
    interceptor.observeResults(device, 'createCommandEncoder', (encoder: object) => this.addEncoder(encoder));
    interceptor.observeResults(device, 'createRenderBundleEncoder', (encoder: object) =>
      this.addRenderEncoder(encoder, this.createCommandList(encoder)),
    );
    interceptor.observeCalls(device.queue, 'submit', (commandBuffers: Iterable<object>) => {
      for (const command of this.listCommands(commandBuffers)) interceptor.runGuarded(command);
    });
  }

  private listCommands(finished: Iterable<object>): Command[] {
    return [...finished].flatMap((item) => this.commandLists.get(item) ?? []);
  }

  private createCommandList(encoder: object): Command[] {
    const commands: Command[] = [];
    this.interceptor.observeResults(encoder, 'finish', (finished: object) => this.commandLists.set(finished, commands));
    return commands;
  }

  private addEncoder(encoder: object): void {
    const { interceptor, resources } = this;
    const commands = this.createCommandList(encoder);
    const addInvalidation = (buffer: GpuBuffer): unknown =>
      commands.push(() => resources.getShadow(buffer).invalidateRange());
    interceptor.observeResults(encoder, 'beginComputePass', (pass: object) => this.addComputePass(pass, commands));
    interceptor.observeResults(encoder, 'beginRenderPass', (pass: object) => this.addRenderEncoder(pass, commands));
    interceptor.observeCalls(encoder, 'copyBufferToBuffer', (source: GpuBuffer, ...rest: unknown[]) => {
      const full = typeof rest[0] === 'object' ? [0, rest[0], 0, rest[1]] : rest;
      const [sourceOffset, target, targetOffset, size = source.size - sourceOffset] = full as [
        number,
        GpuBuffer,
        number,
        number?,
      ];
      commands.push(() => {
        const words = resources.getShadow(source).readWords(sourceOffset, size);
        if (words) resources.getShadow(target).writeBytes(targetOffset, words);
        else resources.getShadow(target).invalidateRange(targetOffset, size);
      });
    });
    interceptor.observeCalls(encoder, 'clearBuffer', (buffer: GpuBuffer, offset?: number, size?: number) =>
      commands.push(() => resources.getShadow(buffer).clearRange(offset, size)),
    );
    interceptor.observeCalls(encoder, 'copyTextureToBuffer', (_source: object, { buffer }: { buffer: GpuBuffer }) =>
      addInvalidation(buffer),
    );
    interceptor.observeCalls(
      encoder,
      'resolveQuerySet',
      (_set: object, _first: number, _count: number, buffer: GpuBuffer) => addInvalidation(buffer),
    );
  }

  private observeBindGroups(encoder: object, listener: (index: number, entries: readonly BoundEntry[]) => void): void {
    this.interceptor.observeCalls(
      encoder,
      'setBindGroup',
      (...[index, group, offsets = [], start = 0, length]: SetBindGroupArguments) => {
        const dynamicOffsets =
          length === undefined ? [...offsets] : [...(offsets as Uint32Array).subarray(start, start + length)];
        listener(index, this.resources.resolveEntries(group, dynamicOffsets));
      },
    );
  }

  /** Draw calls are not checked, but a fragment shader may change what a later dispatch reads. */
  private addRenderEncoder(encoder: object, commands: Command[]): void {
    if (!this.pipelines.hasFragmentStores) return;
    this.observeBindGroups(encoder, (_index, entries) => commands.push(() => invalidateEntries(entries, () => true)));
    this.interceptor.observeCalls(encoder, 'executeBundles', (bundles: Iterable<object>) => {
      for (const command of this.listCommands(bundles)) commands.push(command);
    });
  }

  private addComputePass(pass: object, commands: Command[]): void {
    const { interceptor } = this;
    const currentGroups: (readonly BoundEntry[])[] = [];
    let currentKernel: Kernel | undefined;
    const addDispatch = (getWorkgroupCount: () => Triple | undefined): void => {
      const [kernel, groups] = [currentKernel, currentGroups.slice()];
      commands.push(() => {
        interceptor.runGuarded(() => this.onDispatch({ kernel, groups, workgroupCount: getWorkgroupCount() }));
        groups.forEach((entries, set) =>
          invalidateEntries(entries, (binding) => kernel?.mayWriteBinding(set, binding) ?? true),
        );
      });
    };
    interceptor.observeCalls(
      pass,
      'setPipeline',
      (pipeline: object) => (currentKernel = this.pipelines.getKernel(pipeline)),
    );
    this.observeBindGroups(pass, (index, entries) => (currentGroups[index] = entries));
    interceptor.observeCalls(pass, 'dispatchWorkgroups', (x: number, y?: number, z?: number) =>
      // WebGPU truncates a fractional count.
      addDispatch(() => [Math.trunc(x), Math.trunc(y ?? 1), Math.trunc(z ?? 1)]),
    );
    interceptor.observeCalls(pass, 'dispatchWorkgroupsIndirect', (buffer: GpuBuffer, offset: number) =>
      addDispatch(() => {
        const words = this.resources.getShadow(buffer).readWords(offset, 12);
        return words && [words[0]!, words[1]!, words[2]!];
      }),
    );
  }
}
