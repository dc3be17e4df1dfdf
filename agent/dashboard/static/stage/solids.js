// Smooth solids for the figure.
import {
  BufferGeometry,
  CatmullRomCurve3,
  Float32BufferAttribute,
  LatheGeometry,
  Quaternion,
  Vector2,
  Vector3,
} from "../vendor/three.js";

const UP = new Vector3(0, 1, 0);

/** A solid through cross-sections [y, half width, half depth]. `squareness` 2 gives ellipses; more, rounded boxes. */
export function loft(sections, squareness = 2) {
  const [rows, columns] = [sections.length * 5, 36];
  const profile = new CatmullRomCurve3(sections.map(([y, width, depth]) => new Vector3(width, y, depth)));
  const bulge = (value) => Math.sign(value) * Math.abs(value) ** (2 / squareness);
  const [points, faces] = [[], []];
  for (const [row, { x, y, z }] of profile.getPoints(rows).entries()) {
    for (let column = 0; column < columns; column++) {
      const angle = (2 * Math.PI * column) / columns;
      points.push(x * bulge(Math.sin(angle)), y, z * bulge(Math.cos(angle)));
      const [here, next] = [row * columns + column, row * columns + ((column + 1) % columns)];
      if (row < rows) faces.push(here, next, next + columns, here, next + columns, here + columns);
    }
  }
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(points, 3)).setIndex(faces);
  geometry.computeVertexNormals();
  return geometry;
}

/** A limb from the origin to `end`, with round ends and evenly spaced `radii` between them. */
export function limb(end, radii, sides = 20) {
  const length = end.length();
  const cap = (radius, y, from) =>
    [0, 1, 2, 3, 4].map((step) => {
      const angle = from + (step * Math.PI) / 10;
      return new Vector2(radius * Math.cos(angle), y + radius * Math.sin(angle));
    });
  const shaft = new CatmullRomCurve3(
    radii.map((radius, i) => new Vector3(radius, (length * i) / (radii.length - 1), 0)),
  );
  const outline = [
    ...cap(radii[0], 0, -Math.PI / 2),
    ...shaft.getPoints(4 * radii.length - 7).map(({ x, y }) => new Vector2(x, y)),
    ...cap(radii.at(-1), length, Math.PI / 10),
  ];
  return new LatheGeometry(outline, sides).applyQuaternion(
    new Quaternion().setFromUnitVectors(UP, end.clone().normalize()),
  );
}
