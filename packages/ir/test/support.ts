import { createKernel } from '@fenceline/testing';
import { Builder, parseModule, printFunction, validateModule } from '../src/index.ts';

/** Returns a function that finds the instruction of `module` with a debug name. */
export function indexByName(module) {
  const instructions = new Map();
  module.forEachInLayoutOrder((instruction) => instructions.set(instruction.name, instruction));
  return (name) => instructions.get(name);
}

/** Parses a kernel. The builder's cursor is before the final return. */
export function parseKernel(body = '', parts = {}) {
  const module = parseModule(createKernel(body, parts));
  const [main] = module.functions;
  return { module, main, get: indexByName(module), builder: new Builder(module).setCursorAtEnd(main.lastBlock) };
}

export function listProblems(module) {
  return validateModule(module).map(({ message }) => message);
}

/** Checks that `module` is valid, and that its entry point is `body` up to ids and names. */
export function expectBody(module, body, parts = {}) {
  const print = ({ functions }) => printFunction(functions[0], { normalize: true });
  expect(listProblems(module)).toEqual([]);
  expect(print(module)).toBe(print(parseKernel(body, parts).module));
}

export const listNames = (items) => [...items].map((item) => (item.label ?? item).name);

/** A loop with an if that may continue. */
export const LOOP_BODY = `%lane: u32 = Load %localIndex
  Branch %header
  %header:
  %index: u32 = Phi u32(0) %entry %next %latch
  %repeats: bool = ULessThan %index u32(4)
  LoopMerge %exit %latch None
  BranchConditional %repeats %body %exit
  %body:
  %skips: bool = IEqual %index %lane
  SelectionMerge %merge None
  BranchConditional %skips %then %merge
  %then:
  Branch %latch
  %merge:
  Branch %latch
  %latch:
  %next: u32 = IAdd %index u32(1)
  Branch %header
  %exit:`;
