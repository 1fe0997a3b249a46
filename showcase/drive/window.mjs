// Drives the desktop game with xdotool. Usage, under Xvfb: window.mjs PROGRAM FOLDER
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, truncateSync } from "node:fs";
import { createInterface } from "node:readline";
import { Log, play } from "./scenario.mjs";

const [program, folder] = process.argv.slice(2);
const save = `${folder}/city.save`;
mkdirSync(folder, { recursive: true });
rmSync(save, { force: true });

const log = new Log();
let child;
function start() {
  child = spawn(program, ["--file", save], { stdio: ["ignore", "inherit", "pipe"] });
  createInterface(child.stderr).on("line", (line) => log.lines.push(line));
  child.on("close", (code) => (log.failure = new Error(`the game ended with ${code}:\n${log.lines.join("\n")}`)));
}

const xdotool = (...args) => execFileSync("xdotool", args.map(String));
const onWindow = (command, ...args) => xdotool("search", "--name", "pagemark city", command, "%1", ...args);

start();
try {
  // With no window manager, the window is at the origin, and keys go to what is under the pointer.
  await play({
    log,
    key: (key) => xdotool("key", key === "Space" ? "space" : key),
    move: (x, y) => xdotool("mousemove", x, y),
    down: () => xdotool("mousedown", 1),
    up: () => xdotool("mouseup", 1),
    wheel: (notches) => xdotool("click", notches > 0 ? 4 : 5),
    resize(width, height) {
      xdotool("mousemove", width / 2, height / 2);
      onWindow("windowsize", width, height);
    },
    screenshot: (file) => execFileSync("import", ["-window", "root", file]),
    async restart() {
      child.kill();
      await once(child, "close");
      log.failure = null;
      start();
    },
    damageSave: () => truncateSync(save, 100_000),
  }, folder);
} finally {
  child.kill();
}
