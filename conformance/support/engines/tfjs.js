/** Runs operations of TensorFlow.js, chosen to reach its kernels with workgroup memory or atomics, and returns the results. */
export async function runWorkload({ attachDevice, requireEngine }) {
  const tf = requireEngine('@tensorflow/tfjs-core');
  requireEngine('@tensorflow/tfjs-backend-webgpu');
  // Small tensors would otherwise stay on the CPU.
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  await tf.setBackend('webgpu');
  await attachDevice(tf.backend().device);

  // Sums of small whole numbers do not depend on the order of atomic additions.
  const createTensor = (shape, dtype = 'float32', limit = 7) =>
    tf.tensor(
      Array.from({ length: tf.util.sizeFromShape(shape) }, (_, index) => (index * 5 + (index >> 3)) % limit),
      shape,
      dtype,
    );
  const image = createTensor([1, 13, 11, 4]);
  const operations = {
    matMul: () => tf.matMul(createTensor([70, 45]), createTensor([45, 133])),
    matMulVectorized: () => tf.matMul(createTensor([128, 32]), createTensor([32, 160])),
    matMulTransposed: () => tf.matMul(createTensor([2, 33, 67]), createTensor([2, 90, 33]), true, true),
    matMulReduction: () => tf.matMul(createTensor([3, 300]), createTensor([300, 5])),
    matMulSmallOutput: () => tf.matMul(createTensor([9, 40]), createTensor([40, 50])),
    matMulSplit: () => tf.matMul(createTensor([20, 2000]), createTensor([2000, 12])),
    conv2d: () => tf.conv2d(image, createTensor([3, 3, 4, 6]), 1, 'same'),
    depthwiseConv2d: () => tf.depthwiseConv2d(image, createTensor([3, 3, 4, 1]), 1, 'same'),
    maxPool: () => tf.maxPool(image, 2, 2, 'same'),
    transpose: () => tf.transpose(createTensor([37, 50])),
    softmax: () => tf.softmax(createTensor([5, 100])),
    sum: () => tf.sum(createTensor([6, 700]), 1),
    argMax: () => tf.argMax(createTensor([3, 400]), 1),
    broadcastAdd: () => tf.add(createTensor([40, 30]), createTensor([30])),
    cumsum: () => tf.cumsum(createTensor([70])),
    topk: () => tf.topk(createTensor([2, 20], 'float32', 101), 4).values,
    scatter: () => tf.scatterND(createTensor([30, 1], 'int32'), createTensor([30, 3]), [8, 3]),
    bincount: () => tf.bincount(createTensor([200], 'int32'), tf.tensor1d([]), 7),
    gather: () => tf.gather(createTensor([9, 5]), tf.argMax(createTensor([6, 9]), 1)),
  };
  const outputs = {};
  for (const [name, operation] of Object.entries(operations)) outputs[name] = [...(await operation().data())];
  return outputs;
}
