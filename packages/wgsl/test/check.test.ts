import { validateModule } from '@fenceline/ir';
import { checkWgslSyntax, readWgsl } from '../src/index.ts';
import { INVALID_PROGRAMS, TRUE_CONSTANTS, VALID_PROGRAMS } from './programs.ts';
import { getError, wrapBody } from './support.ts';

describe('invalid programs', () => {
  test.each(INVALID_PROGRAMS)('%s', (source, message) => {
    const error = getError(() => readWgsl(source));
    expect(error).toMatchObject({ name: 'InputError', location: { line: 1 } });
    expect(error.message).toContain(message);
  });
});

describe('valid programs', () => {
  test.each(VALID_PROGRAMS)('%s', (source) => {
    expect(validateModule(readWgsl(source))).toEqual([]);
  });
});

describe('const-expressions', () => {
  test.each(TRUE_CONSTANTS)('%s', (expression) => {
    expect(() => readWgsl(`enable f16; const_assert ${expression};`)).not.toThrow();
    expect(() => readWgsl(`enable f16; const_assert !(${expression});`)).toThrow('const assertion failed');
  });
});

describe('error locations', () => {
  const lines = ['// größe', 'fn größe() {', '  let a = missing;', '}'];

  test.each([
    ['LF', lines.join('\n')],
    ['CRLF', lines.join('\r\n')],
    ['a byte order mark', `\ufeff${lines.join('\n')}`],
  ])('count lines and columns with %s', (_, source) => {
    const { location } = getError(() => readWgsl(source, { fileName: 'a.wgsl' }));
    expect(location).toEqual({ file: 'a.wgsl', line: 3, column: 11, offset: source.indexOf('missing'), length: 7 });
  });

  test('the syntax check ignores type errors', () => {
    expect(() => checkWgslSyntax(lines.join('\n'))).not.toThrow();
    expect(() => checkWgslSyntax('fn f( {}')).toThrow('expected an identifier');
  });
});

describe('large inputs', () => {
  const COUNT = 20_000;
  const repeat = (count, create) => Array.from({ length: count }, (_, index) => create(index)).join('');

  test.each([
    ['parentheses', wrapBody(`_ = ${'('.repeat(COUNT)}1${')'.repeat(COUNT)};`)],
    ['unary operators', wrapBody(`_ = ${'~'.repeat(COUNT)}1;`)],
    ['swizzles', wrapBody(`_ = vec2f()${'.xy'.repeat(COUNT)};`)],
    ['blocks', wrapBody('{'.repeat(COUNT) + '}'.repeat(COUNT))],
    ['template lists', `alias T = ${'array<'.repeat(COUNT)}i32${', 1>'.repeat(COUNT)};`],
    ['structures', `alias S0 = i32; ${repeat(100, (index) => `struct S${index + 1} { a: S${index} }`)}`],
  ])('deeply nested %s are refused', (_, source) => {
    expect(() => readWgsl(source)).toThrow(/nesting exceeds the limit of \d+/);
  });

  test.each([
    ['operators', wrapBody(`var a = 1; a = a${' + a'.repeat(COUNT)};`)],
    [
      'else-if clauses',
      wrapBody(`var a = 1; ${repeat(COUNT / 4, (index) => `if a == ${index} {} else `)}{ workgroupBarrier(); }`),
    ],
    ['constants', `${repeat(COUNT, (index) => `const c${index} = c${index + 1};`)} const c${COUNT} = 1;`],
    [
      'calls',
      `${wrapBody('f0();')} ${repeat(COUNT / 2, (index) => `fn f${index}() { f${index + 1}(); }`)} fn f${COUNT / 2}() { workgroupBarrier(); }`,
    ],
    [
      'overrides',
      `override o0 = 1u; ${repeat(COUNT / 4, (index) => `override o${index + 1} = o${index};`)} @compute @workgroup_size(o${COUNT / 4}) fn main() {}`,
    ],
  ])('a long chain of %s does not overflow the stack', (_, source) => {
    expect(() => readWgsl(source)).not.toThrow();
  });
});
