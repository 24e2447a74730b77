import { checkWgsl, formatFinding, optimizeWgsl, wrapDevice } from '@fenceline/webgpu';
import { createMockDevice, USAGE } from './mock-device.ts';

/** It races exactly when `period * SCALE` is less than the number of invocations. */
const SCATTER = `override SCALE = 1u;
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@group(0) @binding(1) var<uniform> period: u32;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  workgroupBarrier();
  output[id.x % (period * SCALE)] = id.x;
}`;

function createApplication(options = {}, code = SCATTER) {
  const device = createMockDevice();
  const onError = jest.fn();
  const checker = wrapDevice(device, { onReport: () => undefined, onError, ...options });
  const module = device.createShaderModule({ code, label: '../scatter' });
  const output = device.createBuffer({ size: 1024, usage: USAGE.storage | USAGE.copySource | USAGE.indirect });
  const uniforms = device.createBuffer({ size: 512, usage: USAGE.uniform });
  const createGroup = (resources, layout = {}) =>
    device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
  const defaults = {
    pipeline: device.createComputePipeline({ compute: { module } }),
    group: createGroup([output, { buffer: uniforms, size: 4 }]),
  };
  const encode = ({
    count = 2,
    pipeline = defaults.pipeline,
    group = defaults.group,
    offsets,
    before,
    indirect,
  } = {}) => {
    const encoder = device.createCommandEncoder();
    before?.(encoder);
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group, offsets);
    if (indirect) pass.dispatchWorkgroupsIndirect(indirect, 0);
    else pass.dispatchWorkgroups(count);
    pass.end();
    return encoder.finish();
  };
  return {
    ...{ device, checker, module, output, uniforms, onError, createGroup, encode },
    dispatch: (parameters?) => device.queue.submit([encode(parameters)]),
    setPeriod: (period, offset = 0) => device.queue.writeBuffer(uniforms, offset, Uint32Array.of(0, period, 0), 1, 1),
    getVerdicts() {
      expect(onError).not.toHaveBeenCalled();
      return checker.flush().map(({ verdict }) => verdict);
    },
  };
}

test('optimizeWgsl removes a barrier, and maps the text to its source', () => {
  const { code, map } = optimizeWgsl(SCATTER, { fileName: 'scatter.wgsl' });
  expect(code).toBe(SCATTER.replace('  workgroupBarrier();\n', ''));
  expect(map).toMatchObject({ version: 3, sources: ['scatter.wgsl'], sourcesContent: [SCATTER] });
  expect(optimizeWgsl(SCATTER, { passes: 'none' }).code).toBe(SCATTER);
  expect(() => optimizeWgsl('fn main( {')).toThrow(
    expect.objectContaining({ location: expect.objectContaining({ line: 1 }) }),
  );
});

test('checkWgsl reports a uniformity violation with its chain', () => {
  const source = SCATTER.replace('workgroupBarrier();', 'if id.x < 1000 { workgroupBarrier(); }');
  const finding = checkWgsl(source).findings.find(({ kind }) => kind === 'divergent-barrier');
  expect(formatFinding(finding, source)).toMatch(
    /^input.wgsl:5:20: divergent-barrier.*\n5 \| .*\n {2}\| {20}\^{16}[^]*global_invocation_id/,
  );
});

test('formatFinding crops a minified line', () => {
  const source = SCATTER.replaceAll('\n', ' '.repeat(500)).replace('period * SCALE', '2');
  const text = formatFinding(checkWgsl(source).findings[0], source);
  expect(text).toMatch(/\n1 \| {41}output\[/);
  expect(Math.max(...text.split('\n').map(({ length }) => length))).toBeLessThan(200);
});

describe('wrapDevice', () => {
  test('checks each distinct dispatch with its uniforms, overrides and sizes', async () => {
    const { device, module, dispatch, setPeriod, getVerdicts, checker } = createApplication();
    setPeriod(8);
    for (const count of [2, 2, 0, 3]) dispatch({ count });
    dispatch({
      count: 3,
      pipeline: await device.createComputePipelineAsync({ compute: { module, constants: { SCALE: 2 } } }),
    });
    expect(getVerdicts()).toEqual(['proved', 'proved', 'bug', 'proved']);
    const { capture, findings } = checker.flush()[2];
    expect(findings[0].locations[0]).toMatchObject({ file: '_scatter-1.3.wgsl', line: 6 });
    expect(checkWgsl(capture.code, { fileName: capture.fileName }).findings).toEqual(findings);
  });

  test('reads the uniforms at submission, and not at encoding', () => {
    const { device, encode, setPeriod, getVerdicts } = createApplication();
    setPeriod(8);
    const commands = encode();
    setPeriod(7);
    device.queue.submit([commands]);
    expect(getVerdicts()).toEqual(['bug']);
  });

  test('follows mapped ranges and copies, and guesses what a shader has written', () => {
    const { device, dispatch, uniforms, output, getVerdicts, checker } = createApplication();
    const staging = device.createBuffer({ size: 16, usage: USAGE.mapWrite | USAGE.copySource });
    new Uint32Array(staging.getMappedRange(8)).set([7, 8]);
    staging.unmap();
    dispatch({ before: (encoder) => encoder.copyBufferToBuffer(staging, 8, uniforms, 0, 4) });
    dispatch({ before: (encoder) => encoder.copyBufferToBuffer(staging, 12, uniforms, 0, 4) });
    dispatch({ before: (encoder) => encoder.copyBufferToBuffer(output, uniforms, 4) });
    expect(getVerdicts()).toEqual(['bug', 'proved', 'tested']);
    expect(checker.flush().map(({ capture }) => capture.dispatch.resources.map(({ data }) => data))).toEqual([
      [[], [7]],
      [undefined, [8]],
      [undefined, undefined],
    ]);
  });

  test('applies dynamic offsets', () => {
    const { device, dispatch, createGroup, output, uniforms, setPeriod, getVerdicts } = createApplication();
    const layout = device.createBindGroupLayout({
      entries: [
        { binding: 1, buffer: { hasDynamicOffset: true } },
        { binding: 0, buffer: {} },
      ],
    });
    const group = createGroup([output, { buffer: uniforms, size: 4 }], layout);
    setPeriod(8);
    setPeriod(7, 256);
    for (const offset of [0, 256]) dispatch({ group, offsets: [offset] });
    expect(getVerdicts()).toEqual(['proved', 'bug']);
  });

  test('knows the count of an indirect dispatch until a shader writes it', () => {
    const { device, dispatch, output, setPeriod, getVerdicts } = createApplication();
    setPeriod(4);
    device.queue.writeBuffer(output, 0, Uint32Array.of(2, 1, 1));
    dispatch({ indirect: output });
    dispatch({ indirect: output });
    expect(getVerdicts()).toEqual(['bug', 'suspect']);
  });

  test('forgets the contents that a fragment shader may have changed', () => {
    const { device, dispatch, createGroup, output, checker } = createApplication();
    device.createShaderModule({ code: 'var<storage, read_write> a: u32; @fragment fn main() { a = 1; }' });
    dispatch({ before: (encoder) => encoder.beginRenderPass().setBindGroup(0, createGroup([output])) });
    expect(checker.flush()[0].capture.dispatch.resources[0]).toMatchObject({ size: 1024, data: undefined });
  });

  test('uses the extent of a texture view', () => {
    const code = `@group(0) @binding(0) var image: texture_storage_2d<r32uint, write>;
      @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(image, id.xy % textureDimensions(image), vec4(id.x));
      }`;
    const { device, dispatch, createGroup, getVerdicts } = createApplication({}, code);
    const texture = device.createTexture({ size: [128, 2] });
    for (const baseMipLevel of [0, 1])
      dispatch({ count: 32, group: createGroup([texture.createView({ baseMipLevel })]) });
    expect(getVerdicts()).toEqual(['proved', 'bug']);
  });

  test('counts the dispatches past the limit, and stops after detach', () => {
    const onCapture = jest.fn();
    const { dispatch, checker, getVerdicts } = createApplication({
      maxDispatchesPerKernel: 2,
      check: false,
      onCapture,
    });
    for (const count of [1, 2, 3]) dispatch({ count });
    checker.detach();
    dispatch({ count: 4 });
    expect([onCapture.mock.calls.length, checker.skippedCount, getVerdicts()]).toEqual([2, 1, []]);
  });

  test('prints each finding once, without a call of flush', () => {
    jest.useFakeTimers();
    const warn = jest.spyOn(console, 'warn').mockImplementation();
    const { dispatch, setPeriod } = createApplication({ onReport: undefined });
    setPeriod(4);
    for (const count of [2, 3]) dispatch({ count });
    expect(warn).not.toHaveBeenCalled();
    jest.runAllTimers();
    jest.useRealTimers();
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/^fenceline: _scatter-1.1.wgsl:6:3: race/)]]);
  });

  test('optimises modules, and passes an invalid one to the device', () => {
    expect(createApplication({ optimize: true }).module).toEqual({
      code: optimizeWgsl(SCATTER).code,
      label: '../scatter',
    });
    const { module, dispatch, checker } = createApplication({ optimize: true }, 'workgroupBarrier');
    dispatch();
    expect(module.code).toBe('workgroupBarrier');
    expect(checker.flush()).toMatchObject([{ verdict: 'unknown', reason: expect.stringMatching(/^line 1: /) }]);
  });

  test('keeps the error of a callback from the application', () => {
    const { dispatch, onError } = createApplication({ check: false, onCapture: () => JSON.parse('{') });
    dispatch();
    expect(onError).toHaveBeenCalledTimes(1);
  });
});
