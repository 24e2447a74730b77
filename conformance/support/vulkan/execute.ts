import type { Pointer } from '../native.ts';
import { STRUCTURE_TYPE, VK, callForHandle, callVulkan } from './api.ts';
import type { Device } from './device.ts';
import { ObjectScope } from './object-scope.ts';
import { preparePipeline } from './pipeline.ts';
import { createBuffer, createImage } from './resources.ts';
import type { ComputeJob, ComputeResult } from './types.ts';

type Recorder = (commands: Pointer) => void;

/** Records a command buffer, submits it, and waits for it to complete. */
function submitCommands(scope: ObjectScope, record: Recorder): void {
  const { handle, queue, queueFamilyIndex } = scope.device;
  const commands = callForHandle('vkAllocateCommandBuffers', handle, {
    sType: STRUCTURE_TYPE.CommandBufferAllocate,
    commandPool: scope.createObject('CommandPool', { queueFamilyIndex }),
    commandBufferCount: 1,
  });
  callVulkan('vkBeginCommandBuffer', commands, { sType: STRUCTURE_TYPE.CommandBufferBegin });
  record(commands);
  callVulkan('vkEndCommandBuffer', commands);
  const submission = { sType: STRUCTURE_TYPE.Submit, commandBufferCount: 1, pCommandBuffers: [commands] };
  callVulkan('vkQueueSubmit', queue, 1, submission, null);
  callVulkan('vkQueueWaitIdle', queue);
}

function recordFullBarrier(commands: Pointer): void {
  const stages = VK.PIPELINE_STAGE_ALL_COMMANDS;
  const access = VK.ACCESS_MEMORY_READ_WRITE;
  const barrier = { sType: STRUCTURE_TYPE.MemoryBarrier, srcAccessMask: access, dstAccessMask: access };
  callVulkan(
    'vkCmdPipelineBarrier',
    commands,
    stages,
    stages | VK.PIPELINE_STAGE_HOST,
    0,
    1,
    barrier,
    0,
    null,
    0,
    null,
  );
}

/** Returns the duration of each of `runCount` dispatches, in microseconds. */
function timeDispatches(
  scope: ObjectScope,
  runCount: number,
  recordBindings: Recorder,
  recordDispatch: Recorder,
): number[] {
  const queryCount = runCount * 2;
  const pool = scope.createObject('QueryPool', { queryType: VK.QUERY_TYPE_TIMESTAMP, queryCount });
  submitCommands(scope, (commands) => {
    callVulkan('vkCmdResetQueryPool', commands, pool, 0, queryCount);
    recordBindings(commands);
    for (let query = 0; query < queryCount; query += 2) {
      recordFullBarrier(commands);
      callVulkan('vkCmdWriteTimestamp', commands, VK.PIPELINE_STAGE_ALL_COMMANDS, pool, query);
      recordDispatch(commands);
      callVulkan('vkCmdWriteTimestamp', commands, VK.PIPELINE_STAGE_ALL_COMMANDS, pool, query + 1);
    }
  });
  const { handle, nanosecondsPerTick } = scope.device;
  const ticks = new BigUint64Array(queryCount);
  callVulkan('vkGetQueryPoolResults', handle, pool, 0, queryCount, ticks.byteLength, ticks, 8, VK.QUERY_RESULT_64_WAIT);
  return Array.from(
    { length: runCount },
    (_, run) => (Number(ticks[2 * run + 1]! - ticks[2 * run]!) * nanosecondsPerTick) / 1000,
  );
}

/** Runs a job in this process. */
export function executeJob(device: Device, job: ComputeJob): ComputeResult {
  const scope = new ObjectScope(device);
  try {
    const buffers = job.dispatch.buffers.map((buffer) => createBuffer(scope, buffer));
    const images = (job.dispatch.images ?? []).map((image) => createImage(scope, image));
    const resources = [...buffers, ...images];
    const recordBindings = preparePipeline(scope, job, resources);
    const recordDispatch: Recorder = (commands) =>
      callVulkan('vkCmdDispatch', commands, ...job.dispatch.workgroupCount);
    submitCommands(scope, (commands) => {
      for (const resource of resources) resource.recordUpload(commands);
      recordFullBarrier(commands);
      recordBindings(commands);
      recordDispatch(commands);
      recordFullBarrier(commands);
      for (const resource of resources) resource.recordDownload(commands);
      recordFullBarrier(commands);
    });
    return {
      buffers: buffers.map((buffer) => buffer.hostWords.slice()),
      images: images.map((image) => image.hostWords.slice()),
      microseconds: job.timedRunCount ? timeDispatches(scope, job.timedRunCount, recordBindings, recordDispatch) : [],
    };
  } finally {
    scope.destroyObjects();
  }
}
