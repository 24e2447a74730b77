import { PassManager } from '../src/index.ts';

const pass = { name: 'nothing', apiVersion: 1, run: () => undefined };
const host = {
  name: 'host',
  apiVersion: 1,
  pipelines: [{ name: 'main', steps: ['repeat(@in-loop)'] }],
  backends: [
    {
      name: 'gpu',
      targets: [{ name: 'gpu-1' }],
      getPipeline: ({ optimize }) => ({ point: optimize ? 'gpu-fast' : 'gpu-plain' }),
      selectInstructions: () => undefined,
    },
  ],
};
const createManager = (point) =>
  new PassManager([{ name: 'guest', apiVersion: 1, insertions: { [point]: pass } }, host]);

test.each(['in-loop', 'gpu-fast', 'gpu-plain', 'given'])('an insertion at %s is accepted', (point) => {
  expect(() => createManager(point).checkInsertions('@given')).not.toThrow();
});

test('an insertion at an unknown point names the plugin and the known points', () => {
  expect(() => createManager('typo').checkInsertions()).toThrow(
    /plugin guest .*"typo".* in-loop, gpu-fast, gpu-plain$/,
  );
});
