import { SimulationAbort } from '../errors.ts';
import { type Binding, type BufferInput, DEFAULT_BUFFER_SIZE, type Dispatch, type ImageInput } from '../types.ts';
import type { BuiltInGetter, Geometry } from './built-ins.ts';
import { ClockSpace } from './clock.ts';
import { Detector, type DetectorOptions } from './detector.ts';
import { HappensBefore } from './happens-before.ts';
import { TexelFormat } from './image-formats.ts';
import { ChannelState, Invocation, Workgroup } from './invocation.ts';
import { Region, type Slot } from './region.ts';
import type { Channel } from './sites.ts';
import { ViolationLog } from './violation-log.ts';

/** A compiled entry point with what its code expects of the machine. */
export interface Executable extends DetectorOptions {
  readonly start: (machine: Machine, invocation: Invocation) => NonNullable<Invocation['coroutine']>;
  readonly workgroupSize: Geometry['workgroupSize'];
  readonly slots: readonly Slot[];
  /** Describes the buffers that are reached by device address. */
  readonly addressSlot: Slot;
  readonly channels: readonly Channel[];
  readonly hasImplicitAcquire: boolean;
  readonly builtIns: readonly { cellIndex: number; count: number; getComponent: BuiltInGetter }[];
  readonly cellCount: number;
  readonly blockCount: number;
}

/** The high word of the device address of a bound buffer is this plus its slot. */
export const BOUND_ADDRESS_BASE = 1 << 20;

const STEPS_PER_TIME_CHECK = 1 << 12;
const DEFAULT_TIMEOUT = 10_000;
const DEFAULT_IMAGE: Omit<ImageInput, 'bindings'> = { width: 256, height: 256, depth: 4 };

function isSameBinding({ set = 0, binding, element = 0 }: Binding, other: Required<Binding>): boolean {
  return set === other.set && binding === other.binding && element === other.element;
}

/** The memory and the counters of one dispatch. Generated code reads and writes its fields. */
export class Machine {
  /** The steps left until the limits are checked. */
  fuel = 0;
  /** Why the run is incomplete, although the other invocations have gone on. */
  deferredAbort: SimulationAbort | undefined = undefined;
  /** How often each compiled block has been entered. */
  readonly coverage: Uint32Array;
  readonly geometry: Geometry;
  readonly log: ViolationLog;
  readonly order: HappensBefore;
  readonly detector: Detector;
  private grantedStepCount = 0;
  private readonly deadline: number;
  private readonly regionsByInput = new Map<BufferInput, Region>();
  private readonly regionsByAddress = new Map<number, Region>();
  private readonly boundRegions: readonly (Region | undefined)[];

  constructor(
    private readonly executable: Executable,
    private readonly dispatch: Dispatch,
  ) {
    const { workgroupSize, slots, channels } = executable;
    const { workgroupCount = [1, 1, 1], subgroupSize = 32, timeout = DEFAULT_TIMEOUT } = dispatch;
    this.geometry = { workgroupSize, workgroupCount, subgroupSize };
    this.deadline = Date.now() + timeout;
    this.coverage = new Uint32Array(executable.blockCount);
    const clocks = new ClockSpace(workgroupSize[0] * workgroupSize[1] * workgroupSize[2], subgroupSize);
    this.log = new ViolationLog(clocks);
    this.order = new HappensBefore(clocks, channels, executable.hasImplicitAcquire);
    this.detector = new Detector(this.order, this.log, executable);
    this.boundRegions = slots.map((slot) => (slot.kind === 'workgroup' ? undefined : this.bindSlot(slot)));
  }

  /** The number of steps so far. */
  get stepCount(): number {
    return this.grantedStepCount - this.fuel;
  }

  /** Ends the run if it has exceeded a limit, and otherwise grants more steps. */
  refuel(): void {
    const { maxStepCount = Infinity, timeout = DEFAULT_TIMEOUT } = this.dispatch;
    if (this.stepCount > maxStepCount)
      throw new SimulationAbort('limit', `the run did not end within ${maxStepCount} steps`);
    if (Date.now() > this.deadline) throw new SimulationAbort('timeout', `the run did not end within ${timeout} ms`);
    this.fuel += STEPS_PER_TIME_CHECK;
    this.grantedStepCount += STEPS_PER_TIME_CHECK;
  }

  /** Returns the buffer that holds the device addresses with `highWord`. */
  getAddressedRegion(highWord: number): Region {
    let region = this.boundRegions[highWord - BOUND_ADDRESS_BASE] ?? this.regionsByAddress.get(highWord);
    if (!region) {
      const input = this.dispatch.buffers?.find((buffer) => buffer.address === highWord * 2 ** 32);
      this.regionsByAddress.set(highWord, (region = this.bindBuffer(this.executable.addressSlot, input)));
    }
    return region;
  }

  /** Returns the final words of `input`. */
  getWords(input: BufferInput): Uint32Array {
    return this.regionsByInput.get(input)?.getWords() ?? Uint32Array.from(input.data ?? []);
  }

  /** Allocates the workgroup with the linear `index`. */
  createWorkgroup(index: number): Workgroup {
    const { slots, builtIns, cellCount, channels, start } = this.executable;
    const regions = slots.map((slot, slotIndex) => this.boundRegions[slotIndex] ?? new Region(slot, slot.layout!.size));
    const workgroup = new Workgroup(index, regions);
    const { workgroupSize, subgroupSize } = this.order.clocks;
    for (let localIndex = 0; localIndex < workgroupSize; localIndex++) {
      const subgroupIndex = Math.floor(localIndex / subgroupSize);
      const invocation = new Invocation(
        workgroup,
        index * workgroupSize + localIndex,
        localIndex,
        subgroupIndex,
        localIndex % subgroupSize,
      );
      invocation.memory = new Array(cellCount);
      for (const { cellIndex, count, getComponent } of builtIns) {
        for (let component = 0; component < count; component++) {
          invocation.memory[cellIndex + component] = getComponent(invocation, this.geometry, component);
        }
      }
      invocation.channels = channels.map(() => new ChannelState());
      invocation.coroutine = start(this, invocation);
      workgroup.invocations.push(invocation);
      (workgroup.subgroups[subgroupIndex] ??= []).push(invocation);
    }
    return workgroup;
  }

  /** Runs `invocation` until it waits, polls or ends. */
  resume(invocation: Invocation): void {
    if (--this.fuel < 0) this.refuel();
    this.detector.switchTo(invocation);
    const { done, value } = invocation.coroutine!.next();
    if (done) invocation.coroutine = undefined;
    else invocation.site = value;
  }

  private bindSlot(slot: Slot): Region {
    const { buffers, images, pushConstants } = this.dispatch;
    const isBound = ({ bindings }: BufferInput): boolean =>
      bindings.some((binding) => slot.binding && isSameBinding(binding, slot.binding));
    if (slot.kind === 'push-constant') return new Region(slot, DEFAULT_BUFFER_SIZE, { data: pushConstants });
    if (slot.kind === 'buffer') return this.bindBuffer(slot, buffers?.find(isBound));
    const input = images?.find(isBound);
    const { width, height, depth = 1 } = input ?? DEFAULT_IMAGE;
    const { type } = slot.layout!;
    const texelSize = type.opcode === 'TypeImage' ? new TexelFormat(type).size : 4;
    const region = this.bindBuffer(slot, input, width * height * depth * texelSize);
    region.extent = [width, height, depth];
    return region;
  }

  private bindBuffer(
    slot: Slot,
    input: BufferInput | undefined,
    size = input?.size ?? (input?.data ? 4 * input.data.length : DEFAULT_BUFFER_SIZE),
  ): Region {
    if (!input) return new Region(slot, size);
    if (!this.regionsByInput.has(input)) this.regionsByInput.set(input, new Region(slot, size, input));
    return this.regionsByInput.get(input)!;
  }
}
