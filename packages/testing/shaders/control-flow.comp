// Calls, an out parameter, a switch with a fall-through, early returns, break and continue.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { int values[]; };
struct Range { int minimum; int maximum; };

bool findDivisor(int value, out int divisor) {
  for (divisor = 2; divisor < 16; divisor++) {
    if (divisor == 4) continue;
    if (value % divisor == 0) return true;
    if (divisor * divisor > value) break;
  }
  return false;
}

void main() {
  int index = int(gl_GlobalInvocationID.x);
  if (index >= values.length()) return;
  int value = values[index] & 0xffff, divisor;
  Range ranges[2] = Range[](Range(0, 100), Range(50, 500));
  switch (value & 3) {
    case 0: value += 7;
    case 1: value *= 3; break;
    default: if (findDivisor(value, divisor)) value /= divisor;
  }
  values[index] = clamp(value, ranges[index & 1].minimum, ranges[index & 1].maximum);
}
