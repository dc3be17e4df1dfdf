// MediaPipe Pose, off the page's thread. It gets a picture, and gives it back with the landmarks that it found.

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
importScripts(`${FOLDER}pose.js`);

const pose = new self.Pose({ locateFile: (name) => FOLDER + name });
pose.setOptions({ modelComplexity: 0, useCpuInference: true }); // the graphics card is left to the stage
let found;
pose.onResults((results) => {
  results.image?.close?.();
  found = results;
});

const thumbnail = new OffscreenCanvas(16, 12).getContext("2d", { willReadFrequently: true });

/** From 0 for black to 1 for white. */
function brightness(bitmap) {
  thumbnail.drawImage(bitmap, 0, 0, 16, 12);
  const channels = thumbnail.getImageData(0, 0, 16, 12).data.filter((_, i) => i % 4 !== 3);
  return channels.reduce((sum, value) => sum + value) / channels.length / 255;
}

/** The model guesses at elbows below the picture's edge, and often calls them visible. */
function distrustIfOutside({ x, y, visibility = 0 }) {
  return { x, y, visibility: x > 0 && x < 1 && y > 0 && y < 1 ? visibility : 0 };
}

self.onmessage = async ({ data: { bitmap, t } }) => {
  try {
    found = {};
    await pose.send({ image: bitmap }, 1000 * (t + 1)); // its filters need times above zero
    const { poseLandmarks = [], poseWorldLandmarks = [] } = found;
    const landmarks = poseLandmarks.map(distrustIfOutside);
    const points = poseWorldLandmarks.map(({ x, y, z }, i) => [x, y, z, landmarks[i].visibility]);
    postMessage({ bitmap, t, points, landmarks, brightness: brightness(bitmap) }, [bitmap]);
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
