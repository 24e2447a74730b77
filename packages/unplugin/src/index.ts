/**
 * Checks and optimises the WGSL files that a Vite, Rollup, webpack or esbuild project imports.
 * @module @fenceline/unplugin
 */
import { readFileSync } from 'node:fs';
import {
  createUnplugin,
  type FilterPattern,
  type UnpluginContextMeta,
  type UnpluginInstance,
  type UnpluginOptions,
} from 'unplugin';
import { type BuildMessage, processShader, type ShaderOptions } from './process-shader.ts';

export type { ShaderOptions } from './process-shader.ts';

/** The options of the plugin. */
export interface PluginOptions extends ShaderOptions {
  /** The imports to load. The default is each `.wgsl` file, with or without `?raw`. */
  readonly include?: FilterPattern;
  /** The imports to leave to other plugins. */
  readonly exclude?: FilterPattern;
}

/** Vite and Rollup stop at the first error, so one message holds all. They also print `frame` themselves. */
function mergeMessages(messages: readonly BuildMessage[], showsFrames: boolean): BuildMessage {
  const texts = messages.map(({ message, frame }, index) =>
    frame && (index > 0 || !showsFrames) ? `${message}\n${frame}` : message,
  );
  return { ...messages[0]!, message: texts.join('\n\n') };
}

function createPlugin(options: PluginOptions | undefined = {}, { framework }: UnpluginContextMeta): UnpluginOptions {
  const showsFrames = ['vite', 'rollup', 'rolldown'].includes(framework);
  const failedPaths = new Set<string>();
  return {
    name: 'fenceline',
    // Vite's own loader would otherwise take `?raw`.
    enforce: 'pre',
    load: {
      filter: { id: { include: options.include ?? /^[^\0?]*\.wgsl(\?raw)?$/i, exclude: options.exclude } },
      handler(id) {
        const path = id.replace(/\?[^/]*$/, '');
        this.addWatchFile(path);
        const { code, errors, warnings } = processShader(new TextDecoder().decode(readFileSync(path)), path, options);
        for (const warning of warnings) this.warn(mergeMessages([warning], showsFrames));
        if (errors.length > 0) {
          failedPaths.add(path);
          this.error(mergeMessages(errors, showsFrames));
        }
        return { code: `export default ${JSON.stringify(code)};\n`, map: { mappings: '' } };
      },
    },
    vite: {
      // Vite sends no update for a module that has never loaded, so its overlay would stay after the fix.
      handleHotUpdate({
        file,
        server,
      }: {
        file: string;
        server: { ws: { send(payload: { type: 'full-reload' }): void } };
      }) {
        if (failedPaths.delete(file)) server.ws.send({ type: 'full-reload' });
      },
    },
  };
}

/** Creates the plugin for a bundler: `fenceline.vite()`, `.rollup()`, `.webpack()` or `.esbuild()`. */
export const fenceline: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin(createPlugin);
