// The Vulkan memory model: the last workgroup to arrive reads what the others released.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 1) in;
layout(binding = 0) devicecoherent buffer Messages { uint arrivalCount; uint total; uint messages[]; };

void main() {
  messages[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1u;
  uint rank = atomicAdd(arrivalCount, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  if (rank + 1u < gl_NumWorkGroups.x) return;
  uint sum = 0u;
  for (uint index = 0u; index < gl_NumWorkGroups.x; index++) sum += messages[index];
  total = sum;
}
