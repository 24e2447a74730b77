import { existsSync } from 'node:fs';
import koffi from 'koffi';
import { type Pointer, createLazy } from '../native.ts';
import { getLibraryPath } from '../paths.ts';

/** The values of the Vulkan enumerants in use, without their `VK_` prefix and `_BIT` suffix. */
export const VK = {
  API_VERSION_1_3: (1 << 22) | (3 << 12),
  ACCESS_MEMORY_READ_WRITE: 0x8000 | 0x10000,
  BUFFER_USAGE_TRANSFER_UNIFORM_STORAGE: 0x3 | 0x10 | 0x20,
  DESCRIPTOR_TYPE_STORAGE_IMAGE: 3,
  DESCRIPTOR_TYPE_UNIFORM_BUFFER: 6,
  DESCRIPTOR_TYPE_STORAGE_BUFFER: 7,
  IMAGE_ASPECT_COLOR: 1,
  IMAGE_LAYOUT_GENERAL: 1,
  IMAGE_TYPE_2D: 1,
  IMAGE_USAGE_TRANSFER_STORAGE: 0x3 | 0x8,
  IMAGE_VIEW_TYPE_2D: 1,
  MEMORY_PROPERTY_DEVICE_LOCAL: 0x1,
  MEMORY_PROPERTY_HOST_VISIBLE_COHERENT: 0x2 | 0x4,
  PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: 2,
  PHYSICAL_DEVICE_TYPE_CPU: 4,
  PIPELINE_BIND_POINT_COMPUTE: 1,
  PIPELINE_STAGE_ALL_COMMANDS: 0x10000,
  PIPELINE_STAGE_HOST: 0x4000,
  QUERY_RESULT_64_WAIT: 0x1 | 0x2,
  QUERY_TYPE_TIMESTAMP: 2,
  QUEUE_COMPUTE: 0x2,
  QUEUE_FAMILY_IGNORED: 0xffffffff,
  SHADER_STAGE_COMPUTE: 0x20,
};

/** The `VkStructureType` of each structure in use. */
export const STRUCTURE_TYPE = {
  Application: 0,
  Instance: 1,
  DeviceQueue: 2,
  Device: 3,
  Submit: 4,
  MemoryAllocate: 5,
  QueryPool: 11,
  Buffer: 12,
  Image: 14,
  ImageView: 15,
  ShaderModule: 16,
  ShaderStage: 18,
  ComputePipeline: 29,
  PipelineLayout: 30,
  DescriptorSetLayout: 32,
  DescriptorPool: 33,
  DescriptorSetAllocate: 34,
  WriteDescriptorSet: 35,
  CommandPool: 39,
  CommandBufferAllocate: 40,
  CommandBufferBegin: 42,
  ImageMemoryBarrier: 45,
  MemoryBarrier: 46,
};

type Members = Parameters<typeof koffi.pack>[0];
type ParameterTypes = Parameters<typeof koffi.proto>[3];
type NativeType = ReturnType<typeof koffi.struct>;

const { pointer, struct } = koffi;
const HANDLE = 'void *';
const U32 = 'uint32_t';
const U64 = 'uint64_t';

/** Returns one `uint32_t` member for each space-separated name. */
function defineWords(names: string): Members {
  return Object.fromEntries(names.split(' ').map((name) => [name, U32]));
}

/** Defines a pointer to a structure that starts with `sType` and `pNext`. Members that a caller omits are zero. */
function defineInfo(members: Members): NativeType {
  return pointer(struct({ sType: U32, pNext: 'void *', ...members }));
}

/** Keeps the names of `functions` in the type, and hides koffi's unexported parameter types. */
function defineFunctions<Name extends string>(functions: Record<Name, ParameterTypes>): Record<Name, unknown[]> {
  return functions;
}

const Extent = struct(defineWords('width height depth'));
const SubresourceRange = struct(defineWords('aspectMask baseMipLevel levelCount baseArrayLayer layerCount'));
const MemoryRequirements = koffi.out(pointer(struct({ size: U64, alignment: U64, memoryTypeBits: U32 })));
const ShaderStage = struct({
  sType: U32,
  pNext: 'void *',
  ...defineWords('flags stage'),
  module: HANDLE,
  pName: 'const char *',
  pSpecializationInfo: pointer(
    struct({
      mapEntryCount: U32,
      pMapEntries: pointer(struct({ constantID: U32, offset: U32, size: 'size_t' })),
      dataSize: 'size_t',
      pData: 'void *',
    }),
  ),
});
const BufferImageCopy = pointer(
  struct({
    bufferOffset: U64,
    ...defineWords('bufferRowLength bufferImageHeight aspectMask mipLevel baseArrayLayer layerCount x y z'),
    imageExtent: Extent,
  }),
);
const EXTENSION_MEMBERS = {
  enabledLayerCount: U32,
  ppEnabledLayerNames: 'const char **',
  enabledExtensionCount: U32,
  ppEnabledExtensionNames: 'const char **',
};

/** The create-info of each object that has a `vkCreateNAME(device, info, allocator, handle)` function. */
const CREATE_INFOS = {
  Buffer: defineInfo({
    flags: U32,
    size: U64,
    ...defineWords('usage sharingMode queueFamilyIndexCount'),
    pQueueFamilyIndices: 'void *',
  }),
  CommandPool: defineInfo(defineWords('flags queueFamilyIndex')),
  DescriptorPool: defineInfo({
    ...defineWords('flags maxSets poolSizeCount'),
    pPoolSizes: pointer(struct(defineWords('type descriptorCount'))),
  }),
  DescriptorSetLayout: defineInfo({
    ...defineWords('flags bindingCount'),
    pBindings: pointer(
      struct({ ...defineWords('binding descriptorType descriptorCount stageFlags'), pImmutableSamplers: 'void *' }),
    ),
  }),
  Image: defineInfo({
    ...defineWords('flags imageType format'),
    extent: Extent,
    ...defineWords('mipLevels arrayLayers samples tiling usage sharingMode queueFamilyIndexCount'),
    pQueueFamilyIndices: 'void *',
    initialLayout: U32,
  }),
  ImageView: defineInfo({
    flags: U32,
    image: HANDLE,
    ...defineWords('viewType format r g b a'),
    subresourceRange: SubresourceRange,
  }),
  PipelineLayout: defineInfo({
    ...defineWords('flags setLayoutCount'),
    pSetLayouts: 'void **',
    pushConstantRangeCount: U32,
    pPushConstantRanges: pointer(struct(defineWords('stageFlags offset size'))),
  }),
  QueryPool: defineInfo(defineWords('flags queryType queryCount pipelineStatistics')),
  ShaderModule: defineInfo({ flags: U32, codeSize: 'size_t', pCode: 'void *' }),
};

/** An object that a device creates from a create-info alone. */
export type ObjectKind = keyof typeof CREATE_INFOS;

const OUT_HANDLE = koffi.out('void **');
const COUNT = koffi.inout('uint32_t *');

/** The parameters of the functions that return a `VkResult`. */
const RESULT_FUNCTIONS = defineFunctions({
  vkAllocateCommandBuffers: [
    HANDLE,
    defineInfo({ commandPool: HANDLE, ...defineWords('level commandBufferCount') }),
    OUT_HANDLE,
  ],
  vkAllocateDescriptorSets: [
    HANDLE,
    defineInfo({ descriptorPool: HANDLE, descriptorSetCount: U32, pSetLayouts: 'void **' }),
    OUT_HANDLE,
  ],
  vkAllocateMemory: [HANDLE, defineInfo({ allocationSize: U64, memoryTypeIndex: U32 }), 'void *', OUT_HANDLE],
  vkBeginCommandBuffer: [HANDLE, defineInfo({ flags: U32, pInheritanceInfo: 'void *' })],
  vkBindBufferMemory: [HANDLE, HANDLE, HANDLE, U64],
  vkBindImageMemory: [HANDLE, HANDLE, HANDLE, U64],
  vkCreateComputePipelines: [
    HANDLE,
    HANDLE,
    U32,
    defineInfo({ flags: U32, stage: ShaderStage, layout: HANDLE, basePipelineHandle: HANDLE, basePipelineIndex: U32 }),
    'void *',
    OUT_HANDLE,
  ],
  vkCreateDevice: [
    HANDLE,
    defineInfo({
      ...defineWords('flags queueCreateInfoCount'),
      pQueueCreateInfos: defineInfo({
        ...defineWords('flags queueFamilyIndex queueCount'),
        pQueuePriorities: 'float *',
      }),
      ...EXTENSION_MEMBERS,
      pEnabledFeatures: 'void *',
    }),
    'void *',
    OUT_HANDLE,
  ],
  vkCreateInstance: [
    defineInfo({
      flags: U32,
      pApplicationInfo: defineInfo({
        pApplicationName: 'const char *',
        applicationVersion: U32,
        pEngineName: 'const char *',
        ...defineWords('engineVersion apiVersion'),
      }),
      ...EXTENSION_MEMBERS,
    }),
    'void *',
    OUT_HANDLE,
  ],
  vkEndCommandBuffer: [HANDLE],
  vkEnumerateDeviceExtensionProperties: [HANDLE, 'const char *', COUNT, 'void *'],
  vkEnumeratePhysicalDevices: [HANDLE, COUNT, 'void *'],
  vkGetQueryPoolResults: [HANDLE, HANDLE, U32, U32, 'size_t', 'void *', U64, U32],
  vkMapMemory: [HANDLE, HANDLE, U64, U64, U32, OUT_HANDLE],
  vkQueueSubmit: [
    HANDLE,
    U32,
    defineInfo({
      waitSemaphoreCount: U32,
      pWaitSemaphores: 'void *',
      pWaitDstStageMask: 'void *',
      commandBufferCount: U32,
      pCommandBuffers: 'void **',
      signalSemaphoreCount: U32,
      pSignalSemaphores: 'void *',
    }),
    HANDLE,
  ],
  vkQueueWaitIdle: [HANDLE],
});

/** The parameters of the functions that return nothing. */
const VOID_FUNCTIONS = defineFunctions({
  vkCmdBindDescriptorSets: [HANDLE, U32, HANDLE, U32, U32, 'void **', U32, 'void *'],
  vkCmdBindPipeline: [HANDLE, U32, HANDLE],
  vkCmdCopyBuffer: [HANDLE, HANDLE, HANDLE, U32, pointer(struct({ srcOffset: U64, dstOffset: U64, size: U64 }))],
  vkCmdCopyBufferToImage: [HANDLE, HANDLE, HANDLE, U32, U32, BufferImageCopy],
  vkCmdCopyImageToBuffer: [HANDLE, HANDLE, U32, HANDLE, U32, BufferImageCopy],
  vkCmdDispatch: [HANDLE, U32, U32, U32],
  vkCmdPipelineBarrier: [
    ...[HANDLE, U32, U32, U32],
    ...[U32, defineInfo(defineWords('srcAccessMask dstAccessMask'))],
    ...[U32, 'void *'],
    U32,
    defineInfo({
      ...defineWords('srcAccessMask dstAccessMask oldLayout newLayout srcQueueFamilyIndex dstQueueFamilyIndex'),
      image: HANDLE,
      subresourceRange: SubresourceRange,
    }),
  ],
  vkCmdPushConstants: [HANDLE, HANDLE, U32, U32, U32, 'void *'],
  vkCmdResetQueryPool: [HANDLE, HANDLE, U32, U32],
  vkCmdWriteTimestamp: [HANDLE, U32, HANDLE, U32],
  vkDestroyPipeline: [HANDLE, HANDLE, 'void *'],
  vkFreeMemory: [HANDLE, HANDLE, 'void *'],
  vkGetBufferMemoryRequirements: [HANDLE, HANDLE, MemoryRequirements],
  vkGetDeviceQueue: [HANDLE, U32, U32, OUT_HANDLE],
  vkGetImageMemoryRequirements: [HANDLE, HANDLE, MemoryRequirements],
  vkGetPhysicalDeviceFeatures2: [HANDLE, 'void *'],
  vkGetPhysicalDeviceMemoryProperties: [HANDLE, 'void *'],
  vkGetPhysicalDeviceProperties: [HANDLE, 'void *'],
  vkGetPhysicalDeviceQueueFamilyProperties: [HANDLE, COUNT, 'void *'],
  vkUpdateDescriptorSets: [
    HANDLE,
    U32,
    defineInfo({
      dstSet: HANDLE,
      ...defineWords('dstBinding dstArrayElement descriptorCount descriptorType'),
      pImageInfo: pointer(struct({ sampler: HANDLE, imageView: HANDLE, imageLayout: U32 })),
      pBufferInfo: pointer(struct({ buffer: HANDLE, offset: U64, range: U64 })),
      pTexelBufferView: 'void *',
    }),
    U32,
    'void *',
  ],
});

type FunctionName =
  keyof typeof RESULT_FUNCTIONS | keyof typeof VOID_FUNCTIONS | `vk${'Create' | 'Destroy'}${ObjectKind}`;

const getFunctions = createLazy(() => {
  const installedLoader = getLibraryPath('libvulkan.so.1');
  const library = koffi.load(existsSync(installedLoader) ? installedLoader : 'libvulkan.so.1');
  const functions = new Map<string, (...args: unknown[]) => number | undefined>();
  const declare = (name: string, result: string, parameters: unknown[]): void => {
    functions.set(name, library.func(name, result, parameters as ParameterTypes));
  };
  for (const [name, parameters] of Object.entries(RESULT_FUNCTIONS)) declare(name, 'int', parameters);
  for (const [name, parameters] of Object.entries(VOID_FUNCTIONS)) declare(name, 'void', parameters);
  for (const [kind, info] of Object.entries(CREATE_INFOS)) {
    declare(`vkCreate${kind}`, 'int', [HANDLE, info, 'void *', OUT_HANDLE]);
    declare(`vkDestroy${kind}`, 'void', [HANDLE, HANDLE, 'void *']);
  }
  return functions;
});

/** Calls a Vulkan function, and throws if it returns an error code. */
export function callVulkan(name: FunctionName, ...args: unknown[]): void {
  const result = getFunctions().get(name)!(...args);
  if (result !== undefined && result < 0) throw new Error(`${name} returned VkResult ${result}.`);
}

/** Calls a Vulkan function whose last parameter receives a handle or an address, and returns that. */
export function callForHandle(name: FunctionName, ...args: unknown[]): Pointer {
  const handle: Pointer[] = [null];
  callVulkan(name, ...args, handle);
  return handle[0]!;
}

/** Calls a Vulkan function that enumerates elements of `elementSize` bytes, and returns the bytes of each. */
export function callForArray(name: FunctionName, elementSize: number, ...args: unknown[]): Buffer[] {
  const count = [0];
  callVulkan(name, ...args, count, null);
  const bytes = Buffer.alloc(count[0]! * elementSize);
  callVulkan(name, ...args, count, bytes);
  return Array.from({ length: count[0]! }, (_, index) =>
    bytes.subarray(index * elementSize, (index + 1) * elementSize),
  );
}
