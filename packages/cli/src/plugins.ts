import { dirname } from 'node:path';
import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { type AnyPass, InputError, isInputError, PassManager, type Plugin } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import type { LoadedConfig } from './config-file.ts';
import { formatDiagnostic } from './terminal/diagnostic-text.ts';
import type { Terminal } from './terminal/terminal.ts';

const BUILT_IN_PLUGINS = [standardPlugin, intelPlugin, nakPlugin];

async function usePluginModule(manager: PassManager, specifier: string, directory: string): Promise<void> {
  const { importDefault } = await import('./user-modules.ts');
  const plugin = (await importDefault(specifier, directory, 'plugin')) as Plugin | AnyPass;
  if (typeof plugin !== 'object' || typeof plugin?.name !== 'string') {
    throw new InputError(`${specifier}: the default export must be a pass or a plugin, with a name and an apiVersion`);
  }
  try {
    manager.use(plugin);
  } catch (error) {
    throw isInputError(error) ? new InputError(`${specifier}: ${error.message}`) : error;
  }
}

/**
 * Returns a manager with the standard passes and backends, the plugins of `config` and the modules `specifiers`.
 * `passes`, the value of `--passes`, may have insertion points of its own.
 */
export async function createPassManager(
  config: LoadedConfig,
  specifiers: readonly string[],
  passes: string | undefined,
): Promise<PassManager> {
  const manager = new PassManager(BUILT_IN_PLUGINS);
  for (const plugin of config.plugins ?? []) {
    if (typeof plugin === 'string') await usePluginModule(manager, plugin, dirname(config.path!));
    else manager.use(plugin);
  }
  for (const specifier of specifiers) await usePluginModule(manager, specifier, '.');
  manager.checkInsertions(passes ?? config.passes);
  return manager;
}

/** Lists the passes of `manager` that the user's plugins have added. */
export function listPluginPasses(manager: PassManager): AnyPass[] {
  const standardPasses = new PassManager(BUILT_IN_PLUGINS).passes;
  return manager.passes.filter((pass) => !standardPasses.includes(pass));
}

/** Warns if `manager` has passes besides the standard ones, and `scheduledNames` includes none of them. */
export async function warnAboutUnusedPlugins(
  manager: PassManager,
  scheduledNames: readonly string[],
  terminal: Terminal,
): Promise<void> {
  const names = listPluginPasses(manager).map(({ name }) => name);
  if (names.length === 0 || names.some((name) => scheduledNames.includes(name))) return;
  const message = `the default pipeline runs no pass of the plugins: name one, as in --passes barriers,${names[0]}`;
  terminal.writeError(await formatDiagnostic({ severity: 'warning', message }, terminal));
}
