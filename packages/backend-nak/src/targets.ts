import type { Target } from '@fenceline/ir';
import { FIRST_CONVERGENCE_BARRIER_SM } from '@fenceline/pass-nak-add-barriers';

/** An NVIDIA GPU generation. */
export interface NakTarget extends Target {
  /** The shader model, such as 75. */
  readonly sm: number;
  /** The number of convergence barrier registers. More live barriers spill to general registers. */
  readonly barrierRegisterCount: number;
}

const SHADER_MODELS_BY_ARCHITECTURE = {
  Maxwell: [50, 52, 53],
  Pascal: [60, 61, 62],
  Volta: [70, 72],
  Turing: [75],
  Ampere: [80, 86, 87],
  Ada: [89],
  Hopper: [90],
};

export const NAK_TARGETS: readonly NakTarget[] = Object.entries(SHADER_MODELS_BY_ARCHITECTURE).flatMap(
  ([architecture, shaderModels]) =>
    shaderModels.map((sm) => ({
      name: `nak-sm${sm}`,
      description: `NVIDIA ${architecture}`,
      sm,
      barrierRegisterCount: sm >= FIRST_CONVERGENCE_BARRIER_SM ? 16 : 0,
    })),
);
