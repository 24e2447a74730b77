import type { Pointer } from '../native.ts';
import { STRUCTURE_TYPE, VK, callForHandle, callVulkan } from './api.ts';
import type { ObjectScope } from './object-scope.ts';
import type { DeviceResource } from './resources.ts';
import type { ComputeJob } from './types.ts';

/** The size that every device supports. Push constants that a job omits are zero up to this size. */
const MINIMUM_PUSH_CONSTANT_SIZE = 128;

interface DescriptorSet {
  layout: Pointer;
  handle: Pointer;
}

function createDescriptorSet(scope: ObjectScope, resources: DeviceResource[], setIndex: number): DescriptorSet {
  const descriptors = resources.flatMap(({ bindings, descriptor }) =>
    bindings
      .filter(({ set = 0 }) => set === setIndex)
      .map(({ binding }) => ({ ...descriptor, binding, descriptorCount: 1, stageFlags: VK.SHADER_STAGE_COMPUTE })),
  );
  const layout = scope.createObject('DescriptorSetLayout', {
    bindingCount: descriptors.length,
    pBindings: descriptors,
  });
  const descriptorPool = scope.createObject('DescriptorPool', {
    maxSets: 1,
    poolSizeCount: descriptors.length,
    pPoolSizes: descriptors.map(({ descriptorType }) => ({ type: descriptorType, descriptorCount: 1 })),
  });
  const handle = callForHandle('vkAllocateDescriptorSets', scope.device.handle, {
    sType: STRUCTURE_TYPE.DescriptorSetAllocate,
    descriptorPool,
    descriptorSetCount: 1,
    pSetLayouts: [layout],
  });
  const writes = descriptors.map((descriptor) => ({
    ...descriptor,
    sType: STRUCTURE_TYPE.WriteDescriptorSet,
    dstSet: handle,
    dstBinding: descriptor.binding,
  }));
  callVulkan('vkUpdateDescriptorSets', scope.device.handle, writes.length, writes, 0, null);
  return { layout, handle };
}

function createShaderStage(scope: ObjectScope, { spirv, dispatch }: ComputeJob): object {
  const constants = Object.entries(dispatch.specConstants ?? {});
  return {
    sType: STRUCTURE_TYPE.ShaderStage,
    stage: VK.SHADER_STAGE_COMPUTE,
    module: scope.createObject('ShaderModule', { codeSize: spirv.length, pCode: new Uint8Array(spirv) }),
    pName: dispatch.entryPoint ?? 'main',
    pSpecializationInfo: {
      mapEntryCount: constants.length,
      pMapEntries: constants.map(([id], index) => ({ constantID: Number(id), offset: index * 4, size: 4 })),
      dataSize: constants.length * 4,
      pData: Uint32Array.from(constants, ([, value]) => value),
    },
  };
}

/** Compiles the job's module, and returns a function that binds it with its descriptors and push constants. */
export function preparePipeline(
  scope: ObjectScope,
  job: ComputeJob,
  resources: DeviceResource[],
): (commands: Pointer) => void {
  const setCount = 1 + Math.max(0, ...resources.flatMap(({ bindings }) => bindings.map(({ set = 0 }) => set)));
  const sets = Array.from({ length: setCount }, (_, setIndex) => createDescriptorSet(scope, resources, setIndex));
  const suppliedConstants = job.dispatch.pushConstants ?? [];
  const pushConstants = new Uint32Array(Math.max(suppliedConstants.length, MINIMUM_PUSH_CONSTANT_SIZE / 4));
  pushConstants.set(suppliedConstants);
  const size = pushConstants.byteLength;
  const layout = scope.createObject('PipelineLayout', {
    setLayoutCount: setCount,
    pSetLayouts: sets.map((set) => set.layout),
    pushConstantRangeCount: 1,
    pPushConstantRanges: { stageFlags: VK.SHADER_STAGE_COMPUTE, size },
  });
  const pipeline = scope.createPipeline(createShaderStage(scope, job), layout);
  const setHandles = sets.map((set) => set.handle);
  return (commands) => {
    const bindPoint = VK.PIPELINE_BIND_POINT_COMPUTE;
    callVulkan('vkCmdBindPipeline', commands, bindPoint, pipeline);
    callVulkan('vkCmdBindDescriptorSets', commands, bindPoint, layout, 0, setCount, setHandles, 0, null);
    callVulkan('vkCmdPushConstants', commands, layout, VK.SHADER_STAGE_COMPUTE, 0, size, pushConstants);
  };
}
