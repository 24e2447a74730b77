import { join } from 'node:path';
import { FORMAT_NAMES, loadFormat } from '../../../scripts/fuzz/formats.ts';
import { runFuzzInput } from '../../../scripts/fuzz/fuzzer.ts';

const INPUT_COUNT = 1000;
const STAGE_INTERVAL = 5;

test.each(FORMAT_NAMES)('each mutated %s input gives a result or a located error', (name) => {
  const format = loadFormat(name, join(__dirname, '../../..'));
  const outcomes = Array.from({ length: INPUT_COUNT }, (_, index) => runFuzzInput(format, index, STAGE_INTERVAL));
  expect(new Set(outcomes)).toEqual(new Set(['rejected', 'accepted', 'processed']));
});
