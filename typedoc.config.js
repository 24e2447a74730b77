/** The guides in reading order. Any other page in `docs/` follows them. */
const FIRST_GUIDES = ['getting-started', 'command-line', 'checking', 'writing-a-pass', 'writing-a-backend', 'ir'];

/** @type {Partial<import('typedoc').TypeDocOptions>} */
export default {
  name: 'Fenceline',
  out: 'site',
  entryPoints: ['packages/*/src/index.ts'],
  projectDocuments: [
    ...FIRST_GUIDES.map((name) => `docs/${name}.md`),
    'docs/*.md',
    'examples/README.md',
    'CONTRIBUTING.md',
  ],
  plugin: ['./scripts/typedoc-plugin.js'],
  sort: ['documents-first', 'kind', 'alphabetical-ignoring-documents'],
  sortEntryPoints: true,
  searchInComments: true,
  searchInDocuments: true,
  highlightLanguages: [
    'typescript',
    'javascript',
    'json',
    'jsonc',
    'shellscript',
    'console',
    'diff',
    'glsl',
    'wgsl',
    'yaml',
    'cmake',
    'make',
    'html',
    'c',
  ],
  ignoredHighlightLanguages: ['fir'],
  excludeInternal: true,
  excludeExternals: true,
  disableSources: true,
  // `npm run typecheck` reports type errors.
  skipErrorChecking: true,
  validation: { notDocumented: true, notExported: true, invalidLink: true, invalidPath: true, rewrittenLink: true },
  treatWarningsAsErrors: true,
};
