// Sums 32 values in each workgroup, with more barriers than it needs.
@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
var<workgroup> partial: array<f32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) index: u32,
        @builtin(workgroup_id) group: vec3u) {
  partial[index] = values[group.x * 32 + index];
  workgroupBarrier();
  for (var stride = 16u; stride > 0; stride /= 2) {
    if (index < stride) {
      partial[index] += partial[index + stride];
    }
    workgroupBarrier();
  }
  workgroupBarrier();
  if (index == 0) {
    sums[group.x] = partial[0];
  }
  storageBarrier();
}
