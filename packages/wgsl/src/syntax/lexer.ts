import { BYTE_ORDER_MARK, type SourceFile } from './source-file.ts';
import { PUNCTUATORS, WORD_KINDS, type Name, type Token, type TokenKind } from './tokens.ts';

const [DOT, SLASH, ASTERISK, GREATER_THAN] = [...'./*>'].map((character) => character.charCodeAt(0));
const UNICODE_IDENTIFIER = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const LINE_COMMENT = /[^\n\v\f\r\u0085\u2028\u2029]*/y;
const COMMENT_DELIMITER = /\/\*|\*\//g;
const HEX_FLOAT =
  /0[xX](?:(?:[\da-fA-F]*\.[\da-fA-F]+|[\da-fA-F]+\.)(?:[pP][+-]?\d+[fh]?)?|[\da-fA-F]+[pP][+-]?\d+[fh]?)/;
const DECIMAL_FLOAT = /(?:\d*\.\d+|\d+\.)(?:[eE][+-]?\d+)?[fh]?|\d+[eE][+-]?\d+[fh]?|(?:0|[1-9]\d*)[fh]/;
const FLOAT = new RegExp(`${HEX_FLOAT.source}|${DECIMAL_FLOAT.source}`, 'y');
const INTEGER = /(?:0[xX][\da-fA-F]+|0|[1-9]\d*)[iu]?/y;

const IS_WORD_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) => +/\w/.test(String.fromCharCode(code)));
/** Candidates by first character, longest first. */
const PUNCTUATORS_BY_CODE = Array.from({ length: 128 }, (_, code) =>
  PUNCTUATORS.filter((punctuator) => punctuator.charCodeAt(0) === code),
);

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isUnicodeBlankspace(code: number): boolean {
  return code === 0x85 || code === 0x200e || code === 0x200f || code === 0x2028 || code === 0x2029;
}

/** Produces tokens on demand, with the delimiters of template lists already told apart from comparisons. */
export class Lexer {
  private readonly file: SourceFile;
  private readonly text: string;
  private readonly names = new Map<string, Name>();
  private offset: number;

  constructor(file: SourceFile) {
    this.file = file;
    this.text = file.text;
    this.offset = file.text.charCodeAt(0) === BYTE_ORDER_MARK ? 1 : 0;
  }

  /** Returns the token that follows `previous`. */
  getNextToken(previous?: Token): Token {
    if (previous?.next) return previous.next;
    const token = this.scanToken(false);
    if (token.kind === '<' && previous?.name) this.discoverTemplateLists(token);
    return token;
  }

  /** The specification's template list discovery: scans until `first` is known to open a list or not. */
  private discoverTemplateLists(first: Token): void {
    const candidates = [first];
    const depths = [0];
    let depth = 0;
    for (let previous = first; candidates.length > 0;) {
      const token = (previous.next = this.scanToken(depths[depths.length - 1] === depth));
      switch (token.kind) {
        case '<':
          if (!previous.name) break;
          candidates.push(token);
          depths.push(depth);
          break;
        case 'template>':
          candidates.pop()!.kind = 'template<';
          depths.pop();
          break;
        case '(':
        case '[':
          depth++;
          break;
        case ')':
        case ']':
        case '&&':
        case '||':
          while (depths.length > 0 && depths[depths.length - 1]! >= depth) {
            candidates.pop();
            depths.pop();
          }
          if (token.kind.length === 1) depth--;
          break;
        case '=':
        case ';':
        case '{':
        case ':':
        case 'end':
          return;
      }
      previous = token;
    }
  }

  private scanToken(canCloseTemplate: boolean): Token {
    const { text } = this;
    const start = this.skipBlankspace();
    if (start >= text.length) return this.createToken('end', start, start);
    const code = text.charCodeAt(start);
    if (isDigit(code) || (code === DOT && isDigit(text.charCodeAt(start + 1)))) return this.scanNumber(start);
    if (code >= 128 || IS_WORD_CHARACTER[code]) return this.scanWord(start);
    if (code === GREATER_THAN && canCloseTemplate) return this.createToken('template>', start, start + 1);
    const candidates = PUNCTUATORS_BY_CODE[code]!;
    for (let index = 0; index < candidates.length; index++) {
      const punctuator = candidates[index]!;
      let length = 1;
      while (length < punctuator.length && punctuator.charCodeAt(length) === text.charCodeAt(start + length)) length++;
      if (length === punctuator.length) return this.createToken(punctuator, start, start + length);
    }
    throw this.createCharacterError(start);
  }

  private createToken(kind: TokenKind, start: number, end: number, name?: Name): Token {
    this.offset = end;
    return { kind, start, end, name, next: undefined };
  }

  private skipBlankspace(): number {
    const { text } = this;
    let { offset } = this;
    while (offset < text.length) {
      const code = text.charCodeAt(offset);
      if (code === 32 || (code >= 9 && code <= 13) || (code > 127 && isUnicodeBlankspace(code))) offset++;
      else if (code !== SLASH) break;
      else if (text.charCodeAt(offset + 1) === SLASH) offset = this.matchPattern(LINE_COMMENT, offset);
      else if (text.charCodeAt(offset + 1) === ASTERISK) offset = this.skipBlockComment(offset);
      else break;
    }
    return offset;
  }

  private skipBlockComment(start: number): number {
    COMMENT_DELIMITER.lastIndex = start + 2;
    for (let depth = 1; depth > 0;) {
      const match = COMMENT_DELIMITER.exec(this.text);
      if (!match) throw this.file.createError({ start, end: start + 2 }, 'unterminated block comment');
      depth += match[0] === '/*' ? 1 : -1;
    }
    return COMMENT_DELIMITER.lastIndex;
  }

  /** Returns the end of the match at `start`, or 0. */
  private matchPattern(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.test(this.text) ? pattern.lastIndex : 0;
  }

  private scanNumber(start: number): Token {
    const floatEnd = this.matchPattern(FLOAT, start);
    const end = floatEnd || this.matchPattern(INTEGER, start);
    if (isDigit(this.text.charCodeAt(end))) {
      throw this.file.createError({ start, end: end + 1 }, 'an integer literal must not have a leading zero');
    }
    return this.createToken(floatEnd ? 'float' : 'integer', start, end);
  }

  private scanWord(start: number): Token {
    const { text } = this;
    let end = start;
    let code = 0;
    while (end < text.length && (code = text.charCodeAt(end)) < 128 && IS_WORD_CHARACTER[code]) end++;
    if (code >= 128) end = this.matchPattern(UNICODE_IDENTIFIER, start);
    if (end === 0) throw this.createCharacterError(start);
    const word = text.slice(start, end);
    let name = this.names.get(word);
    if (!name) {
      if (word.startsWith('__')) throw this.file.createError({ start, end }, "an identifier must not start with '__'");
      name = { text: word, kind: WORD_KINDS.get(word) ?? 'identifier', local: undefined, global: undefined };
      this.names.set(word, name);
    }
    return this.createToken(name.kind, start, end, name);
  }

  private createCharacterError(start: number): Error {
    const code = this.text.codePointAt(start)!;
    const description =
      code > 32 && code < 127 ? `'${this.text[start]}'` : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    return this.file.createError({ start, end: start + 1 }, `invalid character ${description}`);
  }
}
