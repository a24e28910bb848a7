// Runs the compiled test under Node's WASI. A failed assertion ends it with a trap.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1" });
const { instance } = await WebAssembly.instantiate(readFileSync("build/test.wasm"), wasi.getImportObject());
wasi.start(instance);
console.log("ok");
