// Workgroup memory that is read by a cooperative-matrix load, and by no ordinary load.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#pragma use_vulkan_memory_model
layout(local_size_x = 32) in;
layout(binding = 0) buffer Values { float16_t values[]; };
shared float16_t tile[256];

void main() {
  for (uint index = gl_LocalInvocationIndex; index < 256u; index += 32u) {
    tile[index] = values[gl_WorkGroupID.x * 512u + index];
  }
  barrier();
  coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> matrix;
  coopMatLoad(matrix, tile, 0u, 16u, gl_CooperativeMatrixLayoutColumnMajor);
  coopMatStore(matrix + matrix, values, gl_WorkGroupID.x * 512u + 256u, 16u, gl_CooperativeMatrixLayoutRowMajor);
}
