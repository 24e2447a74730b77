// A tree reduction in workgroup memory, with a barrier in a loop.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint partialSums[64];

void main() {
  uint index = gl_LocalInvocationIndex;
  partialSums[index] = values[gl_GlobalInvocationID.x];
  barrier();
  for (uint stride = 32u; stride > 0u; stride /= 2u) {
    if (index < stride) partialSums[index] += partialSums[index + stride];
    barrier();
  }
  if (index == 0u) sums[gl_WorkGroupID.x] = partialSums[0];
}
