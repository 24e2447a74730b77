import { InputError } from '../errors.ts';

/** Matches a comment, or a string up to its closing quote or the end of the line. */
export const STRING_OR_COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"?|;.*/g;

const TOKEN_PATTERN = new RegExp(`${STRING_OR_COMMENT.source}|[^\\s";]+`, 'g');

/** The tokens of one line of the text form. */
export class LineReader {
  /** The column of the token that was read last, from 1. */
  column = 1;
  private readonly tokens: RegExpExecArray[];
  private index = 0;

  constructor(line: string) {
    this.tokens = [...line.matchAll(TOKEN_PATTERN)].filter((token) => !token[0].startsWith(';'));
  }

  /** Returns the next token without consuming it. */
  peekToken(): string | undefined {
    return this.tokens[this.index]?.[0];
  }

  /** Consumes the next token. `expected` describes it for the error at the end of the line. */
  readToken(expected: string): string {
    const token = this.tokens[this.index++];
    if (!token) throw new InputError(`expected ${expected} before the end of the line`);
    this.column = token.index + 1;
    return token[0];
  }

  /** Consumes the next token if it is `text`. */
  acceptToken(text: string): boolean {
    return this.peekToken() === text && this.readToken(text) === text;
  }

  /** Consumes the next token, which must be `text`. */
  expectToken(text: string): void {
    const token = this.readToken(`"${text}"`);
    if (token !== text) throw new InputError(`expected "${text}", not "${token}"`);
  }

  /** Consumes a quoted string. */
  readString(): string {
    const token = this.readToken('a string');
    try {
      if (token.startsWith('"')) return JSON.parse(token) as string;
    } catch {
      // Reported below, like any other token that is not a string.
    }
    throw new InputError(`expected a string with JSON escapes, not ${token}`);
  }

  /** Consumes a 32-bit number. */
  readWord(): number {
    return parseWord(this.readToken('a number'));
  }

  /** Consumes `key=value` tokens, and calls the handler of each key with its value. */
  readFields(handlers: Record<string, (value: string) => void>): void {
    while (/^\w+=/.test(this.peekToken() ?? '')) {
      const [key, ...value] = this.readToken('a field').split('=');
      if (!Object.hasOwn(handlers, key!)) {
        throw new InputError(`unknown field "${key}": expected ${Object.keys(handlers).join(', ')}`);
      }
      handlers[key!]!(value.join('='));
    }
  }
}

/** Parses a decimal or hexadecimal number of 32 bits. */
export function parseWord(text: string): number {
  if (!/^(\d+|0x[\da-f]+)$/i.test(text) || Number(text) > 0xffffffff) {
    throw new InputError(`expected a number from 0 to 4294967295, not "${text}"`);
  }
  return Number(text);
}

/** Returns `text` if it is one of `choices`. */
export function parseChoice<Choice extends string>(text: string, choices: readonly Choice[]): Choice {
  if (!choices.includes(text as Choice)) throw new InputError(`expected one of ${choices.join(', ')}, not "${text}"`);
  return text as Choice;
}
