shared uint partialSums[TILE_SIZE];

uint sumWorkgroup(uint term) {
  uint index = gl_LocalInvocationIndex;
  partialSums[index] = term;
  for (uint stride = TILE_SIZE / 2; stride > 0; stride /= 2) {
    barrier();
    if (index < stride) partialSums[index] += partialSums[index + stride];
  }
  barrier();
  return partialSums[0];
}
