// Reads and writes of storage images.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba8) writeonly uniform image2D destination;

void main() {
  ivec2 position = ivec2(gl_GlobalInvocationID.xy);
  vec4 sum = vec4(0.0);
  for (int offset = -1; offset <= 1; offset++) {
    sum += imageLoad(source, clamp(position + ivec2(offset, 0), ivec2(0), imageSize(source) - 1));
  }
  imageStore(destination, position, sum / 3.0);
}
