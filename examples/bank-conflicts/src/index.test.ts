import { deepStrictEqual, match } from 'node:assert';
import { test } from 'node:test';
import { createKernel, getSampleShader, listSampleShaders, PassTester } from '@fenceline/testing';
import { bankConflicts } from './index.ts';

const tester = new PassTester(bankConflicts);

test('reports the line that reads a column of the tile', () => {
  const shader = getSampleShader('transpose');
  const { diagnostics } = tester.expectNoChange(shader);
  deepStrictEqual(
    diagnostics.map(({ message }) => message),
    ['32-way bank conflict on tile: neighbouring invocations are 32 words apart'],
  );
  match(shader.source.split('\n')[diagnostics[0].location!.line - 1], /tile\[column\]\[row\]/);
});

test('the degree is the greatest common divisor of the stride and the bank count', () => {
  const getDegree = (stride: number): number => {
    const kernel = createKernel(`
      %lane: u32 = Load %localIndex
      %index: u32 = IMul %lane u32(${stride})
      %element: ptr<Workgroup,u32> = AccessChain %tile %index
      Store %element %lane`);
    return parseInt(tester.run(kernel).diagnostics[0]?.message ?? '0');
  };
  deepStrictEqual([0, 1, 2, 12, 33, 64].map(getDegree), [0, 0, 0, 4, 0, 32]);
});

test('reports no other sample shader', () => {
  const reported = listSampleShaders().filter((shader) => tester.expectNoChange(shader).diagnostics.length > 0);
  deepStrictEqual(
    reported.map(({ name }) => name),
    ['transpose'],
  );
});
