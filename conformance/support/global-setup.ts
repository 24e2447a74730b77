import { installDependencies } from './install.ts';
import { getToolEnvironment, REPOSITORY_ROOT } from './paths.ts';
import { runProgram } from './process.ts';

/** Jest's global setup. The tests inherit the environment, so they find glslang on `PATH` and select lavapipe. */
export default function setUpConformanceTests(): void {
  installDependencies();
  // `CLI_PATH` then runs the current source.
  runProgram(process.execPath, ['packages/cli/scripts/bundle.js'], { cwd: REPOSITORY_ROOT });
  Object.assign(process.env, getToolEnvironment());
}
