import { dirname } from 'node:path';
import { intelPlugin } from '@fenceline/backend-intel';
import { type AnyPass, InputError, isInputError, PassManager, type Plugin } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import type { LoadedConfig } from './config-file.ts';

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

/** Returns a manager with the standard passes and backends, the plugins of `config` and the modules `specifiers`. */
export async function createPassManager(config: LoadedConfig, specifiers: readonly string[]): Promise<PassManager> {
  const manager = new PassManager([standardPlugin, intelPlugin]);
  for (const plugin of config.plugins ?? []) {
    if (typeof plugin === 'string') await usePluginModule(manager, plugin, dirname(config.path!));
    else manager.use(plugin);
  }
  for (const specifier of specifiers) await usePluginModule(manager, specifier, '.');
  return manager;
}
