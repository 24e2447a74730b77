import { readFileSync } from 'node:fs';
import type { CheckOptions } from '@fenceline/check';
import type { Scalar, ShaderModule } from '@fenceline/ir';
import type { BufferInput } from '@fenceline/sim';
import { readSpirv } from '@fenceline/spirv';
import { getPublicSetPath } from './inputs.ts';

/** One of Dartagnan's race tests, as a module with the options that its annotations give. */
export interface DartagnanTest {
  /** The path in the set, followed by ` (filtered)` if the verdict covers only some executions. */
  name: string;
  hasRace: boolean;
  module: ShaderModule;
  options: CheckOptions;
}

interface Entry {
  file: string;
  checkedUpstream: boolean;
  verdict: string;
  applyFilter?: boolean;
  subgroupSize: number;
  workgroupSize: number;
  workgroups: number;
  inputs: string[];
}

function createTest(entry: Entry): DartagnanTest {
  const module = readSpirv(readFileSync(getPublicSetPath('dat3m', entry.file.replace(/asm$/, ''))));
  const globals = module.sections.globals.toArray();
  const buffers: BufferInput[] = [];
  const specialization: Record<string, Scalar> = {};

  for (const input of entry.inputs) {
    const [name, text] = input.split('=') as [string, string];
    const target = globals.find(({ id }) => `%${id}` === name.trim());
    const data = text.match(/-?\d+/g)!.map(Number);
    const [binding] = (target?.getDecoration('Binding') ?? []) as number[];
    if (binding !== undefined) buffers.push({ bindings: [{ binding }], data, size: 1 << 16 });
    else if (target?.hasDecoration('SpecId')) specialization[String(target.getDecoration('SpecId')![0])] = data[0]!;
  }
  return {
    name: entry.file.replace(/\.spvasm$/, entry.applyFilter ? ' (filtered)' : ''),
    hasRace: entry.verdict === 'race',
    module,
    options: {
      buffers,
      specialization,
      workgroupSize: [entry.workgroupSize, 1, 1],
      workgroupCount: [entry.workgroups, 1, 1],
      subgroupSizes: [entry.subgroupSize],
      timeout: 2000,
    },
  };
}

/** Lists the tests whose verdicts Dartagnan's authors have checked. Throws without `FENCELINE_PUBLIC_SETS`. */
export function listDartagnanTests(): DartagnanTest[] {
  const { tests } = JSON.parse(readFileSync(getPublicSetPath('dat3m', 'expected.json'), 'utf8')) as { tests: Entry[] };
  return tests.filter(({ checkedUpstream }) => checkedUpstream).map(createTest);
}
