enable f16;
alias Row = array<vec2<i32>, 1 + 1>;
const rows = Row(vec2(1, -2), vec2<i32>(3));
const mask = (0xffu << 4u) | u32(clamp(1.5e0, 0.0, 2.0));
const_assert rows[1].x % 2 == 1 && mask > 0;
@id(1) override size: u32 = 4u;
var<workgroup> tile: array<f16, size * 2>;
@compute @workgroup_size(size) fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = f16((mat2x2f(1, 0, 0, 1) * vec2f(rows[i & 1])).yx[0]);
}
