import { GlslText } from '../src/formats/glsl/source-text.ts';

test.each([
  ['a();\r\n  b();', 'a();\r\n  barrier();\r\n  b();'],
  ['case 1:\nb(); // é', 'case 1:\nbarrier();\nb(); // é'],
  ['a(); /*\n*/ b();', 'a(); /*\n*/ barrier(); b();'],
  ['a(); /*\nb(); */\nc();', undefined],
  ['if (c) // ;\n  b();', undefined],
  ['for (;\n  c;) {}', undefined],
  ['if (c) {}\nelse {}', undefined],
  ['x = c ? a :\n  b;', undefined],
  ['#define A a(); \\\n  b();\nc();', undefined],
  ['a();', undefined],
])('inserts on line 2 of %j only between statements', (source, expected) => {
  const text = new GlslText(Buffer.from(source));
  const start = text.findStatementStart(2);
  const edited = start && text.applyEdits([text.insertStatements({ start, end: start }, true, ['barrier();'])]);
  expect(edited?.toString()).toBe(expected);
});
