import { getPostorder } from '../analyses/depth-first.ts';
import { InputError } from '../errors.ts';
import type { Block } from '../module/block.ts';
import type { ShaderFunction } from '../module/function.ts';
import type { Instruction } from '../module/instruction.ts';

/** Calls that remain after inlining can multiply a listing exponentially. */
const MAX_LISTING_LENGTH = 1_000_000;

/** Returns the reachable blocks as structured source lists them: then before else, and a construct before its merge. */
function getStructuredOrder({ entryBlock }: ShaderFunction): Block[] {
  if (!entryBlock) return [];
  const reachable = new Set(getPostorder([entryBlock], (block) => block.getSuccessors()));
  const listLastFirst = (block: Block): Block[] =>
    [block.mergeBlock, block.continueTarget, ...block.getSuccessors().toReversed()].filter(
      (next): next is Block => next !== undefined && reachable.has(next),
    );
  return getPostorder([entryBlock], listLastFirst).reverse();
}

/**
 * Lists the values of `itemsByInstruction` in program order, with a callee's items at each of its calls. `functions`
 * has callees first and the entry function last.
 */
export function listInProgramOrder<Item>(
  functions: readonly ShaderFunction[],
  itemsByInstruction: ReadonlyMap<Instruction, readonly Item[]>,
): Item[] {
  if (itemsByInstruction.size === 0) return [];
  const listings = new Map<ShaderFunction, Item[]>();
  let listing: Item[] = [];
  const appendItems = (items: readonly Item[] | undefined): void => {
    if (!items) return;
    if (listing.length + items.length > MAX_LISTING_LENGTH) {
      throw new InputError(
        `with its calls expanded, the shader has more than ${MAX_LISTING_LENGTH} target instructions`,
      );
    }
    for (const item of items) listing.push(item);
  };
  for (const shaderFunction of functions) {
    listing = [];
    for (const block of getStructuredOrder(shaderFunction)) {
      for (let instruction = block.first; instruction; instruction = instruction.next) {
        appendItems(itemsByInstruction.get(instruction));
        if (listings.size > 0) for (const callee of instruction.getCallees()) appendItems(listings.get(callee));
      }
    }
    if (listing.length > 0) listings.set(shaderFunction, listing);
  }
  return listing;
}
