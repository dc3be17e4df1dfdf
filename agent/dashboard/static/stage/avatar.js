// A user's own VRM. The server measures its body, and sends rotations that suit its proportions.
import { Group, MathUtils } from "../vendor/three.js";
import { GLTFLoader, VRMLoaderPlugin, VRMUtils } from "../vendor/vrm.js";

const LONGEST_STEP_S = 0.05; // for its hair and clothes, which fly apart on a longer one

/** `fitting` is the server's answer to the same bytes. */
export async function loadAvatar(bytes, rig, { scale, position, rest }) {
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const { vrm } = (await loader.parseAsync(bytes, "").catch(refuse)).userData;
  if (!vrm) refuse({ message: "it has no humanoid" });
  VRMUtils.rotateVRM0(vrm);
  vrm.scene.traverse((part) => {
    part.frustumCulled = false;
  });
  const root = new Group().add(vrm.scene);
  root.scale.setScalar(scale);
  root.position.fromArray(position);

  const joints = rig.names.map(() => new Group());
  const flip = vrm.meta.metaVersion === "0" ? -1 : 1; // a VRM 0.x faces the other way
  let updated = 0;
  return {
    root,
    joints,
    rest,
    vrm,
    update(seconds, { eyesLeft, eyesDown, ...weights }) {
      for (const [i, { quaternion: q }] of joints.entries()) {
        vrm.humanoid.getNormalizedBoneNode(rig.names[i])?.quaternion.set(flip * q.x, q.y, flip * q.z, q.w);
      }
      for (const [name, weight] of Object.entries(weights)) vrm.expressionManager?.setValue(name, weight);
      if (vrm.lookAt) {
        vrm.lookAt.yaw = MathUtils.radToDeg(eyesLeft);
        vrm.lookAt.pitch = MathUtils.radToDeg(eyesDown);
      }
      vrm.update(MathUtils.clamp(seconds - updated, 0, LONGEST_STEP_S));
      updated = seconds;
    },
    dispose: () => VRMUtils.deepDispose(vrm.scene),
  };
}

function refuse({ message }) {
  throw new Error(`it is not a VRM that the browser can read (${message}): export it again`);
}
