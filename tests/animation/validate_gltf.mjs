// Prints the codes of the errors and warnings that Khronos's validator finds in each file.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const WARNING = 1;
const found = [];
for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  const codes = issues.messages.filter(({ severity }) => severity <= WARNING).map(({ code }) => code);
  found.push({ errors: issues.numErrors, codes });
}
console.log(JSON.stringify(found));
