/**
 * Inlines function calls.
 * @module @fenceline/pass-inline
 */
import { DEFAULT_INLINING_BUDGET, inlineCalls } from '@fenceline/analysis';
import type { Pass, ShaderFunction } from '@fenceline/ir';

/** The options of {@link inline}. */
export interface InlineOptions {
  /** The most instructions to copy, beyond ten times the size of all functions. */
  readonly budget: number;
  /** Whether to inline functions that are marked `DontInline` too. */
  readonly force: boolean;
}

const DONT_INLINE_BIT = 0x2;

/** Replaces calls with the bodies of their callees, and removes the functions that are then unused. */
export const inline: Pass<InlineOptions> = {
  name: 'inline',
  apiVersion: 1,
  description: 'Inlines function calls.',
  options: {
    budget: {
      description: 'The most instructions to copy, beyond ten times the size of all functions.',
      default: DEFAULT_INLINING_BUDGET,
    },
    force: { description: 'Inlines functions that are marked DontInline too.', default: false },
  },
  run({ module, analyses, options: { budget, force } }) {
    const shouldInline = ({ declaration }: ShaderFunction): boolean =>
      force || (declaration.getLiteral(0) & DONT_INLINE_BIT) === 0;
    inlineCalls(module, analyses, { budget, shouldInline });
  },
};

export default inline;
