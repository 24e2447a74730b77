// An inclusive prefix sum with a race: an invocation can overwrite
// its element before its neighbour has read it.
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
var<workgroup> sums: array<u32, 16>;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) index: u32,
        @builtin(global_invocation_id) id: vec3u) {
  sums[index] = values[id.x];
  for (var stride = 1u; stride < 16; stride *= 2) {
    workgroupBarrier();
    var addend = 0u;
    if (index >= stride) {
      addend = sums[index - stride];
    }
    sums[index] += addend;
  }
  values[id.x] = sums[index];
}
