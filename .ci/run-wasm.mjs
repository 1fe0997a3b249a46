// Runs a test program built for wasm32-unknown-unknown. It cannot print, so a failure shows as a trap
// whose stack names the test.
import { readFileSync } from "node:fs";

Error.stackTraceLimit = 100;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
