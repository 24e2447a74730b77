// Multiplies two 16 x 16 matrices, one 8 x 8 tile at a time.
// A fast invocation loads the next tile while a slow one still
// reads this one.
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

var<workgroup> tileA: array<f32, 64>;
var<workgroup> tileB: array<f32, 64>;

@compute @workgroup_size(8, 8)
fn main(@builtin(local_invocation_id) local: vec3u,
        @builtin(global_invocation_id) id: vec3u) {
  let index = local.y * 8 + local.x;
  var sum = 0.0;
  for (var start = 0u; start < 16; start += 8) {
    tileA[index] = a[id.y * 16 + start + local.x];
    tileB[index] = b[(start + local.y) * 16 + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 8; k++) {
      sum += tileA[local.y * 8 + k] * tileB[k * 8 + local.x];
    }
  }
  c[id.y * 16 + id.x] = sum;
}
