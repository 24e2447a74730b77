// Subgroup operations, with one value for each subgroup in workgroup memory.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint subgroupSums[128];

void main() {
  uint sum = subgroupAdd(values[gl_GlobalInvocationID.x]);
  if (subgroupElect()) subgroupSums[gl_SubgroupID] = sum;
  barrier();
  if (gl_LocalInvocationIndex != 0u) return;
  sum = 0u;
  for (uint index = 0u; index < gl_NumSubgroups; index++) sum += subgroupSums[index];
  sums[gl_WorkGroupID.x] = sum;
}
