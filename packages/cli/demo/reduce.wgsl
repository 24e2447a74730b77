// Sums 64 values in each workgroup, with more barriers than it needs.
@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
var<workgroup> partial: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
  partial[index] = values[group.x * 64u + index];
  workgroupBarrier();
  storageBarrier();
  for (var stride = 32u; stride > 0u; stride /= 2u) {
    if (index < stride) {
      partial[index] += partial[index + stride];
    }
    workgroupBarrier();
  }
  workgroupBarrier();
  if (index == 0u) {
    sums[group.x] = partial[0];
  }
}
