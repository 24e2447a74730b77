diagnostic(off, derivative_uniformity);
fn next(p: ptr<function, i32>) -> bool { *p += 1; return *p < 4; }
@compute @workgroup_size(2) fn main() {
  var i = 0;
  loop {
    switch i { case 0, 1: { continue; } default: { _ = i; } }
    continuing { break if !next(&i); }
  }
  while i > 0 || false { if i == 2 { break; } else { i--; } }
}
