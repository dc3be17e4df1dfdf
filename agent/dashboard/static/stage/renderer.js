// One WebGL canvas behind all the booths that are on show.
import { $ } from "../dom.js";
import { notify, now, on, state } from "../state/store.js";
import { MeshLambertMaterial, NeutralToneMapping, WebGLRenderer } from "../vendor/three.js";

export const CALM = matchMedia("(prefers-reduced-motion: reduce)");

const SLOW_FRAME_MS = 45;
const SLOW_FRAMES = 20; // in a row, after which shadows and sharpness are given up
const STARVED_S = 0.12; // between two pictures
const MAX_SOFTWARE_PIXELS = 600_000;

export class Renderer {
  booths = [];
  #webgl;
  #isSoftware = isSoftware();
  #isModest = this.#isSoftware;
  #stale = true;
  #slowFrames = 0;
  #lastFrame = 0;
  #lastPicture = 0;
  #pictures = 0;

  constructor() {
    try {
      this.#webgl = new WebGLRenderer({ canvas: $("scene"), alpha: true, antialias: !this.#isSoftware });
    } catch {
      notify("This browser has no WebGL, so the agent cannot be drawn: turn on hardware acceleration");
      return;
    }
    this.#webgl.toneMapping = NeutralToneMapping;
    this.#webgl.shadowMap.enabled = true;
    this.#webgl.setAnimationLoop((ms) => this.#frame(ms));
    new ResizeObserver(() => this.#resize()).observe($("stage"));
    if (this.#isSoftware) on(["picture"], () => this.#takeTurn());
  }

  /** Where motion is reduced, a picture is drawn only on request or during a gesture. */
  redraw() {
    this.#stale = true;
  }

  #isMoving() {
    return !CALM.matches || this.booths.some((booth) => booth.isPerforming);
  }

  /** After each of the camera's pictures, or after fewer of them when they come too slowly to be read well. */
  #takeTurn() {
    const isStarved = now() - this.#lastPicture > STARVED_S;
    this.#lastPicture = now();
    this.#pictures += 1;
    if (this.#isMoving() && (!isStarved || this.#pictures % 3 === 0)) this.redraw();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = $("stage");
    const affordable = this.#isSoftware ? Math.sqrt(MAX_SOFTWARE_PIXELS / (width * height)) : Infinity;
    this.#webgl.setPixelRatio(Math.min(devicePixelRatio, this.#isModest ? 1 : 2, affordable));
    this.#webgl.setSize(width, height, false);
    this.redraw();
  }

  #frame(ms) {
    this.#notePace(ms);
    // Without a graphics card, MediaPipe waits for every frame of the stage, so the two take turns.
    const takesTurns = this.#isSoftware && state.picture;
    if (!this.#stale && (takesTurns || !this.#isMoving())) return;
    this.#stale = false;
    const frame = $("stage").getBoundingClientRect();
    this.#webgl.setScissorTest(false);
    this.#webgl.clear();
    this.#webgl.setScissorTest(true);
    for (const booth of this.booths) {
      const { left, bottom, width, height } = booth.view.getBoundingClientRect();
      this.#webgl.setViewport(left - frame.left, frame.bottom - bottom, width, height);
      this.#webgl.setScissor(left - frame.left, frame.bottom - bottom, width, height);
      booth.keyLight.castShadow = !this.#isModest;
      if (this.#isSoftware) booth.scene.traverse(makeMatte);
      booth.update(width / height, CALM.matches);
      this.#webgl.render(booth.scene, booth.camera);
    }
  }

  #notePace(ms) {
    this.#slowFrames = ms - this.#lastFrame > SLOW_FRAME_MS ? this.#slowFrames + 1 : 0;
    this.#lastFrame = ms;
    if (this.#isModest || this.#slowFrames < SLOW_FRAMES) return;
    this.#isModest = true;
    this.#resize();
  }
}

/** Whether the processor does the graphics card's work. */
function isSoftware() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const name = gl?.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

const mattes = new WeakMap();

/** A surface without highlights takes the processor half as long. */
function makeMatte(part) {
  const { material } = part;
  if (!material?.isMeshStandardMaterial) return;
  const { color, map, opacity, transparent, side, vertexColors, polygonOffset, polygonOffsetFactor } = material;
  const looks = { color, map, opacity, transparent, side, vertexColors, polygonOffset, polygonOffsetFactor };
  if (!mattes.has(material)) mattes.set(material, new MeshLambertMaterial(looks));
  part.material = mattes.get(material);
}
