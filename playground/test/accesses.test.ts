import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkWgsl } from '@fenceline/check';
import { createWgslInput } from '../src/input.ts';
import { traceAccesses } from '../src/worker/accesses.ts';

const readExample = (name) => readFileSync(join(__dirname, '../examples', name), 'utf8');

/** Returns the first map of the first finding, with a function that describes its cells. */
function traceSource(source) {
  const [map] = traceAccesses(createWgslInput('test.wgsl', source), checkWgsl(source).findings[0]).maps;
  const describeCells = (isSelected) =>
    map.intervals.flatMap(({ barrierCount, cells }) =>
      cells.filter(isSelected).map(({ row, column, action }) => {
        const { workgroup, invocation } = map.rows[row];
        return `${barrierCount}: ${workgroup}.${invocation} ${action} ${map.columns[column]}`;
      }),
    );
  return { map, describeCells };
}

test('each step of a reduction has its own interval', () => {
  const { map, describeCells } = traceSource(readExample('reduction.wgsl'));
  expect(map.variable).toBe('partial');
  expect(map.intervals.map(({ cells }) => cells.length)).toEqual([32, 48, 24, 12, 6, 3, 1]);
  expect(
    describeCells(({ row }) => row === 1)
      .slice(-3)
      .sort(),
  ).toEqual(['4: 0.1 read partial[1]', '4: 0.1 read partial[3]', '4: 0.1 write partial[1]']);
  expect(describeCells(({ isRacing }) => isRacing)).toEqual([]);
});

test('a race in a loop is marked in the iteration that races', () => {
  const { describeCells } = traceSource(readExample('tiled-matmul.wgsl'));
  expect(describeCells(({ isRacing }) => isRacing)).toEqual(['1: 0.0 write tileA[0]', '1: 0.1 read tileA[0]']);
});

test('a race between workgroups shows both', () => {
  const { describeCells } = traceSource(`
    @group(0) @binding(0) var<storage, read_write> total: u32;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) { total = group.x; }`);
  expect(describeCells(({ isRacing }) => isRacing)).toEqual(['0: 0.0 write total', '0: 1.0 write total']);
});

test('a race past the limit of intervals is still shown', () => {
  const { map, describeCells } = traceSource(`
    var<workgroup> slots: array<u32, 2>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) index: u32) {
      for (var step = 0u; step < 40; step++) { slots[index] = step; workgroupBarrier(); }
      slots[0] = index;
    }`);
  expect(map.isTruncated).toBe(true);
  expect(describeCells(({ isRacing }) => isRacing)).toEqual(['40: 0.0 write slots[0]', '40: 0.1 write slots[0]']);
});
