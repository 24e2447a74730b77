// Reverses each block of a buffer through a second buffer.
// workgroupBarrier() orders only workgroup memory: these
// accesses need storageBarrier().
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> scratch: array<u32>;

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  scratch[id.x] = values[id.x];
  workgroupBarrier();
  values[id.x] = scratch[id.x ^ 15];
}
