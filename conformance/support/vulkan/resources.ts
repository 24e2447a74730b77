import koffi from 'koffi';
import type { Pointer } from '../native.ts';
import { STRUCTURE_TYPE, VK, callForHandle, callVulkan } from './api.ts';
import type { ObjectScope } from './object-scope.ts';
import type { Binding, BufferResource, ImageResource } from './types.ts';

/** A buffer or image in device-local memory, with a staging buffer that the host can access. */
export interface DeviceResource {
  bindings: Binding[];
  /** The members of a `VkWriteDescriptorSet` that identify the resource. */
  descriptor: { descriptorType: number; pBufferInfo?: object; pImageInfo?: object };
  /** The mapped staging buffer. */
  hostWords: Uint32Array;
  recordUpload(commands: Pointer): void;
  recordDownload(commands: Pointer): void;
}

const IMAGE_FORMATS = {
  r32ui: { format: 98, wordCount: 1 },
  r32i: { format: 99, wordCount: 1 },
  r32f: { format: 100, wordCount: 1 },
  rgba8: { format: 37, wordCount: 1 },
  rgba32ui: { format: 107, wordCount: 4 },
  rgba32f: { format: 109, wordCount: 4 },
};
const COLOR_RANGE = { aspectMask: VK.IMAGE_ASPECT_COLOR, levelCount: 1, layerCount: 1 };

function createStagingBuffer(scope: ObjectScope, data: Uint32Array): { staging: Pointer; hostWords: Uint32Array } {
  const size = data.byteLength;
  if (size === 0) throw new Error('A resource has no data.');
  const staging = scope.createObject('Buffer', { size, usage: VK.BUFFER_USAGE_TRANSFER_UNIFORM_STORAGE });
  const memory = scope.bindMemory('Buffer', staging, VK.MEMORY_PROPERTY_HOST_VISIBLE_COHERENT);
  const address = callForHandle('vkMapMemory', scope.device.handle, memory, 0, size, 0);
  const hostWords = new Uint32Array(koffi.view(address, size));
  hostWords.set(data);
  return { staging, hostWords };
}

/** Creates a buffer. */
export function createBuffer(scope: ObjectScope, { bindings, data, type }: BufferResource): DeviceResource {
  const { staging, hostWords } = createStagingBuffer(scope, data);
  const size = data.byteLength;
  const buffer = scope.createObject('Buffer', { size, usage: VK.BUFFER_USAGE_TRANSFER_UNIFORM_STORAGE });
  scope.bindMemory('Buffer', buffer, VK.MEMORY_PROPERTY_DEVICE_LOCAL);
  const descriptorType = type === 'uniform' ? VK.DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK.DESCRIPTOR_TYPE_STORAGE_BUFFER;
  return {
    bindings,
    descriptor: { descriptorType, pBufferInfo: { buffer, range: size } },
    hostWords,
    recordUpload: (commands) => callVulkan('vkCmdCopyBuffer', commands, staging, buffer, 1, { size }),
    recordDownload: (commands) => callVulkan('vkCmdCopyBuffer', commands, buffer, staging, 1, { size }),
  };
}

function recordTransitionToGeneralLayout(commands: Pointer, image: Pointer): void {
  const stages = VK.PIPELINE_STAGE_ALL_COMMANDS;
  callVulkan('vkCmdPipelineBarrier', commands, stages, stages, 0, 0, null, 0, null, 1, {
    sType: STRUCTURE_TYPE.ImageMemoryBarrier,
    dstAccessMask: VK.ACCESS_MEMORY_READ_WRITE,
    newLayout: VK.IMAGE_LAYOUT_GENERAL,
    srcQueueFamilyIndex: VK.QUEUE_FAMILY_IGNORED,
    dstQueueFamilyIndex: VK.QUEUE_FAMILY_IGNORED,
    image,
    subresourceRange: COLOR_RANGE,
  });
}

/** Creates a storage image. */
export function createImage(scope: ObjectScope, resource: ImageResource): DeviceResource {
  const { bindings, data, width, height } = resource;
  const { format, wordCount } = IMAGE_FORMATS[resource.format];
  if (data.length !== width * height * wordCount) {
    throw new Error(`An image has ${data.length} words of data; expected ${width * height * wordCount}.`);
  }
  const { staging, hostWords } = createStagingBuffer(scope, data);
  const extent = { width, height, depth: 1 };
  const image = scope.createObject('Image', {
    imageType: VK.IMAGE_TYPE_2D,
    format,
    extent,
    mipLevels: 1,
    arrayLayers: 1,
    samples: 1,
    usage: VK.IMAGE_USAGE_TRANSFER_STORAGE,
  });
  scope.bindMemory('Image', image, VK.MEMORY_PROPERTY_DEVICE_LOCAL);
  const viewInfo = { image, viewType: VK.IMAGE_VIEW_TYPE_2D, format, subresourceRange: COLOR_RANGE };
  const imageView = scope.createObject('ImageView', viewInfo);
  const imageLayout = VK.IMAGE_LAYOUT_GENERAL;
  const region = { aspectMask: VK.IMAGE_ASPECT_COLOR, layerCount: 1, imageExtent: extent };
  return {
    bindings,
    descriptor: { descriptorType: VK.DESCRIPTOR_TYPE_STORAGE_IMAGE, pImageInfo: { imageView, imageLayout } },
    hostWords,
    recordUpload(commands) {
      recordTransitionToGeneralLayout(commands, image);
      callVulkan('vkCmdCopyBufferToImage', commands, staging, image, imageLayout, 1, region);
    },
    recordDownload: (commands) =>
      callVulkan('vkCmdCopyImageToBuffer', commands, image, imageLayout, staging, 1, region),
  };
}
