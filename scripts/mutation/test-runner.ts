// Runs bundled unit tests in this process. A Jest run for each mutant would spend most of its time loading modules.
import { createRequire } from 'node:module';
import { format } from 'node:util';
import { runInThisContext, Script } from 'node:vm';
import { expect } from 'expect';

/** One test of a bundle. */
export interface UnitTest {
  readonly name: string;
  readonly run: () => void;
}

type Register = (name: string, body: () => void) => void;

function addEachMethod(register: Register): Register {
  const each = (rows: unknown[]) => (name: string, body: (...values: unknown[]) => void) => {
    for (const row of rows) {
      const values: unknown[] = Array.isArray(row) ? row : [row];
      register(format(name, ...values.slice(0, name.split('%').length - 1)), () => body(...values));
    }
  };
  return Object.assign(register, { each });
}

/** Returns a function that evaluates the bundle `code` with fresh module state, and lists its tests. */
export function compileTests(code: string): () => UnitTest[] {
  const evaluateBundle = new Script(`(require, describe, test, expect) => {${code}\n}`).runInThisContext();
  return () => {
    const tests: UnitTest[] = [];
    const describe = addEachMethod((_name, body) => body());
    const test = addEachMethod((name, run) => tests.push({ name, run }));
    evaluateBundle(createRequire(import.meta.url), describe, test, expect);
    return tests;
  };
}

/** Calls `callback`, and throws if it has not returned after `timeout` milliseconds. */
export function runWithTimeout(callback: () => void, timeout: number): void {
  Object.assign(globalThis, { timedCallback: callback });
  runInThisContext('timedCallback()', { timeout });
}
