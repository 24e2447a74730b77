// Counts in workgroup memory, then adds the counts to a buffer.
// The addresses depend on the data, so the verdict is "tested".
@group(0) @binding(0) var<storage> samples: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>, 16>;
var<workgroup> bins: array<atomic<u32>, 16>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) index: u32,
        @builtin(global_invocation_id) id: vec3u) {
  atomicAdd(&bins[samples[id.x] % 16], 1);
  workgroupBarrier();
  if (index < 16) {
    atomicAdd(&totals[index], atomicLoad(&bins[index]));
  }
}
