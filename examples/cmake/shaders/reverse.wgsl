@group(0) @binding(0) var<storage, read_write> values: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32, @builtin(global_invocation_id) id: vec3u) {
  tile[index] = values[id.x];
  workgroupBarrier();
  values[id.x] = tile[63 - index];
}
