import { InputError } from '../errors.ts';
import type { PipelineStep, RepeatStep } from './pipeline.ts';

const MAX_NESTING_DEPTH = 32;
const PLAIN_WORD = /^[^\s(),="]+$/;

class PipelineParser {
  private readonly tokens: RegExpExecArray[];
  private index = 0;

  constructor(private readonly text: string) {
    this.tokens = [...text.matchAll(/"(?:[^"\\]|\\["\\])*"|[^\s(),="]+|\S/g)];
  }

  parsePipeline(): PipelineStep[] {
    const steps: PipelineStep[] = [];
    if (this.tokens.length === 0) return steps;
    do steps.push(this.parseStep(0));
    while (this.acceptToken(','));
    if (this.index < this.tokens.length) throw this.createError('","');
    return steps;
  }

  private parseStep(depth: number): PipelineStep {
    const name = this.readWord('the name of a pass or pipeline');
    if (name.startsWith('@')) return { point: name.slice(1) };
    if (!this.acceptToken('(')) return { pass: name };
    if (name === 'repeat') return this.parseRepeat(depth + 1);
    const options = new Map<string, string>();
    do {
      const key = this.readWord('an option name');
      options.set(key, this.acceptToken('=') ? this.readWord('an option value') : 'true');
    } while (this.acceptToken(','));
    this.expectClosingParenthesis();
    return { pass: name, options: Object.fromEntries(options) };
  }

  private parseRepeat(depth: number): RepeatStep {
    if (depth > MAX_NESTING_DEPTH) throw this.createError(`at most ${MAX_NESTING_DEPTH} nested repeats`);
    const repeat: PipelineStep[] = [];
    let limit: number | undefined;
    do {
      if (this.tokens[this.index + 1]?.[0] === '=' && this.acceptToken('limit') && this.acceptToken('=')) {
        limit = Number(this.readWord('a limit'));
      } else {
        repeat.push(this.parseStep(depth));
      }
    } while (this.acceptToken(','));
    this.expectClosingParenthesis();
    return { repeat, limit };
  }

  private readWord(expected: string): string {
    const token = this.tokens[this.index]?.[0] ?? '';
    const isQuoted = token.length > 1 && token.startsWith('"');
    if (!isQuoted && !PLAIN_WORD.test(token)) throw this.createError(expected);
    this.index++;
    return isQuoted ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token;
  }

  private acceptToken(text: string): boolean {
    if (this.tokens[this.index]?.[0] !== text) return false;
    this.index++;
    return true;
  }

  private expectClosingParenthesis(): void {
    if (!this.acceptToken(')')) throw this.createError('"," or ")"');
  }

  private createError(expected: string): InputError {
    const column = (this.tokens[this.index]?.index ?? this.text.length) + 1;
    return new InputError(`expected ${expected} at column ${column} of the pipeline "${this.text}"`);
  }
}

/** Parses a pipeline string. Names are left for the pass manager to look up. */
export function parsePipeline(text: string): PipelineStep[] {
  return new PipelineParser(text).parsePipeline();
}

/** Quotes an option value if it holds characters of the pipeline syntax. */
export function quoteOptionValue(text: string): string {
  return PLAIN_WORD.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`;
}
