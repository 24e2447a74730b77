// 16-bit values that are only stored and converted: the module lacks the capability Float16.
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float16_t values[]; };

void main() {
  uint index = gl_GlobalInvocationID.x;
  values[index] = float16_t(sqrt(float(values[index])));
}
