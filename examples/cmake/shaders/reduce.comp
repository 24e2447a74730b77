#version 450
layout(local_size_x = TILE_SIZE) in;
layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

#include "sum.glsl"

void main() {
  uint sum = sumWorkgroup(terms[gl_GlobalInvocationID.x]);
  if (gl_LocalInvocationIndex == 0) sums[gl_WorkGroupID.x] = sum;
}
