import { installDependencies } from './install.ts';
import { getToolEnvironment } from './paths.ts';

/** Jest's global setup. The tests inherit the environment, so they find glslang on `PATH` and select lavapipe. */
export default function setUpConformanceTests(): void {
  installDependencies();
  Object.assign(process.env, getToolEnvironment());
}
