// Drives the game in headless Chromium. Usage: browser.mjs SITE FOLDER, with playwright-core installed in FOLDER.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { Log, SCREEN, play } from "./scenario.mjs";

const [site, folder] = process.argv.slice(2);
const { chromium } = createRequire(resolve(folder) + "/")("playwright-core");

const TYPES = {
  "/index.html": "text/html",
  "/gl.js": "text/javascript",
  "/store.js": "text/javascript",
  "/city.wasm": "application/wasm",
};
const server = createServer(({ url }, response) => {
  if (!TYPES[url]) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[url] }).end(readFileSync(site + url));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking"],
});
try {
  const page = await browser.newPage({ viewport: SCREEN });
  page.setDefaultTimeout(180_000);
  const log = new Log();
  page.on("pageerror", (error) => (log.failure ??= error));
  page.on("console", (message) => {
    if (message.type() === "error") log.failure ??= new Error(message.text());
    log.lines.push(message.text());
  });
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  await play({
    log,
    key: (key) => page.keyboard.press(key),
    move: (x, y) => page.mouse.move(x, y),
    down: () => page.mouse.down(),
    up: () => page.mouse.up(),
    wheel: (notches) => page.mouse.wheel(0, -100 * notches),
    resize: (width, height) => page.setViewportSize({ width, height }),
    screenshot: (path) => page.screenshot({ path }),
    restart: () => page.reload(),
    damageSave: () => page.evaluate(() => new Promise((done) => {
      indexedDB.open("pagemark-city").onsuccess = ({ target }) => {
        const saves = target.result.transaction("saves", "readwrite").objectStore("saves");
        saves.get("city").onsuccess = ({ target }) => saves.put(target.result.slice(0, 100_000), "city");
        saves.transaction.oncomplete = () => done();
      };
    })),
  }, folder);
} finally {
  await browser.close();
  server.close();
}
