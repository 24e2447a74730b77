/** Returns an object whose methods are on its prototype, as in WebGPU. A name in `noOps` does nothing. */
function createObject(members, noOps = '') {
  return Object.create({ ...Object.fromEntries(noOps.split(' ').map((name) => [name, () => undefined])), ...members });
}

export const USAGE = { mapWrite: 0x2, copySource: 0x4, uniform: 0x40, storage: 0x80, indirect: 0x100 };

/** Returns the creation methods of a `GPUDevice`. Nothing executes. */
export function createMockDevice() {
  const createPass = () =>
    createObject({}, 'setPipeline setBindGroup dispatchWorkgroups dispatchWorkgroupsIndirect end');
  return createObject({
    queue: createObject({}, 'submit writeBuffer'),
    createBuffer: ({ size, usage }) =>
      createObject({ size, usage, getMappedRange: (offset = 0) => new ArrayBuffer(size - offset) }, 'mapAsync unmap'),
    createTexture: ({ size: [width, height] }) =>
      createObject({ width, height, depthOrArrayLayers: 1, dimension: '2d', createView: () => ({}) }),
    createShaderModule: ({ code, label }) => ({ code, label }),
    createComputePipeline: () => ({}),
    createComputePipelineAsync: async () => ({}),
    createBindGroupLayout: () => ({}),
    createBindGroup: () => ({}),
    createCommandEncoder: () =>
      createObject(
        { beginComputePass: createPass, beginRenderPass: createPass, finish: () => ({}) },
        'copyBufferToBuffer clearBuffer',
      ),
  });
}
