struct Vertex { @builtin(position) p: vec4f, @location(0) @interpolate(flat) layer: u32 }
struct Material { @align(16) @size(32) tint: vec4f, m: mat2x2f }
@group(0) @binding(0) var t: texture_2d_array<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<uniform> material: Material;
@fragment fn main(v: Vertex) -> @location(0) vec4f {
  if frexp(v.p.x).exp < 0 { discard; }
  return textureSample(t, s, v.p.xy, v.layer) * bitcast<vec4f>(material.tint);
}
