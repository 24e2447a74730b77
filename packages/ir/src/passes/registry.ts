import type { Analysis } from '../analyses/analysis.ts';
import { BUILT_IN_ANALYSES } from '../analyses/analysis-cache.ts';
import { InputError } from '../errors.ts';
import { type IntrinsicDefinition, LEGACY_BARRIERS } from '../memory/intrinsics.ts';
import type { Backend, Target } from './backend.ts';
import { type AnyPass, API_VERSION } from './pass.ts';
import type { Pipeline, PipelineStep } from './pipeline.ts';
import type { Plugin } from './plugin.ts';

const NAME_PATTERN = /^[A-Za-z][\w./-]*$/;

function checkApiVersion(kind: string, { name, apiVersion }: Plugin | AnyPass): void {
  if (typeof name !== 'string') throw new InputError(`a ${kind} must be an object with a name and an apiVersion`);
  if (apiVersion === API_VERSION) return;
  const advice =
    apiVersion > API_VERSION ? 'upgrade Fenceline' : `set apiVersion: ${API_VERSION} once it follows that API`;
  throw new InputError(
    `${kind} ${name} has apiVersion ${apiVersion}, and this release implements ${API_VERSION}: ${advice}`,
  );
}

/** Checks the shape of a pass, which may come from untyped code. */
export function checkPass(pass: AnyPass): void {
  checkApiVersion('pass', pass);
  if (typeof pass.run !== 'function') throw new InputError(`pass ${pass.name} needs a function run(context)`);
}

function addUnique<Item extends { name: string }>(items: Map<string, Item>, item: Item, kind: string): void {
  if (!NAME_PATTERN.test(item.name) || item.name === 'repeat') {
    throw new InputError(`"${item.name}" is not a valid ${kind} name: use letters, digits and hyphens`);
  }
  const existing = items.get(item.name);
  if (existing && existing !== item)
    throw new InputError(`the ${kind} name "${item.name}" is already registered: rename one of the two`);
  items.set(item.name, item);
}

/** What one pass manager knows by name. */
export class Registry {
  /** Passes and pipelines, which share one namespace. */
  readonly steps = new Map<string, AnyPass | Pipeline>();
  /** The analyses. */
  readonly analyses = new Map<string, Analysis>(BUILT_IN_ANALYSES);
  /** The intrinsics. */
  readonly intrinsics = new Map<string, IntrinsicDefinition>(Object.entries(LEGACY_BARRIERS));
  /** The targets of the backends. */
  readonly targets = new Map<string, { name: string; backend: Backend; target: Target }>();
  /** The steps to insert, by the name of the point. */
  readonly insertions = new Map<string, PipelineStep[]>();
  /** The plugins in the order of registration. */
  readonly plugins = new Set<Plugin>();

  /** Registers all that `plugin` holds. Registering the same object again has no effect. */
  addPlugin(plugin: Plugin | AnyPass): void {
    if (typeof plugin !== 'object' || plugin === null)
      throw new InputError('a plugin must be an object with a name and an apiVersion');
    if ('run' in plugin) return this.addPass(plugin);
    if (this.plugins.has(plugin)) return;
    checkApiVersion('plugin', plugin);
    this.plugins.add(plugin);
    for (const pass of plugin.passes ?? []) this.addPass(pass);
    for (const analysis of plugin.analyses ?? []) addUnique(this.analyses, analysis, 'analysis');
    for (const intrinsic of plugin.intrinsics ?? []) addUnique(this.intrinsics, intrinsic, 'intrinsic');
    for (const pipeline of plugin.pipelines ?? []) {
      addUnique(this.steps, pipeline, 'pass or pipeline');
      this.addNestedPasses(pipeline);
    }
    for (const backend of plugin.backends ?? []) this.addBackend(backend);
    for (const [point, step] of Object.entries(plugin.insertions ?? {})) {
      this.insertions.set(point, [...(this.insertions.get(point) ?? []), step]);
      this.addNestedPasses(step);
    }
  }

  /** Registers what `pass` brings along. Two passes may bring separate copies of one analysis or intrinsic. */
  addDependencies(pass: AnyPass): void {
    for (const analysis of pass.analyses ?? [])
      if (!this.analyses.has(analysis.name)) this.analyses.set(analysis.name, analysis);
    for (const intrinsic of pass.intrinsics ?? []) {
      if (!this.intrinsics.has(intrinsic.name)) this.intrinsics.set(intrinsic.name, intrinsic);
    }
  }

  private addPass(pass: AnyPass): void {
    checkPass(pass);
    addUnique(this.steps, pass, 'pass or pipeline');
    this.addDependencies(pass);
  }

  private addBackend(backend: Backend): void {
    const { name, targets } = backend;
    const hasFunctions = typeof backend.getPipeline === 'function' && typeof backend.selectInstructions === 'function';
    if (!Array.isArray(targets) || !hasFunctions || targets.some((target) => typeof target?.name !== 'string')) {
      throw new InputError(
        `backend ${name} needs an array of named targets and the functions getPipeline(options) and selectInstructions(context)`,
      );
    }
    for (const target of targets) {
      if (this.targets.get(target.name)?.backend === backend) continue;
      addUnique(this.targets, { name: target.name, backend, target }, 'target');
    }
  }

  /** A printed pipeline names these passes, so they must be registered for it to parse back. */
  private addNestedPasses(step: PipelineStep): void {
    if (typeof step !== 'object' || step === null) return;
    if (Array.isArray(step)) step.forEach((nested: PipelineStep) => this.addNestedPasses(nested));
    else if ('steps' in step) this.addNestedPasses(step.steps);
    else if ('repeat' in step) this.addNestedPasses(step.repeat);
    else if ('pass' in step) this.addNestedPasses(step.pass);
    else if ('run' in step && !this.steps.has(step.name)) this.addPass(step);
  }
}
