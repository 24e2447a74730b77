import { HighlightStyle, StreamLanguage, type StringStream } from '@codemirror/language';
import { tags } from '@lezer/highlight';

/** Patterns with the name of their highlighting tag. The first that matches wins. */
type TokenRules = readonly (readonly [RegExp, string | null])[];

const NUMBER = /^(0x[\da-f.]+(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[iufh]?/i;

const WGSL_RULES: TokenRules = [
  [/^\/\/.*/, 'comment'],
  [/^@\s*\w+/, 'meta'],
  [/^((workgroup|storage|texture)Barrier|workgroupUniformLoad)\b/, 'controlKeyword'],
  [/^(alias|break|case|const|const_assert|continue|continuing|default|diagnostic|discard|else|enable)\b/, 'keyword'],
  [/^(fn|for|if|let|loop|override|requires|return|struct|switch|var|while)\b/, 'keyword'],
  [/^(array|atomic|bool|[fiu]32|f16|(vec[234]|mat[234]x[234])[fhiu]?|ptr|sampler\w*|texture_\w+)\b/, 'typeName'],
  [/^(true|false)\b/, 'number'],
  [NUMBER, 'number'],
  [/^[\p{XID_Start}_]\p{XID_Continue}*(?=\()/u, 'variableName.function'],
  [/^[\p{XID_Start}_]\p{XID_Continue}*/u, null],
];

const LISTING_RULES: TokenRules = [
  [/^;.*/, 'comment'],
  [/^"([^"\\]|\\.)*"/, 'meta'],
  [/^%[\w.]+/, null],
  [/^barrier\b/, 'controlKeyword'],
  [/^function\b/, 'keyword'],
  [/^(void|bool|[fiu]\d+|vec\d+|mat\w+|array|ptr)\b/, 'typeName'],
  [NUMBER, 'number'],
  [/^[A-Z]\w*/, 'variableName.function'],
  [/^\w+/, null],
];

function readToken(stream: StringStream, rules: TokenRules): string | null {
  const rule = rules.find(([pattern]) => stream.match(pattern));
  if (!rule) stream.next();
  return rule?.[1] ?? null;
}

/** Highlights and indents WGSL. */
export const wgslLanguage = StreamLanguage.define({
  name: 'wgsl',
  startState: () => ({ commentDepth: 0, braceDepth: 0 }),
  token(stream, state) {
    if (stream.match('/*')) state.commentDepth++;
    else if (state.commentDepth === 0) {
      if (stream.peek() === '{') state.braceDepth++;
      if (stream.peek() === '}') state.braceDepth = Math.max(0, state.braceDepth - 1);
      return readToken(stream, WGSL_RULES);
    } else if (stream.match('*/')) state.commentDepth--;
    else stream.next();
    return 'comment';
  },
  indent: ({ braceDepth }, textAfter, { unit }) => Math.max(0, braceDepth - Number(textAfter.startsWith('}'))) * unit,
  languageData: { commentTokens: { line: '//' }, indentOnInput: /^\s*\}$/ },
});

/** Highlights the listing of a SPIR-V module. */
export const listingLanguage = StreamLanguage.define({ token: (stream) => readToken(stream, LISTING_RULES) });

/** The style sheet has the colours, for both colour schemes. */
export const highlightStyle = HighlightStyle.define([
  { tag: tags.comment, class: 'token-comment' },
  { tag: tags.meta, class: 'token-attribute' },
  { tag: tags.keyword, class: 'token-keyword' },
  { tag: tags.controlKeyword, class: 'token-barrier' },
  { tag: tags.typeName, class: 'token-type' },
  { tag: tags.number, class: 'token-number' },
  { tag: tags.function(tags.variableName), class: 'token-function' },
]);
