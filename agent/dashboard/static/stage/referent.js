// A model of what is being described, in its true proportions and turned as the agent sees it.
import * as THREE from "../vendor/three.js";

const SIZE = 0.34;
const SOLID = new THREE.MeshStandardMaterial({
  color: 0xf2a93b,
  roughness: 0.55,
  polygonOffset: true,
  polygonOffsetFactor: 1,
});
const UNKNOWN = new THREE.MeshStandardMaterial({ color: 0xf2a93b, transparent: true, opacity: 0.3 });
const EDGE = new THREE.LineBasicMaterial({ color: 0xffe9b8 });
const [X, Y, Z] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
].map((axis) => new THREE.Vector3(...axis));
const DIRECTIONS = {
  left: X,
  up: Y,
  away: Z,
  right: X.clone().negate(),
  down: Y.clone().negate(),
  towards: Z.clone().negate(),
};
const ARRIVES_FROM = { up: "down", down: "up", left: "right", right: "left", forward: "towards", backward: "away" };
const LEAVES_TO = { forward: "away", backward: "towards" };
const PLANES = { frontal: [X, Y], horizontal: [X, Z], sagittal: [Z, Y] };

const polygon = (...corners) => new THREE.Shape(corners.map(([x, y]) => new THREE.Vector2(x / 10, y / 10)));
const OUTLINES = {
  U: polygon([-5, 5], [-5, -5], [5, -5], [5, 5], [2.6, 5], [2.6, -2.3], [-2.6, -2.3], [-2.6, 5]),
  L: polygon([-5, 5], [-5, -5], [5, -5], [5, -2], [-2, -2], [-2, 5]),
  gable: polygon([-5, -5], [5, -5], [0, 5]),
  arch: new THREE.Shape().absellipse(0, -0.5, 0.5, 1, 0, Math.PI).absellipse(0, -0.5, 0.34, 0.8, Math.PI, 0, true),
  ring: Object.assign(new THREE.Shape().absarc(0, 0, 0.5, 0, 2 * Math.PI), {
    holes: [new THREE.Path().absarc(0, 0, 0.38, 0, 2 * Math.PI, true)],
  }),
};

export class Referent extends THREE.Group {
  constructor({ referent, movement_direction: moves }) {
    super();
    // An L whose opening was not given is turned the way that it is traced.
    const traced =
      referent.shape === "L" && moves?.length === 2
        ? `${ARRIVES_FROM[moves[0]]}/${LEAVES_TO[moves[1]] ?? moves[1]}`
        : null;
    const features = { ...referent, opening: referent.opening ?? traced };
    const extents = features.extents ?? [1, 1, 1];
    this.size = extents.map((extent) => SIZE * Math.max(0.05, extent / Math.max(...extents) || 0));
    const solid = unitSolid(features, this.size);
    const geometry = (solid ?? new THREE.BoxGeometry()).scale(...this.size);
    this.add(
      new THREE.Mesh(geometry, solid ? SOLID : UNKNOWN),
      new THREE.LineSegments(new THREE.EdgesGeometry(geometry, 35), EDGE),
    );

    // From the front, a ground plan or a length that points away would collapse to a line.
    const [width, height, depth] = this.size;
    const plan = depth > 1.3 * height && !["pointed", "arch"].includes(features.shape);
    const profile = depth > 1.3 * width || /(up|down)\/(away|towards)/.test(features.opening);
    this.bestView = [plan ? 0.5 : 0.14, profile ? 0.7 : 0.1];
  }

  /** Where its name goes. */
  get foot() {
    return new THREE.Vector3(0, -this.size[1] / 2 - 0.03, this.size[2] / 2);
  }

  update(time, atOnce) {
    this.scale.setScalar(atOnce ? 1 : 1 - Math.max(0, 1 - time / 0.3) ** 3);
  }

  dispose() {
    this.removeFromParent();
    for (const { geometry } of this.children) geometry.dispose();
  }
}

/** The shape, filling a unit cube; nothing for a shape that is not known here. */
function unitSolid({ shape, plane, opening, main_axis, symmetry }, size) {
  const [across, upright] = PLANES[plane] ?? PLANES.frontal;
  const opens = opening?.split("/").map((word) => DIRECTIONS[word]);
  const [, middle, longest] = size.toSorted((a, b) => a - b);
  const lengthwise = longest > 1.5 * middle ? [X, Y, Z][size.indexOf(longest)] : across.clone().cross(upright);
  const along = { x: X, y: Y, z: Z }[main_axis] ?? lengthwise;
  const rod = () =>
    new THREE.CylinderGeometry(0.5, 0.5, 1, 48).applyQuaternion(new THREE.Quaternion().setFromUnitVectors(Y, along));
  switch (shape) {
    case "round2d":
      return extrude(OUTLINES.ring, across, upright);
    case "round3d":
      return new THREE.SphereGeometry(0.5, 48, 32);
    case "cylinder":
      return rod();
    case "longish":
      return symmetry === "round" ? rod() : new THREE.BoxGeometry();
    case "box":
    case "flat":
      return new THREE.BoxGeometry();
    case "arch":
      return extrude(OUTLINES.arch, plane === "sagittal" ? Z : X, Y);
    case "L":
      return extrude(
        OUTLINES.L,
        ...(opens?.length === 2 ? opens : [DIRECTIONS.right, plane === "horizontal" ? DIRECTIONS.towards : Y]),
      );
    case "U": {
      const mouth = opens?.[0] ?? (plane === "horizontal" ? DIRECTIONS.towards : Y);
      return extrude(OUTLINES.U, mouth.dot(across) ? upright : across, mouth);
    }
    case "pointed":
      if (Math.abs(Math.log(size[0] / size[2])) > 0.25) return extrude(OUTLINES.gable, X, Y);
      if (symmetry === "round") return new THREE.ConeGeometry(0.5, 1, 48);
      return faceted(new THREE.ConeGeometry(Math.SQRT1_2, 1, 4).rotateY(Math.PI / 4));
  }
}

function extrude(outline, x, y) {
  const geometry = new THREE.ExtrudeGeometry(outline, { depth: 1, bevelEnabled: false, curveSegments: 40 }).translate(
    0,
    0,
    -0.5,
  );
  return geometry.applyMatrix4(new THREE.Matrix4().makeBasis(x, y, x.clone().cross(y)));
}

function faceted(geometry) {
  const facets = geometry.toNonIndexed();
  facets.computeVertexNormals();
  return facets;
}
