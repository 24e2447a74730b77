import { createAnalysisProvider, parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { memoryAnalysis } from '../src/index.ts';

const KERNEL = createKernel('%p: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)\n%x: u32 = Load %p');

test.each([
  ['no qualifier', KERNEL, 'load'],
  ['Coherent among the decorations', KERNEL.replace('Binding 0', '$&\nDecorate %buffer Coherent'), 'access'],
  [
    'Coherent among the declarations',
    KERNEL.replace('Variable StorageBuffer', '$&\nDecorate %buffer Coherent'),
    'access',
  ],
])('the event kind of a load with %s', (_name, text, expectedKind) => {
  const module = parseModule(text);
  const { events } = createAnalysisProvider(module).get(memoryAnalysis).getTrace(module.functions[0]);
  expect(events.map(({ kind }) => kind)).toEqual([expectedKind]);
});
