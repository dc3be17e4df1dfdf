// The rig's joints, which the player turns and to which a figure's or an avatar's parts are attached.
import { Group } from "../vendor/three.js";

/** `offsets` has each joint's place relative to its parent, and the hips' place on the stage. */
export function buildSkeleton(parents, offsets) {
  const joints = offsets.map((offset) => {
    const joint = new Group();
    joint.position.fromArray(offset);
    return joint;
  });
  for (const [i, parent] of parents.entries()) joints[parent]?.add(joints[i]);
  return { root: new Group().add(joints[0]), joints, hipsAtRest: joints[0].position.clone() };
}
