// Types of 8, 16 and 64 bits, an array of buffers and a buffer reference.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
struct Block { float16_t scale; int8_t weights[16]; };
layout(binding = 0) readonly buffer Blocks { Block blocks[]; } sources[2];
layout(buffer_reference) writeonly buffer Results { float16_t values[]; };
layout(push_constant) uniform Parameters { uint64_t address; uint sourceIndex; };

void main() {
  uint index = gl_GlobalInvocationID.x;
  uint16_t weightIndex = uint16_t(index) % uint16_t(16);
  float16_t weight = float16_t(sources[sourceIndex].blocks[index / 16u].weights[weightIndex]);
  Results(address).values[index] = weight * sources[sourceIndex].blocks[index / 16u].scale;
}
