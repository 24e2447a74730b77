const ELEMENT_COUNT = 512;

/** Returns the members of a canvas that the renderer reads. Nothing is drawn to it. */
function createCanvas() {
  const ignore = () => undefined;
  return {
    width: 16,
    height: 16,
    style: {},
    addEventListener: ignore,
    removeEventListener: ignore,
    getContext: () => ({ configure: ignore }),
  };
}

/** Runs the sorts and the prefix sum of three.js, kernels in its shading language and a draw, and returns the results. */
export async function runWorkload({ attachDevice, importEngine }) {
  const THREE = await importEngine('three/build/three.webgpu.js');
  const importAddon = async (name) => (await importEngine(`three/examples/jsm/gpgpu/${name}.js`))[name];
  const [BitonicSort, CountingSort, PrefixSum] = await Promise.all(
    ['BitonicSort', 'CountingSort', 'PrefixSum'].map(importAddon),
  );
  const {
    Fn,
    instancedArray,
    instanceIndex,
    invocationLocalIndex,
    textureStore,
    uint,
    uniform,
    uvec2,
    vec4,
    workgroupArray,
    workgroupBarrier,
  } = THREE.TSL;
  const renderer = new THREE.WebGPURenderer({ canvas: createCanvas() });
  await renderer.init();
  await attachDevice(renderer.backend.device);

  const createKeys = () => Uint32Array.from({ length: ELEMENT_COUNT }, (_, index) => (index * 181) % ELEMENT_COUNT);
  const readWords = async (attribute) => [...new Uint32Array(await renderer.getArrayBufferAsync(attribute))];
  const outputs = {};

  const keys = instancedArray(createKeys(), 'uint');
  new BitonicSort(keys).compute(renderer);
  outputs.bitonicSort = await readWords(keys.value);

  const terms = new THREE.StorageBufferAttribute(createKeys(), 1);
  const sums = new THREE.StorageBufferAttribute(new Uint32Array(ELEMENT_COUNT), 1);
  new PrefixSum(terms, { outputAttribute: sums }).compute(renderer);
  outputs.prefixSum = await readWords(sums);

  const countingSort = new CountingSort(ELEMENT_COUNT, { binCount: ELEMENT_COUNT });
  countingSort.setBinNode(() => instanceIndex.mul(181).mod(ELEMENT_COUNT));
  countingSort.compute(renderer);
  outputs.countingSort = await readWords(countingSort.orderAttribute);

  const createReversal = (name, barrierCount) => {
    const values = instancedArray(createKeys(), 'uint');
    const reverse = Fn(() => {
      const tile = workgroupArray('uint', 64);
      tile.element(invocationLocalIndex).assign(values.element(instanceIndex).add(uniform(3, 'uint')));
      for (let index = 0; index < barrierCount; index++) workgroupBarrier();
      values.element(instanceIndex).assign(tile.element(uint(63).sub(invocationLocalIndex)));
    });
    renderer.compute(reverse().computeKernel([64]).setName(name), [ELEMENT_COUNT / 64, 1, 1]);
    return readWords(values.value);
  };
  outputs.reversal = await createReversal('reversal', 2);
  // Its result is undefined.
  await createReversal('racingReversal', 0);

  const texture = new THREE.StorageTexture(16, 16);
  const paint = Fn(
    () =>
      void textureStore(
        texture,
        uvec2(instanceIndex.mod(16), instanceIndex.div(16)),
        vec4(instanceIndex.toFloat().div(256), 1, 0, 1),
      ).toWriteOnly(),
  );
  renderer.compute(paint().compute(256));
  const scene = new THREE.Scene().add(
    new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial({ map: texture })),
    new THREE.AmbientLight(),
  );
  const camera = new THREE.PerspectiveCamera().translateZ(2);
  const target = new THREE.RenderTarget(64, 16);
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  outputs.pixels = [...(await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 16))];
  return outputs;
}
