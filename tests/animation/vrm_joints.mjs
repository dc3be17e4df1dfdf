// Puts frames of VMC bones on a VRM with three-vrm, as a receiver would, and prints where its nodes end up.
// Usage: node vrm_joints.mjs AVATAR.vrm normalised|original < '[{"LeftHand": [px, py, pz, x, y, z, w], ...}, ...]'
import { readFileSync } from "node:fs";
import { Vector3 } from "../../agent/dashboard/static/vendor/three.js";
import { GLTFLoader, VRMLoaderPlugin, VRMUtils } from "../../agent/dashboard/static/vendor/vrm.js";

const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
const { vrm } = (await loader.parseAsync(new Uint8Array(readFileSync(process.argv[2])).buffer, "")).userData;
const isOriginal = process.argv[3] === "original";
const flip = vrm.meta.metaVersion === "0" ? -1 : 1;
VRMUtils.rotateVRM0(vrm);

function vrmName(unity) {
  const name = unity.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
  return name[0].toLowerCase() + name.slice(1);
}

function pose(frame) {
  const nodes = {};
  for (const [unity, [px, py, pz, x, y, z, w]] of Object.entries(frame)) {
    const name = vrmName(unity);
    nodes[name] = vrm.humanoid.getRawBoneNode(name);
    if (name.endsWith("Distal")) nodes[name.replace("Distal", "End")] = nodes[name].children[0];
    const node = isOriginal ? nodes[name] : vrm.humanoid.getNormalizedBoneNode(name);
    node.quaternion.set(flip * x, -y, -flip * z, w);
    if (isOriginal) node.position.set(-px, py, pz);
  }
  if (!isOriginal) vrm.update(0);
  return Object.fromEntries(
    Object.entries(nodes).map(([name, node]) => [name, node.getWorldPosition(new Vector3()).toArray()]),
  );
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(pose)));
