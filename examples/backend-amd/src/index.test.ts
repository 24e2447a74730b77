import { deepStrictEqual } from 'node:assert';
import { test } from 'node:test';
import { parseModule, PassManager } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { createKernel } from '@fenceline/testing';
import amdPlugin from './index.ts';

const manager = new PassManager([standardPlugin, amdPlugin]);

function lowerBarrier(fields: string, targetName: string, optimize = false): string[] {
  const [main] = manager.lower(parseModule(createKernel(`barrier ${fields}`)), targetName, { optimize, verify: true });
  return main.instructions.map(({ text }) => text);
}

test('a barrier on workgroup memory waits for that memory alone', () => {
  const fields = 'execution=workgroup memory=workgroup semantics=release modes=shared';
  deepStrictEqual(lowerBarrier(fields, 'amd-gfx9'), ['s_waitcnt lgkmcnt(0)', 's_barrier']);
});

test('an acquire of buffer memory in a workgroup invalidates a cache only on gfx10', () => {
  const fields = 'memory=workgroup semantics=acquire modes=ssbo';
  deepStrictEqual(lowerBarrier(fields, 'amd-gfx9'), ['s_waitcnt vmcnt(0)']);
  deepStrictEqual(lowerBarrier(fields, 'amd-gfx10'), [
    's_waitcnt vmcnt(0)',
    's_waitcnt_vscnt null, 0',
    'buffer_gl0_inv',
  ]);
});

test('the optimiser removes a barrier that orders nothing', () => {
  deepStrictEqual(
    lowerBarrier('execution=workgroup memory=workgroup semantics=release modes=shared', 'amd-gfx9', true),
    [],
  );
});
