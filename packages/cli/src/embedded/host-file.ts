import { dirname, join } from 'node:path';
import { parse, type ParserPlugin } from '@babel/parser';
import type { File, Node } from '@babel/types';
import { InputError, type SourceLocation } from '@fenceline/ir';
import { getFileStatus } from '../files/inputs.ts';
import { decodeExactText, readInputFile } from '../files/read.ts';

const LINE_BREAK = /\r\n?|\n/g;
const IMPORT_SUFFIXES = ['', '.ts', '.tsx', '.mts', '.js', '.mjs', '/index.ts', '/index.js'];

/** A JavaScript or TypeScript file, or a WGSL file that one imports. */
export class HostFile {
  private lineStarts: number[] | undefined;

  /** @param text The contents, with the byte order mark if there is one. */
  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  static read(path: string): HostFile {
    return new HostFile(path, decodeExactText(readInputFile(path)));
  }

  getLocation(offset: number, length?: number): SourceLocation {
    const { text } = this;
    const starts = (this.lineStarts ??= [
      Number(text.startsWith('\ufeff')),
      ...Array.from(text.matchAll(LINE_BREAK), (match) => match.index + match[0].length),
    ]);
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.path, line: low + 1, column: offset - starts[low]! + 1, offset, length };
  }

  /** Returns the syntax tree. Throws an `InputError` with a location on a syntax error. */
  parse(): Node {
    const { path, text } = this;
    const plugins: ParserPlugin[] = ['decorators', 'decoratorAutoAccessors'];
    if (/\.[cm]?tsx?$/i.test(path)) plugins.push('typescript');
    if (!/\.[cm]?ts$/i.test(path)) plugins.push('jsx');
    try {
      // Recovery tolerates what is wrong only in a module or only in a script.
      return (parse(text, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, plugins }) as File)
        .program;
    } catch (error) {
      const { message, pos } = error as Error & { pos?: number };
      if (pos === undefined) throw new InputError(`the file cannot be parsed: ${message}`);
      throw new InputError(message.replace(/\.? \(\d+:\d+\)$/, ''), this.getLocation(pos));
    }
  }

  /** Returns the path of the file that the relative `specifier` names. Packages and aliases are not resolved. */
  resolveImport(specifier: string): string | undefined {
    if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
    const base = join(dirname(this.path), specifier.replace(/\?raw$/, ''));
    const candidates = [base.replace(/\.(m?)js(x?)$/, '.$1ts$2'), ...IMPORT_SUFFIXES.map((suffix) => base + suffix)];
    return candidates.find((path) => getFileStatus(path)?.isFile());
  }
}
