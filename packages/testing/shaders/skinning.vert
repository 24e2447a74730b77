// A vertex shader with matrices in a uniform buffer.
#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in uvec2 jointIndices;
layout(location = 2) in float weight;
layout(binding = 0) uniform Scene { mat4 projection; mat4 joints[32]; };

void main() {
  mat4 skin = joints[jointIndices.x] * weight + joints[jointIndices.y] * (1.0 - weight);
  gl_Position = projection * skin * vec4(position, 1.0);
}
