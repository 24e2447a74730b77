// A fragment shader with a sampled image, a derivative and a discard.
#version 450
layout(location = 0) in vec2 coordinates;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedo;

void main() {
  vec4 texel = texture(albedo, coordinates);
  float edgeWidth = fwidth(texel.a);
  if (texel.a < 0.5 - edgeWidth) discard;
  color = vec4(pow(texel.rgb, vec3(2.2)), texel.a);
}
