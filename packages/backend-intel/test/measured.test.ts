import { createShader, lowerShader, MEASURED, readMeasuredShader } from './support.ts';

const NIR_NAMES = {
  exec: 'execution',
  mem: 'memory',
  sem: 'semantics',
  available: 'make-available',
  visible: 'make-visible',
  queue_family: 'queue-family',
  shader_out: 'output',
};
const convertBarrier = (text) =>
  `barrier ${text.replace(/\w+/g, (word) => NIR_NAMES[word] ?? word).replaceAll('+', '|')}`;

const ROWS = MEASURED.rows.filter(({ mesa }) => mesa === '26.1.6');
const VALID_SHADERS = Object.keys(MEASURED.shaders).filter((shader) => MEASURED.shaders[shader].validVulkan);
const listRows = (shader) => ROWS.filter((row) => row.shader === shader);
const AS_WRITTEN = { optimize: false, verify: false };

test.each(VALID_SHADERS)("splitting and selection give the driver's width and messages for %s", (shader) => {
  const { stage, workgroupSize, outputVertices, hasShared } = MEASURED.shaders[shader];
  const model = stage === 'compute' ? 'GLCompute' : 'TessellationControl';
  expect(listRows(shader)).toHaveLength(8);
  for (const { platform, simd, nirFinal, messages } of listRows(shader)) {
    const module = createShader(nirFinal.map(convertBarrier), {
      model,
      size: workgroupSize ?? outputVertices,
      hasShared,
    });
    const { texts, statistics } = lowerShader(module, platform, AS_WRITTEN);
    expect({ platform, simd: statistics.simdWidth, messages: texts }).toEqual({ platform, simd, messages });
  }
});

test('SPIR-V lowered as written gives the messages of each row whose barriers the driver left alone', () => {
  const formatBarriers = (barriers) => barriers.join().replace(/global\+?|available\+|\+visible/g, '');
  let comparedCount = 0;
  for (const shader of VALID_SHADERS) {
    const module = readMeasuredShader(shader);
    const input = formatBarriers(listRows(shader).find(({ nirInput }) => nirInput).nirInput);
    for (const { platform, nirFinal, messages } of listRows(shader)) {
      if (formatBarriers(nirFinal) !== input) continue;
      const { texts } = lowerShader(module, platform, AS_WRITTEN);
      expect({ shader, platform, messages: texts }).toEqual({ shader, platform, messages });
      comparedCount++;
    }
  }
  expect(comparedCount).toBeGreaterThan(200);
});

test.each(listRows('control-exec-device.comp'))(
  'device execution scope is an error on $platform',
  ({ shader, platform }) => {
    for (const optimize of [false, true]) {
      expect(() => lowerShader(readMeasuredShader(shader), platform, { optimize })).toThrow('execution scope device');
    }
  },
);

describe.each(['skl', 'tgl', 'dg2', 'lnl'])('where the driver is wrong, %s', (platform) => {
  test('fences workgroup memory at the head of a loop', () => {
    const { texts } = lowerShader(readMeasuredShader('loop-head-barrier.comp'), platform);
    expect(texts.join(' ')).toMatch(/fence:(slm|data)\S* (stall )?barrier/);
  });

  test('keeps a control barrier between each two phases of atomics', () => {
    const { module } = lowerShader(readMeasuredShader('atomic-between-barriers.comp'), platform);
    const opcodes = [];
    module.forEachInstruction(({ opcode }) => /^Atomic|control_barrier/.test(opcode) && opcodes.push(opcode));
    expect(opcodes.join(' ')).toMatch(
      /^AtomicExchange( control_barrier)+ AtomicIAdd( control_barrier)+ AtomicXor control_barrier$/,
    );
  });
});
