// The built-in figure: simple solids on the rig's joints. Pale hands on a dark suit read from the back of a room.
import {
  Float32BufferAttribute,
  LatheGeometry,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  Skeleton,
  SkinnedMesh,
  SphereGeometry,
  TorusGeometry,
  Uint16BufferAttribute,
  Vector2,
  Vector3,
} from "../vendor/three.js";
import { Face } from "./face.js";
import { buildSkeleton } from "./skeleton.js";
import { limb, loft } from "./solids.js";

const SHELL = new MeshStandardMaterial({ color: 0xf3ece2, emissive: 0x2e2620, roughness: 0.55 });
const SUIT = new MeshStandardMaterial({ color: 0x3f66ad, roughness: 0.72 });
const TRIM = new MeshStandardMaterial({ color: 0x8fb4f0, roughness: 0.6 });
const DARK = new MeshStandardMaterial({ color: 0x25345a, roughness: 0.7 });

// Cross-sections from the chest's joint: [height, half width, half depth]. The torso bends with the spine.
const TORSO = [
  [-0.272, 0, 0],
  [-0.27, 0.14, 0.09],
  [-0.235, 0.148, 0.098],
  [-0.11, 0.132, 0.093],
  [0.02, 0.142, 0.1],
  [0.12, 0.156, 0.103],
  [0.19, 0.178, 0.088],
  [0.24, 0.186, 0.058],
  [0.269, 0.158, 0.044],
  [0.291, 0.06, 0.04],
  [0.295, 0, 0],
];
const SPINE = ["hips", "spine", "chest"];
const PELVIS = [
  [-0.17, 0, 0],
  [-0.165, 0.11, 0.045],
  [-0.125, 0.156, 0.076],
  [-0.06, 0.157, 0.086],
  [0.0, 0.138, 0.084],
  [0.08, 0.115, 0.075],
  [0.09, 0, 0],
];
const PALM = [
  [-0.012, 0, 0],
  [-0.006, 0.013, 0.019],
  [0.02, 0.016, 0.031],
  [0.055, 0.0145, 0.04],
  [0.083, 0.0115, 0.04],
  [0.094, 0.007, 0.03],
  [0.097, 0, 0],
];
const SKULL = [0.108, 0.116, 0.106]; // its radii
const SKULL_CENTRE = [0, 0.074, 0.015];
const LIMBS = {
  neck: [SHELL, 0.04, 0.034, 0.036],
  UpperArm: [SUIT, 0.05, 0.049, 0.044, 0.039],
  UpperLeg: [DARK, 0.073, 0.076, 0.062, 0.05],
  LowerLeg: [DARK, 0.05, 0.052, 0.04, 0.033],
  Foot: [SHELL, 0.035, 0.03],
  ThumbMetacarpal: [SHELL, 0.019, 0.0125],
  ThumbProximal: [SHELL, 0.0125, 0.0112],
  ThumbDistal: [SHELL, 0.0112, 0.0095],
  Proximal: [SHELL, 0.0104, 0.0094],
  Intermediate: [SHELL, 0.0094, 0.0086],
  Distal: [SHELL, 0.0086, 0.0076],
};

export class Figure {
  #face = new Face();

  constructor(rig) {
    Object.assign(this, buildSkeleton(rig.parents, rig.offsets));
    for (const [i, name] of rig.names.entries()) this.#dress(this.joints[i], name.replace(/^(left|right)/, ""));
    this.root.add(torso(SPINE.map((name) => this.joints[rig.names.indexOf(name)])));
  }

  /** Called after the joints have been turned. */
  show(face) {
    this.#face.show(face);
  }

  #dress(joint, name) {
    const end = joint.children[0]?.position;
    const add = (geometry, material, parent = joint) => {
      const mesh = new Mesh(geometry, material);
      mesh.castShadow = mesh.receiveShadow = true;
      parent.add(mesh);
    };
    const [material, ...radii] = LIMBS[name] ?? LIMBS[name.replace(/^(Index|Middle|Ring|Little)/, "")] ?? [];
    if (material) {
      const toCap = name.endsWith("Distal") ? 1 - radii[1] / end.length() : 1;
      add(limb(end.clone().multiplyScalar(toCap), radii, radii[0] < 0.02 ? 12 : 24), material);
    } else if (name === "hips") {
      add(loft(PELVIS, 3), DARK);
    } else if (name === "chest") {
      add(new TorusGeometry(0.047, 0.012, 12, 32).rotateX(Math.PI / 2 + 0.18).translate(0, 0.289, 0.002), TRIM);
    } else if (name === "Shoulder") {
      add(limb(end.clone().multiplyScalar(0.95), [0.03, 0.045, 0.05], 24), SUIT);
    } else if (name === "LowerArm") {
      add(limb(end.clone().multiplyScalar(0.8), [0.0375, 0.039, 0.034, 0.028], 24), SUIT);
      add(new TorusGeometry(0.025, 0.006, 10, 28).rotateY(Math.PI / 2).translate(0.85 * end.x, 0, 0), TRIM);
      add(limb(end.clone().multiplyScalar(0.15), [0.022, 0.019]).translate(0.85 * end.x, 0, 0), SHELL);
    } else if (name === "Hand") {
      add(loft(PALM, 2.7).rotateZ((-Math.sign(end.x) * Math.PI) / 2), SHELL);
    } else if (name === "head") {
      add(new SphereGeometry(1, 40, 28).scale(...SKULL).translate(...SKULL_CENTRE), SHELL);
      this.#face.scale.fromArray(SKULL);
      this.#face.position.fromArray(SKULL_CENTRE);
      joint.add(this.#face);
      for (const side of [-1, 1]) {
        add(new SphereGeometry(0.03).scale(0.5, 1, 1).translate(side * 0.104, 0.07, 0.01), TRIM);
      }
      add(hair(), SUIT);
    }
  }
}

/** One surface over the joints of the spine. Each point follows the two joints between which it lies. */
function torso(joints) {
  const places = joints.map((joint) => joint.getWorldPosition(new Vector3()));
  const geometry = loft(TORSO, 2.4).translate(...places.at(-1));
  const points = geometry.getAttribute("position");
  const [indices, weights] = [[], []];
  for (let i = 0; i < points.count; i++) {
    const lower = points.getY(i) < places[1].y ? 0 : 1;
    const share = MathUtils.smoothstep(points.getY(i), places[lower].y, places[lower + 1].y);
    indices.push(lower, lower + 1, 0, 0);
    weights.push(1 - share, share, 0, 0);
  }
  geometry.setAttribute("skinIndex", new Uint16BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new Float32BufferAttribute(weights, 4));
  const mesh = Object.assign(new SkinnedMesh(geometry, SUIT), {
    castShadow: true,
    receiveShadow: true,
    frustumCulled: false,
  });
  mesh.bind(new Skeleton(joints));
  return mesh;
}

/** A cap over the top and back of the skull, with its edge tucked in. */
function hair() {
  const ring = (radius, angle) => new Vector2(radius * Math.sin(angle), radius * Math.cos(angle));
  const outline = [ring(0.98, 1.54), ...Array.from({ length: 16 }, (_, i) => ring(1.06, 1.5 - i / 10))];
  const cap = new LatheGeometry(outline, 48).rotateX(-0.72);
  return cap.scale(...SKULL).translate(...SKULL_CENTRE);
}
