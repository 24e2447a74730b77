// A transposition through a two-dimensional tile, with push constants.
#version 450
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Destination { float destination[]; };
layout(push_constant) uniform Parameters { uint width; uint height; };
shared float tile[32][32];

void main() {
  uvec2 origin = gl_WorkGroupID.xy * 32u;
  uint column = gl_LocalInvocationID.x;
  for (uint row = gl_LocalInvocationID.y; row < 32u; row += 4u) {
    tile[row][column] = source[(origin.y + row) * width + origin.x + column];
  }
  barrier();
  for (uint row = gl_LocalInvocationID.y; row < 32u; row += 4u) {
    destination[(origin.x + row) * height + origin.y + column] = tile[column][row];
  }
}
