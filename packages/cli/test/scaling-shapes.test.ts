import { PassManager, requireValidModule } from '@fenceline/ir';
import { nakPlugin } from '@fenceline/backend-nak';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv } from '@fenceline/spirv';
import { SHAPES } from '../../../bench/scaling/shapes.ts';

const manager = new PassManager([standardPlugin, nakPlugin]);

const readShape = (name, count) => readSpirv(SHAPES.find((shape) => shape.name === name).createSpirv(count));

function countInstructions(module, opcode?) {
  let count = 0;
  module.forEachInLayoutOrder(
    (instruction) => (count += Number((opcode ?? instruction.opcode) === instruction.opcode)),
  );
  return count;
}

test.each(SHAPES.map(({ name }) => name))('the shape "%s" is valid before and after the pipeline all', (name) => {
  const module = readShape(name, 3);
  expect(() => requireValidModule(module)).not.toThrow();
  manager.run(module, 'all');
  expect(() => requireValidModule(module)).not.toThrow();
});

test('the lowered copy of an entry point does not grow with the number of entry points', () => {
  const [few, many] = [2, 20].map((count) =>
    manager.lower(readShape('Entry points', count), 'nak-sm75', { optimize: false }),
  );
  expect(countInstructions(many[0].module)).toBe(countInstructions(few[0].module));
  expect(() => requireValidModule(many[19].module)).not.toThrow();
});

test('access chains without indices are folded', () => {
  const module = readShape('Chain of access chains', 100);
  manager.run(module, 'fold-constants');
  expect(countInstructions(module, 'AccessChain')).toBe(2);
});

test('a search that is cut short keeps each needed barrier, and still removes the redundant ones', () => {
  const countRemaining = (name) => {
    const module = readShape(name, 140);
    manager.run(module, 'barriers');
    return countInstructions(module, 'barrier');
  };
  // No access to the tile follows the last barrier.
  expect(countRemaining('Needed barriers in branches')).toBeGreaterThanOrEqual(2 * 140 - 1);
  expect(countRemaining('Redundant barriers in branches')).toBeLessThanOrEqual(1);
});
