// The child process of `runOnDawn`. Dawn is installed on demand, so its type declarations are not available.
/* eslint-disable @typescript-eslint/no-explicit-any */
import { join } from 'node:path';
import { buffer as readStream } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import type { DawnJob, DawnOutcome } from './dawn.ts';
import { WGSL_PEERS_DIRECTORY } from './paths.ts';
import type { Dispatch } from './vulkan/types.ts';

const { create, globals } = await import(
  pathToFileURL(join(WGSL_PEERS_DIRECTORY, 'node_modules/webgpu/index.js')).href
);
const gpu = create(['backend=vulkan']);
const adapter = await gpu.requestAdapter();
const { maxComputeWorkgroupStorageSize, maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX } = adapter.limits;
const device = await adapter.requestDevice({
  requiredFeatures: [...adapter.features],
  requiredLimits: { maxComputeWorkgroupStorageSize, maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX },
});

async function runDispatch(module: unknown, dispatch: Dispatch): Promise<Uint32Array[]> {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
  const resources = dispatch.buffers.map(({ bindings, data }) => {
    const { set = 0, binding } = bindings[0]!;
    const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, data.slice());
    const readback = device.createBuffer({ size: data.byteLength, usage: MAP_READ | COPY_DST });
    return { set, binding, buffer, readback };
  });
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module, entryPoint: dispatch.entryPoint },
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const group of new Set(resources.map(({ set }) => set))) {
    const entries = resources
      .filter(({ set }) => set === group)
      .map(({ binding, buffer }) => ({ binding, resource: { buffer } }));
    pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
  }
  pass.dispatchWorkgroups(...dispatch.workgroupCount);
  pass.end();
  for (const { buffer, readback } of resources) encoder.copyBufferToBuffer(buffer, 0, readback, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await Promise.all(resources.map(({ readback }) => readback.mapAsync(globals.GPUMapMode.READ)));
  return resources.map(({ readback }) => new Uint32Array(readback.getMappedRange().slice(0)));
}

async function runJob({ source, dispatch }: DawnJob): Promise<DawnOutcome> {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code: source });
  const { messages } = await module.getCompilationInfo();
  const message = [...messages].find(({ type }: any) => type === 'error');
  const buffers = dispatch && !message ? await runDispatch(module, dispatch) : [];
  const validationError = await device.popErrorScope();
  return { error: (message ?? validationError)?.message, line: message?.lineNum, buffers };
}

const outcomes: DawnOutcome[] = [];
for (const job of deserialize(await readStream(process.stdin)) as DawnJob[]) outcomes.push(await runJob(job));
// Dawn keeps the event loop alive, and `gpu` must stay reachable for as long as the device is in use.
process.stdout.write(`\n${serialize(outcomes).toString('base64')}\n`, () => process.exit(gpu ? 0 : 1));
