import type { Pointer } from '../native.ts';
import { type ObjectKind, STRUCTURE_TYPE, callForHandle, callVulkan } from './api.ts';
import type { Device } from './device.ts';

/** Owns the Vulkan objects of one job, and destroys them in reverse order of creation. */
export class ObjectScope {
  private readonly objects: [destructor: Parameters<typeof callVulkan>[0], handle: Pointer][] = [];

  constructor(readonly device: Device) {}

  /** Creates an object from the non-zero members of its create-info. */
  createObject(kind: ObjectKind, info: object): Pointer {
    const handle = callForHandle(`vkCreate${kind}`, this.device.handle, { sType: STRUCTURE_TYPE[kind], ...info }, null);
    this.objects.push([`vkDestroy${kind}`, handle]);
    return handle;
  }

  /** Creates a compute pipeline. */
  createPipeline(stage: object, layout: Pointer): Pointer {
    const info = { sType: STRUCTURE_TYPE.ComputePipeline, stage, layout };
    const pipeline = callForHandle('vkCreateComputePipelines', this.device.handle, null, 1, info, null);
    this.objects.push(['vkDestroyPipeline', pipeline]);
    return pipeline;
  }

  /** Allocates and binds memory that has all of `propertyFlags`. */
  bindMemory(kind: 'Buffer' | 'Image', object: Pointer, propertyFlags: number): Pointer {
    const requirements = { size: 0, memoryTypeBits: 0 };
    callVulkan(`vkGet${kind}MemoryRequirements`, this.device.handle, object, requirements);
    const memoryTypeIndex = this.device.memoryTypeFlags.findIndex(
      (flags, index) => (requirements.memoryTypeBits >>> index) & 1 && (flags & propertyFlags) === propertyFlags,
    );
    if (memoryTypeIndex < 0) throw new Error(`No memory type has the property flags ${propertyFlags}.`);
    const info = { sType: STRUCTURE_TYPE.MemoryAllocate, allocationSize: requirements.size, memoryTypeIndex };
    const memory = callForHandle('vkAllocateMemory', this.device.handle, info, null);
    this.objects.push(['vkFreeMemory', memory]);
    callVulkan(`vkBind${kind}Memory`, this.device.handle, object, memory, 0);
    return memory;
  }

  /** Destroys every object. The queue must be idle. */
  destroyObjects(): void {
    for (const [destructor, handle] of this.objects.splice(0).reverse()) {
      callVulkan(destructor, this.device.handle, handle, null);
    }
  }
}
