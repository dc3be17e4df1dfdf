// The glowing line that a hand leaves in the air. It grows with the stroke.
import { CatmullRomCurve3, MathUtils, Mesh, MeshBasicMaterial, TubeGeometry, Vector3 } from "../vendor/three.js";

const GLOW = new MeshBasicMaterial({ color: 0xffc24d, toneMapped: false });
const RADIUS_M = 0.006;
const SIDES = 8;

export class Trace extends Mesh {
  #segments;
  #stopped = Infinity;

  /** Its times count from `now`. With no `until`, it stays. */
  constructor({ ids, start, end, until, points }, now) {
    const path = new CatmullRomCurve3(points.map((point) => new Vector3(...point)));
    path.getUtoTmapping = (u) => u; // one ring of the tube for each moment, so that it keeps pace with the hand
    super(new TubeGeometry(path, points.length - 1, RADIUS_M, SIDES), GLOW);
    Object.assign(this, { ids, start: now + start, end: now + end, until: now + (until ?? Infinity) });
    this.#segments = points.length - 1;
  }

  update(time) {
    const share = MathUtils.clamp((Math.min(time, this.#stopped) - this.start) / (this.end - this.start), 0, 1);
    this.geometry.setDrawRange(0, 6 * SIDES * Math.floor(share * this.#segments));
    this.visible = time < this.until;
  }

  stop(time) {
    this.#stopped = time;
  }

  dispose() {
    this.removeFromParent();
    this.geometry.dispose();
  }
}
