// Shows each package's README on its API page, names each guide after its first heading, and links the playground.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Converter, JSX, MinimalSourceFile, normalizePath, ReflectionKind } from 'typedoc';

const TITLE_PATTERN = /^# (.+)\n/;

function attachReadme(converter, project, module) {
  const path = normalizePath(resolve(module.name.replace('@fenceline', 'packages'), 'README.md'));
  if (!existsSync(path)) return converter.application.logger.warn(`${module.name} has no README at ${path}`);
  module.readme = converter.parseRawComment(
    new MinimalSourceFile(readFileSync(path, 'utf8'), path),
    project.files,
  ).content;
  // The theme prints the title of a module itself.
  module.readme[0].text = module.readme[0].text.replace(TITLE_PATTERN, '');
  project.files.registerReflectionPath(path, module);
  project.files.registerReflectionPath(dirname(path), module);
}

/** The option `navigationLinks` takes only absolute URLs, and the site may be served from any path. */
function renderPlaygroundLink(context) {
  const link = JSX.createElement('a', { href: context.relativeURL('playground/') }, 'Open the playground');
  return JSX.createElement('nav', { class: 'tsd-navigation' }, link);
}

/** The entry point that typedoc calls. */
export function load({ converter, renderer }) {
  renderer.hooks.on('sidebar.begin', renderPlaygroundLink);
  converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const module of project.getChildrenByKind(ReflectionKind.Module)) attachReadme(converter, project, module);
    for (const document of project.documents ?? []) {
      document.name = TITLE_PATTERN.exec(document.content[0]?.text)?.[1] ?? document.name;
    }
  });
}
