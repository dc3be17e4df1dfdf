// One agent with its light and camera, and a model of the thing that it describes.
import { element } from "../dom.js";
import { now, state } from "../state/store.js";
import { DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, Vector3 } from "../vendor/three.js";
import { Player } from "./player.js";
import { Referent } from "./referent.js";

const FOV = 24; // degrees
const EYE_LEVEL = 0.12; // the camera's usual elevation, in radians
const HALF_HEIGHT_M = 0.66;
const LEGS_M = 0.95; // how much further down the view of the whole body reaches
const HALF_WIDTH_M = { alone: 0.56, withModel: 0.72 };
const CENTRE = new Vector3(0, 1.26, 0.15);
const BETWEEN_SHOULDERS = new Vector3(0, 1.43, 0); // where a gesture's positions are counted from
const HAND_M = 0.28; // beyond the wrist, with a margin
const MODEL_ASIDE_M = 0.64;
const POINTED_AT_M = 0.5; // from the wrist to the model's centre
const SIDE_VIEW = 0.9; // radians between the camera and a pointing arm, at the least

export class Booth {
  scene = new Scene();
  camera = new PerspectiveCamera(FOV, 1, 0.5, 20);
  clockOffset = 0; // from the page's clock to that of the clips
  pause = { at: Infinity, until: Infinity };
  #described = null;
  #model = null;
  #appeared = 0;
  #wanted = frontView();
  #view = frontView();
  #wrists = []; // how far to the side they will go
  #updated = 0;

  constructor(rig) {
    this.player = new Player(rig);
    this.label = element("p", "referent");
    this.view = element("div", "view", this.label);
    this.node = element("div", "booth", this.view);
    this.scene.add(this.player.root, new HemisphereLight(0xe8eeff, 0x6a6480, 1.3));
    this.keyLight = this.#light(0xfff1dd, 2.3, [-1.3, 3.3, 2.4]);
    const { shadow } = this.keyLight;
    Object.assign(shadow, { normalBias: 0.006, radius: 4, intensity: 0.6 }).mapSize.set(1024, 1024);
    Object.assign(shadow.camera, { left: -0.8, right: 0.8, top: 0.8, bottom: -0.8, near: 2, far: 5 });
    this.#light(0xbfe2ff, 2.6, [2.2, 2.2, -1.6]);
    this.#light(0xb9a8ff, 1.3, [-2.5, 1.6, -1.4]);
  }

  /** Whether the agent is speaking or gesturing. */
  get isPerforming() {
    return now() + this.clockOffset < Math.min(this.pause.at, this.player.end);
  }

  /** Put up the model of this gesture's referent, or with nothing, take it down. */
  describe(gesture) {
    if (gesture === this.#described) return;
    this.#described = gesture;
    this.#model?.dispose();
    this.#model = gesture ? new Referent(gesture) : null;
    this.label.textContent = gesture?.referent.name ?? "";
    if (!gesture) return;
    this.#appeared = now();
    this.scene.add(this.#model);
    const hand = gesture.technique === "indexing" && Object.values(gesture.strokes)[0]?.at(-1);
    this.#wanted = hand ? this.#placeWherePointed(hand) : this.#placeBeside(gesture.referent);
  }

  /** The view widens so that no hand leaves it during these gestures. */
  makeRoomFor(gestures) {
    const poses = gestures.flatMap(({ strokes }) => Object.values(strokes ?? {}).flat());
    const sideways = poses.map(({ position: [x] }) => x);
    this.#wrists = [sideways.reduce((a, b) => Math.min(a, b), 0), sideways.reduce((a, b) => Math.max(a, b), 0)];
  }

  centre() {
    this.#wanted = frontView();
  }

  /** With `calm`, the camera and the model do not glide. */
  update(aspect, calm) {
    const elapsed = now() + this.clockOffset;
    const time = Math.min(elapsed, this.pause.at) + Math.max(0, elapsed - this.pause.until);
    this.#model?.update(now() - this.#appeared, calm);
    const share = calm ? 1 : 1 - Math.exp(-4 * (now() - this.#updated));
    this.#updated = now();
    this.#view.target.lerp(this.#wanted.target, share);
    const reaches = this.#wrists.map((x) => Math.abs(x - this.#wanted.target.x) + HAND_M);
    const halfWidth = Math.max(this.#wanted.halfWidth, ...reaches);
    const wanted = { ...this.#wanted, halfWidth, legs: state.isWholeBody && !state.comparing ? 1 : 0 };
    for (const key of ["elevation", "azimuth", "halfWidth", "legs"])
      this.#view[key] += share * (wanted[key] - this.#view[key]);
    this.#aim(aspect);
    this.player.update(time, { isStill: calm, visitor: this.camera.position });
  }

  /** The model stands on the side where the agent sees it. Gives the view of them both. */
  #placeBeside({ position }) {
    const [x, , z] = position ?? [0, 0, 1];
    const side = x < -0.1 * Math.abs(z) ? -1 : 1;
    const [elevation, azimuth] = this.#model.bestView;
    this.#model.position.set(side * MODEL_ASIDE_M, CENTRE.y + 0.1, CENTRE.z);
    const target = CENTRE.clone().setX((side * MODEL_ASIDE_M) / 3);
    return { target, elevation, azimuth: -side * azimuth, halfWidth: HALF_WIDTH_M.withModel };
  }

  /** The model stands where the finger points, and the camera steps aside, so that it is not pointed at itself. */
  #placeWherePointed({ position, fingers }) {
    const place = this.#model.position.fromArray(position).add(BETWEEN_SHOULDERS);
    place.addScaledVector(new Vector3(...fingers), POINTED_AT_M);
    const bearing = Math.atan2(place.x, Math.abs(place.z));
    const side = bearing < 0 ? -1 : 1;
    const azimuth = -side * Math.sign(place.z) * Math.max(0, SIDE_VIEW - Math.abs(bearing));
    const target = CENTRE.clone().setZ(0).lerp(place, 0.45);
    return { target, elevation: EYE_LEVEL, azimuth, halfWidth: Math.hypot(place.x, place.z) / 2 + 0.35 };
  }

  #aim(aspect) {
    const { elevation, azimuth, halfWidth, legs } = this.#view;
    const target = this.#view.target.clone();
    target.y -= (legs * LEGS_M) / 2;
    const distance =
      Math.max(HALF_HEIGHT_M + (legs * LEGS_M) / 2, halfWidth / aspect) / Math.tan((FOV * Math.PI) / 360);
    this.camera.position.setFromSphericalCoords(distance, Math.PI / 2 - elevation, azimuth).add(target);
    this.camera.lookAt(target);
    this.camera.aspect = aspect;
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    if (!this.#model) return;
    const { x, y } = this.#model.foot.add(this.#model.position).project(this.camera);
    Object.assign(this.label.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
  }

  #light(colour, intensity, place) {
    const light = new DirectionalLight(colour, intensity);
    light.position.fromArray(place);
    light.target.position.y = CENTRE.y;
    this.scene.add(light, light.target);
    return light;
  }
}

function frontView() {
  return { target: CENTRE.clone(), elevation: EYE_LEVEL, azimuth: 0, halfWidth: HALF_WIDTH_M.alone, legs: 0 };
}
