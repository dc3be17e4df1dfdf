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
const EYE = { x: 47, y: -12, width: 24, height: 24, iris: 19, travel: 26 }; // the iris travels so far for a radian
const MOUTH_Y = 54;
// Each shape of the lips: half its width, how far it opens, and how far its corners rise.
const SMILE = [31, 0, 11];
const LIPS = { aa: [29, 38, 3], ih: [32, 17, 6], ou: [13, 20, -5], ee: [37, 20, 8], oh: [20, 35, -7] };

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

  /** `face` has a weight for each shape of the lips and for `blink`, and `eyesLeft` and `eyesDown` in radians. */
  show(face) {
    const rounded = Object.values(face)
      .map((value) => value.toFixed(2))
      .join();
    if (rounded === this.#shown) return;
    this.#shown = rounded;
    this.#pen.clearRect(-SIZE / 2, -SIZE / 2, SIZE, SIZE);
    for (const side of [-1, 1]) {
      this.#disc("#f2917f55", side * 74, 34, 19, 13);
      this.#eye(side * EYE.x, face);
      this.#curve(INK, 5, side * 29, -56, side * 50, -67, side * 68, -53);
    }
    this.#curve("#c9a795", 4, -7, 24, 0, 31, 7, 24);
    this.#mouth(face);
    this.material.map.needsUpdate = true;
  }

  #eye(x, { blink, eyesLeft, eyesDown }) {
    const pen = this.#pen;
    const { y, width, height, iris, travel } = EYE;
    if (blink > 0.8) return this.#curve(INK, 5, x - width, y + 6, x, y + 20, x + width, y + 6);
    const [middle, opening] = [y + 12 * blink, height * (1 - blink)];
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

  #mouth(face) {
    const pen = this.#pen;
    const blended = (rest, i) =>
      Object.keys(LIPS).reduce((sum, name) => sum + face[name] * (LIPS[name][i] - rest), rest);
    const [width, open, lift] = SMILE.map(blended);
    const corner = MOUTH_Y - lift / 2;
    const [upper, lower] = [MOUTH_Y + lift - 0.4 * open, MOUTH_Y + lift + open];
    const bulge = width * Math.min(0.5 + open / 60, 1);
    pen.beginPath();
    pen.moveTo(-width, corner);
    pen.bezierCurveTo(-bulge, upper, bulge, upper, width, corner);
    pen.bezierCurveTo(bulge, lower, -bulge, lower, -width, corner);
    Object.assign(pen, { strokeStyle: "#7a3440", lineWidth: 6 }).stroke();
    Object.assign(pen, { fillStyle: "#4a1c28" }).fill();
    pen.save();
    pen.clip();
    this.#disc("#e8798a", 0, lower - 0.2 * open, 0.6 * width, 0.35 * open);
    this.#disc("#ffffff", 0, upper - 4, 0.85 * width, 0.42 * Math.min(open, 24));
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
