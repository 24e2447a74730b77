import { ConstantEvaluator } from '@fenceline/analysis';
import { InputError, type ShaderModule } from '@fenceline/ir';
import { liftSpecializedBarriers } from '@fenceline/spirv';

function requireValidWorkgroupSizes(module: ShaderModule): void {
  const constants = new ConstantEvaluator({});
  for (const entryPoint of module.entryPoints) {
    for (const dimension of entryPoint.getWorkgroupSize() ?? []) {
      const sizes = typeof dimension === 'number' ? [dimension] : (constants.getScalars(dimension) ?? []);
      const size = sizes.find((candidate) => Number(candidate) < 1);
      if (size === undefined) continue;
      throw new InputError(
        `--spec gives the entry point "${entryPoint.name}" the workgroup size ${size}: expected at least 1`,
      );
    }
  }
}

/** Checks a module whose constants have just got their values, and lifts the barriers that those decide. */
export function finishSpecialization(module: ShaderModule): void {
  requireValidWorkgroupSizes(module);
  liftSpecializedBarriers(module);
}
