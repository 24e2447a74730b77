import { TaskRunner } from '../src/task-runner.ts';

let workers;
let runner;
const runTask = (label) => runner.run({ name: 'checkShader', taskArguments: [label] });
const listRequests = (worker) => worker.postMessage.mock.calls.map(([request]) => request.taskArguments[0]);

beforeEach(() => {
  jest.useFakeTimers();
  workers = [];
  runner = new TaskRunner(() => workers[workers.push({ postMessage: jest.fn(), terminate: jest.fn() }) - 1]);
});
afterEach(() => jest.useRealTimers());

test('a worker that ends a stale task in time is reused, for only the latest request', async () => {
  const outcomes = ['first', 'second', 'third'].map(runTask);
  workers[0].onmessage({ data: { value: 1 } });
  workers[0].onmessage({ data: { value: 3 } });
  jest.runAllTimers();
  expect(await Promise.all(outcomes)).toEqual([undefined, undefined, { value: 3 }]);
  expect(workers.map(listRequests)).toEqual([['first', 'third']]);
  expect(workers[0].terminate).not.toHaveBeenCalled();
});

test('a worker that stays busy with a stale task is restarted', async () => {
  const outcomes = ['first', 'second'].map(runTask);
  jest.advanceTimersByTime(1000);
  expect(workers[0].terminate).toHaveBeenCalled();
  expect(workers.map(listRequests)).toEqual([['first'], ['second']]);
  workers[1].onmessage({ data: { value: 2 } });
  expect(await Promise.all(outcomes)).toEqual([undefined, { value: 2 }]);
});

test('a timeout and a failed worker are errors, and the next task gets a new worker', async () => {
  const timedOut = runTask('first');
  jest.runAllTimers();
  expect((await timedOut).error.message).toBe('the analysis did not end within 60000 ms');
  const failed = runTask('second');
  workers[1].onerror({ message: 'out of memory' });
  expect((await failed).error.message).toBe('the worker failed: out of memory');
});
