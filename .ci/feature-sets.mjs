// Reads `cargo metadata`, and prints each distinct set of pagemark's features on a line.
import { readFileSync } from "node:fs";

const { features } = JSON.parse(readFileSync(0)).packages.find(({ name }) => name === "pagemark");
const names = Object.keys(features).filter((name) => name !== "default");
const subsets = names.reduce((sets, name) => sets.flatMap((set) => [set, [...set, name]]), [[]]);

// A set that leaves out a feature that it implies builds the same code as a larger one.
const implied = (set) => set.flatMap((name) => features[name]).filter((name) => names.includes(name));
for (const set of subsets.filter((set) => implied(set).every((name) => set.includes(name)))) {
  console.log(set.join(","));
}
