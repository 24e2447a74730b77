// Atomics on workgroup and buffer memory, and fences that do nothing.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Totals { uint totals[64]; };
shared uint bins[64];

void main() {
  uint index = gl_LocalInvocationIndex;
  bins[index] = 0u;
  memoryBarrierShared();
  barrier();
  atomicAdd(bins[values[gl_GlobalInvocationID.x] % 64u], 1u);
  memoryBarrierShared();
  barrier();
  atomicAdd(totals[index], bins[index]);
}
