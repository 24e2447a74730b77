import { readdirSync } from 'node:fs';

/** The guides in reading order. Any other page in `docs/` follows them. */
const GUIDE_ORDER = [
  'getting-started',
  'command-line',
  'optimizing',
  'checking',
  'writing-a-pass',
  'writing-a-backend',
  'ir',
  'barrier-model',
  'architecture',
].map((name) => `${name}.md`);

const listDirectory = (name) => readdirSync(new URL(name, import.meta.url));
const pages = listDirectory('docs').filter((name) => name.endsWith('.md'));
const guides = new Set([...GUIDE_ORDER.filter((name) => pages.includes(name)), ...pages]);

/** @type {Partial<import('typedoc').TypeDocOptions>} */
export default {
  name: 'Fenceline',
  out: 'site',
  entryPoints: ['packages/*/src/index.ts'],
  projectDocuments: [...[...guides].map((name) => `docs/${name}`), 'examples/README.md', 'CONTRIBUTING.md'],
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
  validation: { notDocumented: true, invalidLink: true, invalidPath: true, rewrittenLink: true },
  // By default typedoc checks only the root package, which has no source.
  packagesRequiringDocumentation: listDirectory('packages').map((name) => `@fenceline/${name}`),
  treatWarningsAsErrors: true,
};
