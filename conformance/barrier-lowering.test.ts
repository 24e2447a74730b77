import { runPasses, withOptions } from '@fenceline/ir';
import { combineBarriers, intelPolicy } from '@fenceline/pass-combine-barriers';
import { lowerAtomicSemantics } from '@fenceline/pass-lower-atomic-semantics';
import { lowerLegacyBarriers } from '@fenceline/pass-lower-legacy-barriers';
import { lowerScopedBarriers } from '@fenceline/pass-lower-scoped-barriers';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import {
  assembleSpirv,
  compileGlsl,
  compileGlslFile,
  getFixturePath,
  hasPublicSets,
  listCorpus,
  listFiles,
  listGlslCases,
  listPublicModules,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const PIPELINES = Object.entries({
  combineBarriers,
  lowerAtomicSemantics,
  lowerScopedBarriers,
  lowerLegacyBarriers,
  splitAndCombine: [
    withOptions(lowerScopedBarriers, { dropSubgroupBarriers: true }),
    withOptions(combineBarriers, { policy: intelPolicy }),
  ],
});

const EXTENSIONS =
  '#extension GL_KHR_shader_subgroup_basic : enable\n#extension GL_KHR_memory_scope_semantics : enable';
const MESH_EXTENSION = '#extension GL_EXT_mesh_shader : require';
const FENCES =
  'memoryBarrier(); memoryBarrierBuffer(); memoryBarrierImage(); subgroupMemoryBarrier(); subgroupBarrier();';
const WORKGROUP_BARRIERS = 'memoryBarrierShared(); barrier(); groupMemoryBarrier(); barrier(); barrier();';
const STAGE_SOURCES = Object.entries({
  tesc: `layout(vertices = 4) out; layout(location = 0) out float value[];
    void main() { value[gl_InvocationID] = 1.0; barrier(); barrier(); ${FENCES} barrier(); }`,
  mesh: `${MESH_EXTENSION}
    layout(local_size_x = 32) in; layout(points, max_vertices = 1, max_primitives = 1) out;
    void main() { SetMeshOutputsEXT(1, 1); ${WORKGROUP_BARRIERS} ${FENCES} }`,
  task: `${MESH_EXTENSION}
    layout(local_size_x = 32) in; taskPayloadSharedEXT uint payload;
    void main() { payload = 1u; ${WORKGROUP_BARRIERS} ${FENCES} EmitMeshTasksEXT(1, 1, 1); }`,
  frag: `void main() { ${FENCES} }`,
  vert: `void main() { ${FENCES} }`,
});

const applyMemoryModel = (source, memoryModel) =>
  memoryModel === 'Vulkan' ? source.replace(/^#version.*$/m, '$&\n#pragma use_vulkan_memory_model') : source;

/** Returns each rejection of a valid input's output. At least one valid input must change. */
function findRejections(inputs) {
  const rejections = [];
  let changedCount = 0;
  for (const { name, readBytes } of inputs) {
    const bytes = readBytes();
    let isValid;
    for (const [pipelineName, pipeline] of PIPELINES) {
      const module = readSpirv(bytes);
      if (!runPasses(module, pipeline).madeProgress) continue;
      isValid ??= validateSpirv(bytes) === undefined;
      if (!isValid) break;
      changedCount++;
      const error = validateSpirv(writeSpirv(module));
      if (error) rejections.push(`${name} after ${pipelineName}: ${error}`);
    }
  }
  expect(changedCount).toBeGreaterThan(0);
  return rejections;
}

describe('spirv-val accepts what it accepted before barriers were combined or lowered', () => {
  test('the corpus', () => expect(findRejections(sampleSweep(listCorpus(), 40))).toEqual([]));

  test('the shaders measured on Mesa', () => {
    const files = ['.comp', '.tesc'].flatMap((extension) =>
      listFiles(getFixturePath('mesa-output', 'intel'), extension),
    );
    expect(findRejections(files.map(({ name, path }) => ({ name, readBytes: () => compileGlslFile(path) })))).toEqual(
      [],
    );
  });

  (hasPublicSets() ? test : test.skip)('the public sets', () => {
    expect(findRejections(['spirv-cross', 'tint-spv-cfg', 'dat3m'].flatMap(listPublicModules))).toEqual([]);
  });

  test('a device fence on workgroup memory in a stage without workgroups', () => {
    const text = `OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint Vertex %main "main"
      %void = OpTypeVoid
      %type = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %device = OpConstant %uint 1
      %semantics = OpConstant %uint 0x108
      %main = OpFunction %void None %type
      %entry = OpLabel
      OpMemoryBarrier %device %semantics
      OpMemoryBarrier %device %semantics
      OpReturn
      OpFunctionEnd`;
    expect(findRejections([{ name: 'vertex', readBytes: () => assembleSpirv(text) }])).toEqual([]);
  });

  describe.each(['GLSL450', 'Vulkan'])('under the %s memory model', (memoryModel) => {
    test('the cases', () => {
      const inputs = listGlslCases().map(({ name, source }) => ({
        name,
        readBytes: () => compileGlsl(applyMemoryModel(source, memoryModel)),
      }));
      expect(findRejections(inputs)).toEqual([]);
    });

    test.each(STAGE_SOURCES)('a %s shader', (stage, body) => {
      const source = applyMemoryModel(`#version 460\n${EXTENSIONS}\n${body}`, memoryModel);
      const readBytes = () => compileGlsl(source, { stage, targetEnv: 'vulkan1.2' });
      expect(findRejections([{ name: stage, readBytes }])).toEqual([]);
    });
  });
});

// Mesa kept the invocation memory scope that glslang gives this barrier, and some of its passes ignored the fence.
test('a tessellation-control barrier is lowered with a workgroup fence on the outputs', () => {
  const module = readSpirv(compileGlslFile(getFixturePath('mesa-output', 'intel', 'tess-control-4.tesc')));
  runPasses(module, lowerScopedBarriers);
  const fences = [];
  module.forEachBarrier(({ memoryScope, modes }) => fences.push(`${memoryScope} ${modes}`));
  expect(fences).toEqual(['workgroup output']);
});
