import { deflateSync } from 'node:zlib';
import { createWgslInput, MAX_INPUT_SIZE, readInputFile } from '../src/input.ts';
import { decodeState, DEFAULT_SETTINGS, encodeState } from '../src/state.ts';

const input = createWgslInput('größe & co#.wgsl', '// 合計 <b>\nfn f() {}\n');

test('a link restores the shader and the settings', async () => {
  const state = { input, tab: 'cost', pipeline: 'cleanup', target: 'nak-sm75' } as const;
  expect(await decodeState(await encodeState(state))).toEqual(state);
});

test('an unknown setting has its default', async () => {
  const fragment = await encodeState({ ...DEFAULT_SETTINGS, input, tab: 'constructor', pipeline: 'other' });
  expect(await decodeState(fragment)).toEqual({ ...DEFAULT_SETTINGS, input });
});

test('a truncated link is refused', async () => {
  const fragment = await encodeState({ ...DEFAULT_SETTINGS, input });
  await expect(decodeState(fragment.slice(0, -9))).rejects.toThrow('truncated or corrupt');
});

test('a link that decompresses past the limit is refused', async () => {
  const content = deflateSync(Buffer.alloc(MAX_INPUT_SIZE + 1)).toString('base64url');
  await expect(decodeState(`wgsl=${content}`)).rejects.toThrow(`exceeds ${MAX_INPUT_SIZE} bytes`);
});

test('a file with a byte order mark and CRLF reads as the clean file', async () => {
  const file = new File([`\ufeff${input.source.replaceAll('\n', '\r\n')}`], input.name);
  expect(await readInputFile(file)).toEqual(input);
});

test('SPIR-V is recognised in either byte order', async () => {
  for (const bytes of [Uint8Array.of(3, 2, 35, 7), Uint8Array.of(7, 35, 2, 3)]) {
    expect((await readInputFile(new File([bytes], 'kernel.bin'))).kind).toBe('spirv');
  }
});

test('a file that is too large or not UTF-8 is refused', async () => {
  await expect(readInputFile(new File([new Uint8Array(MAX_INPUT_SIZE + 1)], 'a'))).rejects.toThrow('the limit is');
  await expect(readInputFile(new File([Uint8Array.of(0xff)], 'a'))).rejects.toThrow('neither SPIR-V nor UTF-8');
});
