import fc from 'fast-check';
import { maySolve } from '../src/indices/congruence.ts';

const coefficient = fc.oneof(
  fc.integer({ min: -12, max: 12 }),
  fc.constantFrom(2 ** 30, -(2 ** 31), 3 * 2 ** 29, 1431655765),
);
const term = fc.record({
  coefficient,
  range: fc.tuple(fc.integer({ min: -3, max: 3 }), fc.nat(4)).map(([low, width]) => [low, low + width]),
});
const createArray = (element) =>
  fc.array(element, { minLength: 3, maxLength: 3 }).map((values) => Int32Array.from(values));
const column = fc.record({
  values: createArray(fc.oneof(fc.integer({ min: -40, max: 40 }), coefficient)),
  mask: fc.option(createArray(fc.nat(1)), { nil: undefined }),
});
const congruence = fc.record({
  columns: fc.option(fc.tuple(column, column), { nil: undefined }),
  constant: fc.oneof(fc.integer({ min: -40, max: 40 }), coefficient),
  terms: fc.array(term, { maxLength: 3 }),
  target: fc.tuple(fc.integer({ min: -3, max: 0 }), fc.nat(3)),
});

function hasSolution({ columns, constant, terms, target }) {
  let sums = [constant];
  if (columns) {
    const [first, second] = columns.map(({ values, mask }) =>
      [...values.entries()].filter(([index]) => mask?.[index] !== 0),
    );
    sums = first.flatMap(([i, left]) => second.flatMap(([j, right]) => (i === j ? [] : constant + left - right)));
  }
  for (const { coefficient, range } of terms) {
    const values = Array.from({ length: range[1] - range[0] + 1 }, (_, index) => coefficient * (range[0] + index));
    sums = sums.flatMap((sum) => values.map((value) => sum + value));
  }
  return sums.some((sum) => (sum | 0) >= target[0] && (sum | 0) <= target[1]);
}

test('no congruence with a solution is refuted, and one without free terms is decided exactly', () => {
  const property = fc.property(congruence, (input) => {
    if (hasSolution(input) || input.terms.length === 0) expect(maySolve(input)).toBe(hasSolution(input));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
