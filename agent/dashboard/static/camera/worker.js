// One of MediaPipe's models, off the page's thread. The worker's name says which, since two cannot share their globals.

// The library's own path for workers does not load its model, so it is given the little of a page that it uses.
self.window = self;
self.document = {
  createElement(tag) {
    if (tag === "canvas") return new OffscreenCanvas(1, 1);
    const attributes = {};
    return Object.assign(new EventTarget(), { attributes, setAttribute: (name, value) => (attributes[name] = value) });
  },
  body: {
    appendChild(script) {
      importScripts(script.attributes.src);
      script.dispatchEvent(new Event("load"));
    },
  },
};

const FOLDER = "../vendor/mediapipe/";
const MODELS = {
  pose: { solution: "Pose", options: { modelComplexity: 0 } },
  face_mesh: { solution: "FaceMesh", options: { refineLandmarks: true } },
};

importScripts(`${FOLDER}${self.name}.js`);
const { solution, options } = MODELS[self.name];
const model = new self[solution]({ locateFile: (name) => FOLDER + name });
model.setOptions({ ...options, useCpuInference: true }); // the graphics card is left to the stage

let found;
model.onResults(({ image, poseLandmarks, poseWorldLandmarks, multiFaceLandmarks }) => {
  image?.close?.();
  found = { poseLandmarks, poseWorldLandmarks, multiFaceLandmarks };
});

self.onmessage = async ({ data: { bitmap, t } }) => {
  try {
    found = {};
    await model.send({ image: bitmap }, 1000 * (t + 1)); // its filters need times above zero
    postMessage(found);
  } catch (error) {
    postMessage({ error: String(error) });
  }
  bitmap.close();
};
