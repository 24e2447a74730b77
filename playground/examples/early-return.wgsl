// The invocations past the end return early, so the others wait
// at the barrier without them. Guard the accesses instead.
@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
var<workgroup> tile: array<f32, 32>;

const COUNT = 50u;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) index: u32,
        @builtin(global_invocation_id) id: vec3u) {
  if (id.x >= COUNT) {
    return;
  }
  tile[index] = input[id.x];
  workgroupBarrier();
  output[id.x] = tile[index ^ 1];
}
