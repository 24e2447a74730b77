/** Lines 4 and 5 race. */
export const RACING_WGSL = `var<workgroup> tile: array<u32, 64>;
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) g: vec3u) {
  tile[i] = i;
  output[g.x] = tile[63 - i];
}
`;

export const FIXED_WGSL = RACING_WGSL.replace('  output[g', '  workgroupBarrier();\n  output[g');
