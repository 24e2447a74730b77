import type { ComputePipelineDescriptor, ShaderModuleDescriptor } from './api.ts';
import type { Interceptor } from './interceptor.ts';
import { Kernel } from './kernel.ts';

const MAX_NAME_LENGTH = 60;

/** Tracks the shader modules and the compute pipelines of a device. */
export class PipelineTracker {
  /** Whether some module may write a storage buffer from a render pass. */
  hasFragmentStores = false;
  private readonly modules = new WeakMap<object, ShaderModuleDescriptor>();
  private readonly kernelsByPipeline = new WeakMap<object, Kernel>();
  private readonly kernelsByKey = new Map<string, Kernel>();

  /** @param transformCode Returns the text that the device compiles. Checks see the original. */
  constructor(device: object, interceptor: Interceptor, transformCode?: (code: string) => string) {
    interceptor.replaceMethod(device, 'createShaderModule', (callOriginal, descriptor: ShaderModuleDescriptor) => {
      let actual = descriptor;
      // The other members are inherited, because those of `descriptor` may be accessors of a class.
      if (transformCode)
        interceptor.runGuarded(
          () => (actual = Object.create(descriptor, { code: { value: transformCode(descriptor.code) } })),
        );
      const module = callOriginal(actual) as object;
      const { code, label } = descriptor;
      this.modules.set(module, { code, label });
      this.hasFragmentStores ||= /\bfragment\b/.test(code) && /\bread_write\b/.test(code);
      return module;
    });
    for (const name of ['createComputePipeline', 'createComputePipelineAsync']) {
      interceptor.observeResults(device, name, (result: object, descriptor: ComputePipelineDescriptor) => {
        const kernel = this.findOrCreateKernel(descriptor);
        const addPipeline = (pipeline: object): unknown => kernel && this.kernelsByPipeline.set(pipeline, kernel);
        // The application handles a rejection through its own reference to the promise.
        if (name.endsWith('Async')) (result as Promise<object>).then(addPipeline, () => undefined);
        else addPipeline(result);
      });
    }
  }

  /** Returns `undefined` if the module of `pipeline` predates the wrapper. */
  getKernel(pipeline: object): Kernel | undefined {
    return this.kernelsByPipeline.get(pipeline);
  }

  private findOrCreateKernel({
    label,
    compute: { module, entryPoint, constants },
  }: ComputePipelineDescriptor): Kernel | undefined {
    const descriptor = this.modules.get(module);
    if (!descriptor) return undefined;
    const overrides = { ...constants };
    const key = JSON.stringify([entryPoint, overrides]) + descriptor.code;
    if (!this.kernelsByKey.has(key)) {
      // The name becomes a file name, so it keeps only characters that are safe in one.
      const stem = (descriptor.label || label || 'kernel').replace(/[^\p{L}\p{N}_]+/gu, '_').slice(0, MAX_NAME_LENGTH);
      this.kernelsByKey.set(
        key,
        new Kernel(`${stem}-${this.kernelsByKey.size + 1}`, descriptor.code, entryPoint, overrides),
      );
    }
    return this.kernelsByKey.get(key);
  }
}
