import { styleText } from 'node:util';

const STYLE_NAMES = ['bold', 'dim', 'underline', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const;

/** Functions that style text, or return it unchanged when colours are off. */
export type Colors = Record<(typeof STYLE_NAMES)[number], (text: string) => string>;

/** Returns the styles of one stream. */
export function createColors(isEnabled: boolean): Colors {
  const entries = STYLE_NAMES.map((name) => [
    name,
    (text: string) => (isEnabled ? styleText(name, text, { validateStream: false }) : text),
  ]);
  return Object.fromEntries(entries) as Colors;
}
