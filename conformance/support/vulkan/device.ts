import koffi from 'koffi';
import type { Pointer } from '../native.ts';
import { STRUCTURE_TYPE, VK, callForArray, callForHandle, callVulkan } from './api.ts';
import type { DeviceDescription, DeviceOptions } from './types.ts';

/** An open device with one compute queue. It lives until the process exits. */
export interface Device {
  description: DeviceDescription;
  handle: Pointer;
  queue: Pointer;
  queueFamilyIndex: number;
  /** The `VkMemoryPropertyFlags` of each memory type. */
  memoryTypeFlags: number[];
  nanosecondsPerTick: number;
}

interface PhysicalDevice {
  handle: bigint;
  name: string;
  type: number;
  apiVersion: number;
  nanosecondsPerTick: number;
}

/** `VkPhysicalDeviceFeatures2`, then the feature structures of Vulkan 1.1, 1.2 and 1.3. */
const CORE_FEATURE_STRUCTURES = [1000059000, 49, 51, 53];

/** The extensions that compute shaders can use, each with the `VkStructureType` of its feature structure. */
const EXTENSION_FEATURE_STRUCTURES = {
  VK_EXT_shader_atomic_float: 1000260000,
  VK_EXT_shader_atomic_float2: 1000273000,
  VK_EXT_shader_float8: 1000567000,
  VK_EXT_shader_image_atomic_int64: 1000234000,
  VK_KHR_cooperative_matrix: 1000506000,
  VK_KHR_shader_bfloat16: 1000141000,
  VK_KHR_shader_maximal_reconvergence: 1000434000,
  VK_KHR_shader_subgroup_uniform_control_flow: 1000323000,
  VK_KHR_shader_untyped_pointers: 1000387000,
  VK_KHR_workgroup_memory_explicit_layout: 1000336000,
  VK_NV_cooperative_matrix2: 1000593000,
};

// Sizes and offsets of the output structures on 64-bit platforms, of which only a few members are read.
const PROPERTIES = { size: 824, apiVersion: 0, deviceType: 16, deviceName: 20, timestampPeriod: 720 };
const MEMORY_PROPERTIES_SIZE = 520;
const QUEUE_FAMILY_PROPERTIES_SIZE = 24;
const EXTENSION_PROPERTIES_SIZE = 260;
const FEATURES = { maximumSize: 256, pNext: 8, robustBufferAccess: 16 };

function readCString(bytes: Buffer, offset: number): string {
  return bytes.toString('utf8', offset, bytes.indexOf(0, offset));
}

function listPhysicalDevices(): PhysicalDevice[] {
  const info = {
    sType: STRUCTURE_TYPE.Instance,
    pApplicationInfo: { sType: STRUCTURE_TYPE.Application, apiVersion: VK.API_VERSION_1_3 },
  };
  const instance = callForHandle('vkCreateInstance', info, null);
  return callForArray('vkEnumeratePhysicalDevices', 8, instance).map((bytes) => {
    const handle = bytes.readBigUInt64LE();
    const properties = Buffer.alloc(PROPERTIES.size);
    callVulkan('vkGetPhysicalDeviceProperties', handle, properties);
    return {
      handle,
      name: readCString(properties, PROPERTIES.deviceName),
      type: properties.readUInt32LE(PROPERTIES.deviceType),
      apiVersion: properties.readUInt32LE(PROPERTIES.apiVersion),
      nanosecondsPerTick: properties.readFloatLE(PROPERTIES.timestampPeriod),
    };
  });
}

function selectPhysicalDevice(deviceName = ''): PhysicalDevice {
  const devices = listPhysicalDevices();
  const matches = devices.filter((device) => device.name.includes(deviceName));
  const selected = matches.find((device) => device.type === VK.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) ?? matches[0];
  if (selected) return selected;
  const names = devices.map((device) => device.name).join(', ');
  throw new Error(`No Vulkan device name contains "${deviceName}". The devices are: ${names}.`);
}

/** Returns a `pNext` chain of the given structures, in which the driver has set every feature that it supports. */
function queryFeatures(physicalDevice: bigint, structureTypes: number[]): bigint {
  let chain = 0n;
  for (const structureType of structureTypes.toReversed()) {
    const structure: bigint = koffi.alloc('uint8_t', FEATURES.maximumSize);
    koffi.encode(structure, 'uint32_t', structureType);
    koffi.encode(structure, FEATURES.pNext, 'uint64_t', chain);
    chain = structure;
  }
  callVulkan('vkGetPhysicalDeviceFeatures2', physicalDevice, chain);
  return chain;
}

function createLogicalDevice(physical: PhysicalDevice, queueFamilyIndex: number, robustAccess: boolean): Pointer {
  const properties = callForArray(
    'vkEnumerateDeviceExtensionProperties',
    EXTENSION_PROPERTIES_SIZE,
    physical.handle,
    null,
  );
  const supportedNames = new Set(properties.map((bytes) => readCString(bytes, 0)));
  const extensions = Object.entries(EXTENSION_FEATURE_STRUCTURES).filter(([name]) => supportedNames.has(name));
  // The Vulkan 1.1 structure was added in Vulkan 1.2.
  const minorVersion = (physical.apiVersion >> 12) & 0x3ff;
  const coreStructures = CORE_FEATURE_STRUCTURES.slice(0, minorVersion < 2 ? 1 : minorVersion + 1);
  const features = queryFeatures(physical.handle, [...coreStructures, ...extensions.map(([, type]) => type)]);
  if (!robustAccess) koffi.encode(features, FEATURES.robustBufferAccess, 'uint32_t', 0);
  const info = {
    sType: STRUCTURE_TYPE.Device,
    pNext: features,
    queueCreateInfoCount: 1,
    pQueueCreateInfos: { sType: STRUCTURE_TYPE.DeviceQueue, queueFamilyIndex, queueCount: 1, pQueuePriorities: [1] },
    enabledExtensionCount: extensions.length,
    ppEnabledExtensionNames: extensions.map(([name]) => name),
  };
  return callForHandle('vkCreateDevice', physical.handle, info, null);
}

function queryMemoryTypeFlags(physicalDevice: bigint): number[] {
  const words = new Uint32Array(MEMORY_PROPERTIES_SIZE / 4);
  callVulkan('vkGetPhysicalDeviceMemoryProperties', physicalDevice, words);
  return Array.from({ length: words[0]! }, (_, index) => words[1 + 2 * index]!);
}

/** Opens a device with all of its shader features enabled. */
export function openDevice(options: DeviceOptions): Device {
  const physical = selectPhysicalDevice(options.deviceName);
  const families = callForArray(
    'vkGetPhysicalDeviceQueueFamilyProperties',
    QUEUE_FAMILY_PROPERTIES_SIZE,
    physical.handle,
  );
  const queueFamilyIndex = families.findIndex((family) => family.readUInt32LE() & VK.QUEUE_COMPUTE);
  if (queueFamilyIndex < 0) throw new Error(`${physical.name} has no compute queue.`);
  const handle = createLogicalDevice(physical, queueFamilyIndex, options.robustAccess ?? true);
  return {
    description: { name: physical.name, isGpu: physical.type !== VK.PHYSICAL_DEVICE_TYPE_CPU },
    handle,
    queue: callForHandle('vkGetDeviceQueue', handle, queueFamilyIndex, 0),
    queueFamilyIndex,
    memoryTypeFlags: queryMemoryTypeFlags(physical.handle),
    nanosecondsPerTick: physical.nanosecondsPerTick,
  };
}
