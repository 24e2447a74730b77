import { executeTask, type TaskRequest } from './tasks.ts';

self.onmessage = ({ data }: MessageEvent<TaskRequest>) => self.postMessage(executeTask(data));
