import { withOptions } from '@fenceline/ir';
import { createKernel, PassTester } from '@fenceline/testing';
import { loadStoreVectorize, sizeAlignedPolicy } from '../src/index.ts';

const createTester = (options = {}) => new PassTester(withOptions(loadStoreVectorize, options));

describe('through access chains', () => {
  const createLoads = (storageClass, indices) =>
    createKernel(
      indices
        .map(
          (index) =>
            `%p${index}: ptr<${storageClass},u32> = AccessChain %vector u32(${index})\n%v${index}: u32 = Load %p${index}`,
        )
        .join('\n'),
      { declarations: `%vector: ptr<${storageClass},vec3<u32>> = Variable ${storageClass}` },
    );
  const countLoads = (input, options) =>
    createTester(options)
      .run(input)
      .text.match(/ Load /g).length;

  test('reads a component that the shader did not read only where no other invocation writes', () => {
    expect(countLoads(createLoads('Workgroup', [2, 0, 1]))).toBe(1);
    expect(countLoads(createLoads('Workgroup', [0, 1]))).toBe(2);
    expect(countLoads(createLoads('Input', [0, 2]))).toBe(1);
  });

  test('asks the policy', () => {
    const policy = jest.fn(() => false);
    expect(countLoads(createLoads('Workgroup', [0, 1, 2]), { policy })).toBe(3);
    expect(policy).toHaveBeenCalledWith({
      kind: 'load',
      mode: 'shared',
      componentSize: 4,
      componentCount: 3,
      alignment: 16,
    });
  });
});

describe('through byte offsets', () => {
  /** Returns the accesses left of `accesses`, each a kind and a constant to add to `stride * localIndex`. */
  function vectorize(accesses, { stride = 16, variable = '%tile', ...options } = {}) {
    const storageClass = variable === '%tile' ? 'Workgroup' : 'StorageBuffer';
    const lines = accesses.split(', ').map((access, index) => {
      const [kind, offset, type = 'u32'] = access.split(' ');
      return `%o${index}: u32 = IAdd %start u32(${offset})
        %p${index}: ptr<${storageClass},${type}> = offset_pointer ${variable} %o${index}
        ${kind === 'load' ? `%v${index}: ${type} = Load %p${index}` : `Store %p${index} ${type}(${index})`}`;
    });
    const input = createKernel(
      [`%i: u32 = Load %localIndex\n%start: u32 = IMul %i u32(${stride})`, ...lines].join('\n'),
    );
    const remaining = [];
    createTester(options)
      .run(input)
      .module.forEachInstruction((instruction) => {
        const access = instruction.asMemoryAccess();
        if (!access || access.mode === 'input') return;
        remaining.push(`${instruction.opcode}${(access.value ?? instruction).type.asType().length ?? 1}`);
      });
    return remaining.join(' ');
  }

  test.each([
    ['load 8, load 0, load 4 f32, load 12, load 16', {}, 'Load4 Load1'],
    ['store 4 f32, store 0, store 8', {}, 'Store3'],
    ['store 0, store 8', {}, 'Store1 Store1'],
    ['store 0, store 0', {}, 'Store1 Store1'],
    ['store 4, store 0, store 4', {}, 'Store1 Store2'],
    ['load 0, load 4 u16', {}, 'Load1 Load1'],
    ['load 0, store 0, load 4, store 4', {}, 'Load2 Store2'],
    ['load 0, store 4, load 4', {}, 'Load1 Store1 Load1'],
    ['store 0, load 0, store 4', {}, 'Store1 Load1 Store1'],
    ['store 0, load 4, store 4, load 0', {}, 'Store1 Load2 Store1'],
    ['store 0, load 4, load 8, store 4', {}, 'Load2 Store2'],
    ['load 4, load 8, load 12', { policy: sizeAlignedPolicy }, 'Load1 Load2'],
    ['load 0, load 4', { policy: sizeAlignedPolicy, stride: 4 }, 'Load1 Load1'],
    ['load 0, load 4', { variable: '%buffer', stride: 8 }, 'Load2'],
    ['load 0, load 4', { variable: '%buffer', stride: 4 }, 'Load1 Load1'],
    ['load 0, load 4', { variable: '%buffer', stride: 4, robustBuffers: false }, 'Load2'],
  ])('%s with %j', (accesses, options, expected) => {
    expect(vectorize(accesses, options)).toBe(expected);
  });
});
