// The built-in figure's face, drawn on a patch of a unit sphere. Lengths are in the drawing's pixels, from its centre.
import {
  CanvasTexture,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  SphereGeometry,
  SRGBColorSpace,
} from "../vendor/three.js";

const SIZE = 256;
const SPAN = 1.9; // radians of the sphere
const INK = "#27304d";
const EYE = { x: 47, y: -12, width: 24, height: 24, iris: 19, travel: 34 }; // the iris travels so far for a radian
const MOUTH_Y = 54;
// Each viseme: half the mouth's width, how far it opens, the lips' thickness, and how much of the teeth and tongue shows.
const LIPS = {
  sil: [27, 0, 6, 0, 0],
  PP: [23, 0, 10, 0, 0],
  FF: [28, 8, 5, 1.6, 0],
  TH: [28, 15, 6, 0.8, 1.6],
  DD: [29, 15, 6, 1, 0.7],
  kk: [28, 21, 6, 0.6, 0.3],
  CH: [20, 16, 10, 1.4, 0],
  SS: [32, 10, 5, 1.8, 0],
  nn: [28, 13, 6, 0.8, 1],
  RR: [19, 15, 8, 0.7, 0.3],
  aa: [28, 38, 6, 0.6, 0.5],
  E: [33, 25, 6, 0.8, 0.4],
  I: [35, 16, 5, 1.1, 0.2],
  O: [19, 35, 8, 0.2, 0.4],
  U: [12, 19, 9, 0, 0],
};
const CORNERS = { rest: 4, smile: 17, frown: -15 }; // how far they rise
const SMILE_WIDENS = 0.35;

export class Face extends Mesh {
  #pen;
  #shown = "";

  constructor() {
    const canvas = Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE });
    const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
    const start = (Math.PI - SPAN) / 2;
    const patch = new SphereGeometry(1.008, 24, 24, start, SPAN, start, SPAN);
    super(
      patch,
      new MeshStandardMaterial({ map, transparent: true, roughness: 0.7, emissive: 0x555555, emissiveMap: map }),
    );
    this.name = "face";
    this.#pen = canvas.getContext("2d");
    this.#pen.translate(SIZE / 2, SIZE / 2);
    Object.assign(this.#pen, { lineCap: "round", lineJoin: "round" });
  }

  /** `face` has a weight for each viseme and expression, and `eyesLeft` and `eyesDown` in radians. */
  show(face) {
    const rounded = Object.values(face)
      .map((value) => value.toFixed(2))
      .join();
    if (rounded === this.#shown) return;
    this.#shown = rounded;
    this.#pen.clearRect(-SIZE / 2, -SIZE / 2, SIZE, SIZE);
    for (const side of [-1, 1]) {
      this.#disc("#f2917f55", side * 74, 34 - 6 * face.smile, 19, 13);
      this.#eye(side * EYE.x, face);
      this.#brow(side, face);
    }
    this.#curve("#c9a795", 4, -7, 24, 0, 31, 7, 24);
    this.#mouth(face);
    this.material.map.needsUpdate = true;
  }

  #eye(x, { blink, smile, browsUp, eyesLeft, eyesDown }) {
    const pen = this.#pen;
    const { y, width, height, iris, travel } = EYE;
    if (blink > 0.8) return this.#curve(INK, 5, x - width, y + 6, x, y + 20, x + width, y + 6);
    const [middle, opening] = [y + 12 * blink - 3 * smile, height * (1 - blink) * (1 + 0.12 * browsUp - 0.22 * smile)];
    pen.save();
    this.#disc("#ffffff", x, middle, width, opening);
    pen.clip();
    const irisX = x + MathUtils.clamp(travel * eyesLeft, -12, 12);
    const irisY = y + MathUtils.clamp(travel * eyesDown, -12, 12);
    this.#disc("#3b78b8", irisX, irisY, iris, iris + 3);
    this.#disc("#141a2e", irisX, irisY, iris - 6, iris - 4);
    this.#disc("#ffffff", irisX - 6, irisY - 8, 5, 5);
    pen.restore();
    pen.beginPath();
    pen.ellipse(x, middle, width, opening, 0, Math.PI + 0.1, -0.1);
    Object.assign(pen, { strokeStyle: INK, lineWidth: 5 }).stroke();
  }

  /** A frown lifts the inner ends, which looks concerned. Lowered brows pull them down, which looks intent. */
  #brow(side, { browsUp, browsDown, frown }) {
    const rise = 15 * browsUp - 5 * browsDown;
    const inner = rise + 11 * frown - 8 * browsDown;
    const outer = rise - 4 * frown;
    this.#curve(INK, 5, side * 29, -54 - inner, side * 50, -64 - 1.15 * rise, side * 68, -51 - outer);
  }

  #mouth(face) {
    const pen = this.#pen;
    const blended = (i) => Object.entries(LIPS).reduce((sum, [name, shape]) => sum + face[name] * shape[i], 0);
    const [plainWidth, open, thickness, teeth, tongue] = LIPS.sil.map((_, i) => blended(i));
    const width = plainWidth * (1 + SMILE_WIDENS * face.smile);
    const isWide = plainWidth / LIPS.sil[0]; // rounded lips cannot smile much
    const lift = (CORNERS.rest + CORNERS.smile * face.smile + CORNERS.frown * face.frown) * Math.min(isWide, 1) ** 2;
    const corner = MOUTH_Y + 0.2 * open - lift / 2;
    const [upper, lower] = [MOUTH_Y + lift * (1 - open / 60) - 0.4 * open, MOUTH_Y + lift + open];
    const bulge = width * Math.min(0.5 + open / 60, 1);
    pen.beginPath();
    pen.moveTo(-width, corner);
    pen.bezierCurveTo(-bulge, upper, bulge, upper, width, corner);
    pen.bezierCurveTo(bulge, lower, -bulge, lower, -width, corner);
    Object.assign(pen, { strokeStyle: "#7a3440", lineWidth: thickness }).stroke();
    Object.assign(pen, { fillStyle: "#4a1c28" }).fill();
    pen.save();
    pen.clip();
    this.#disc("#e8798a", 0, lower - 0.2 * open, 0.6 * width, (0.15 + 0.4 * tongue) * open);
    this.#disc("#ffffff", 0, (corner + 3 * upper) / 4, 0.85 * width, 7 * teeth);
    pen.restore();
  }

  #disc(colour, x, y, width, height) {
    this.#pen.beginPath();
    this.#pen.ellipse(x, y, width, height, 0, 0, 2 * Math.PI);
    Object.assign(this.#pen, { fillStyle: colour }).fill();
  }

  /** From one point to another, bending towards a point between them. */
  #curve(colour, thickness, fromX, fromY, ...bendAndEnd) {
    this.#pen.beginPath();
    this.#pen.moveTo(fromX, fromY);
    this.#pen.quadraticCurveTo(...bendAndEnd);
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: thickness }).stroke();
  }
}
