// A user's own GLB or VRM. The server says which of its nodes follow which joints, and which morphs make its face.
import { Group, MathUtils, Vector3 } from "../vendor/three.js";
import { GLTFLoader, VRMLoaderPlugin, VRMUtils } from "../vendor/vrm.js";
import { buildSkeleton } from "./skeleton.js";

const LONGEST_STEP_S = 0.05; // for its hair and clothes, which fly apart on a longer one

/** `fitting` is the server's answer to the same bytes. */
export async function loadAvatar(bytes, rig, { offsets, scale, position, maxEyes, binding }) {
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const { scene, parser, userData } = await loader.parseAsync(bytes, "").catch(({ message }) => {
    throw new Error(`the browser cannot read it (${message}): export it again`);
  });
  const nodes = await parser.getDependencies("node");
  scene.traverse((part) => {
    part.frustumCulled = false;
  });
  scene.quaternion.fromArray(binding.facing);
  scene.scale.setScalar(scale);
  scene.position.fromArray(position);

  const skeleton = buildSkeleton(rig.parents, offsets);
  const { root, joints } = skeleton;
  root.add(scene).updateMatrixWorld();
  for (const { node, joint } of binding.bones) joints[joint].attach(nodes[node]);
  const eyes = binding.eyes.map((node) => pivotFor(nodes[node], joints[rig.names.indexOf("head")]));
  const morphs = binding.morphs.map(({ node, ...morph }) => ({ ...morph, meshes: meshesOf(nodes[node], nodes) }));
  const { vrm } = userData;
  vrm?.springBoneManager?.setInitState();

  let shownAt = 0;
  return {
    ...skeleton,
    nodes,
    show(face, time) {
      const { eyeShare } = binding;
      for (const eye of eyes) eye.rotation.set(eyeShare * face.eyesDown, eyeShare * face.eyesLeft, 0, "YXZ");
      const [left, down] = [face.eyesLeft / maxEyes[0], face.eyesDown / maxEyes[1]];
      const channels = { ...face, lookLeft: left, lookRight: -left, lookDown: down, lookUp: -down };
      for (const morph of morphs) setMorph(morph, channels);
      const step = MathUtils.clamp(time - shownAt, 0, LONGEST_STEP_S);
      shownAt = time;
      root.updateMatrixWorld();
      vrm?.springBoneManager?.update(step);
      for (const material of vrm?.materials ?? []) material.update?.(step);
    },
    dispose: () => VRMUtils.deepDispose(root),
  };
}

/** A joint at the eye's own place, with the head's axes. */
function pivotFor(eye, head) {
  const pivot = new Group();
  pivot.position.copy(head.worldToLocal(eye.getWorldPosition(new Vector3())));
  head.add(pivot);
  return pivot.attach(eye);
}

/** A mesh of several primitives is loaded as a group, whose other children are nodes of their own. */
function meshesOf(node, nodes) {
  const parts = [node, ...node.children.filter((child) => !nodes.includes(child))];
  return parts.filter((part) => part.morphTargetInfluences);
}

function setMorph({ meshes, index, gains }, channels) {
  const weight = Object.entries(gains).reduce((sum, [name, gain]) => sum + gain * Math.max(0, channels[name]), 0);
  for (const mesh of meshes) mesh.morphTargetInfluences[index] = Math.min(1, weight);
}
