// The child process of `runner.ts`. Its first message holds the `DeviceOptions`, and each later one a `ComputeJob`.
import { type Device, openDevice } from './device.ts';
import { executeJob } from './execute.ts';
import type { ComputeJob, DeviceOptions } from './types.ts';

let device: Device | undefined;

function handleMessage(message: unknown): object {
  if (device) return executeJob(device, message as ComputeJob);
  device = openDevice(message as DeviceOptions);
  return device.description;
}

process.on('message', (message) => {
  try {
    process.send!(handleMessage(message));
  } catch (error) {
    process.send!({ error: (error as Error).message });
  }
});
