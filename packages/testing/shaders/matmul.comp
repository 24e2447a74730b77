// A tiled matrix product whose workgroup size and array lengths are specialisation constants.
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TILE_LENGTH = 16u;
layout(binding = 0) readonly buffer Left { vec4 left[]; };
layout(binding = 1) readonly buffer Right { vec4 right[]; };
layout(binding = 2) writeonly buffer Product { float product[]; };
layout(binding = 3) uniform Shape { uint tileCount; uint columnCount; };
shared vec4 tile[TILE_LENGTH];

void main() {
  uint row = gl_WorkGroupID.y, column = gl_GlobalInvocationID.x;
  uint rowLength = tileCount * TILE_LENGTH;
  float sum = 0.0;
  for (uint start = 0u; start < rowLength; start += TILE_LENGTH) {
    for (uint index = gl_LocalInvocationID.x; index < TILE_LENGTH; index += gl_WorkGroupSize.x) {
      tile[index] = left[row * rowLength + start + index];
    }
    barrier();
    for (uint index = 0u; index < TILE_LENGTH; index++) {
      sum += dot(tile[index], right[column * rowLength + start + index]);
    }
    barrier();
  }
  product[row * columnCount + column] = sum;
}
