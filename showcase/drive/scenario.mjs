// Plays the real game with real input, and fails unless each step has its effect.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export const SCREEN = { width: 1280, height: 800 };
const SLIDER = { start: 270, middle: 660, end: 1055, y: 742 };
const UNDO_BUTTON = [785, 704];

// The lines that the game has logged.
export class Log {
  lines = [];
  failure = null;

  async next(pattern) {
    for (const deadline = Date.now() + 180_000; Date.now() < deadline; await sleep(10)) {
      if (this.failure) throw this.failure;
      const index = this.lines.findIndex((line) => pattern.test(line));
      if (index >= 0) return this.lines.splice(0, index + 1).at(-1);
    }
    throw new Error(`the game never logged ${pattern}, but only:\n${this.lines.join("\n")}`);
  }
}

// `game` has a `log`, and `key`, `move`, `down`, `up`, `wheel`, `resize`, `screenshot`, `restart` and `damageSave`.
export async function play(game, folder) {
  // The key I logs the state at the end of a frame, so this also waits for the input before it.
  const state = async () => {
    await game.key("i");
    return JSON.parse((await game.log.next(/"entities"/)).match(/\{.*\}/)[0]);
  };
  const after = async (input, ...args) => {
    await game[input](...args);
    return state();
  };
  const until = async (what, holds) => {
    let now;
    for (const deadline = Date.now() + 120_000; !holds((now = await state())); ) {
      assert(Date.now() < deadline, `${what} never came: ${JSON.stringify(now)}`);
    }
    return now;
  };
  const drag = async (from, ...path) => {
    await after("move", ...from);
    await after("down");
    for (const point of path) await after("move", ...point);
    return after("up");
  };
  const fileJob = async (key) => {
    await game.key(key);
    return until("the end of a save or load", (it) => !it.notice.endsWith("…"));
  };
  const world = ({ entities, residents, tick }) => ({ entities, residents, tick });

  const magick = (...args) => execFileSync("convert", [...args, "info:"], { encoding: "utf8" });
  const shot = async (name) => {
    // A report comes before its frame is on the screen.
    const { ms } = (await state(), await state());
    const file = `${folder}/${name}.png`;
    await game.screenshot(file);
    assert(Number(magick(file, "-format", "%k")) > 300, `${name} is nearly blank`);
    console.log(`${file}: city ${ms[0]} ms, painting ${ms[1]} ms, frame ${ms[2]} ms`);
    return file;
  };
  // A hash of the pixels that no panel covers.
  const picture = async (name) => magick(await shot(name), "-crop", "600x500+340+60", "-format", "%#");

  await game.log.next(/ready/);
  await game.move(640, 400);
  const first = await until("traffic", (it) => it.tick > 90);
  assert.equal(first.entities, 1_000_000);
  assert.equal(first.detail, "Street");
  await shot("01-street");
  assert.match((await fileJob("l")).notice, /^Could not load/);
  assert.equal((await after("key", "Space")).playing, false);

  const panned = await drag([700, 300], [600, 350], [570, 352]);
  assert(Math.abs(panned.centre[0] - first.centre[0] - 130 / first.zoom) < 0.1, "a drag pans");
  assert(Math.abs(panned.centre[1] - first.centre[1] + 52 / first.zoom) < 0.1, "a drag pans");
  assert.equal(panned.selected, "");

  const details = new Set();
  for (let notch = 0; notch < 9; notch++) {
    details.add((await after("wheel", -1)).detail);
    if (notch === 2 || notch === 4 || notch === 8) await shot(`02-zoom-${notch}`);
  }
  assert.deepEqual([...details], ["Street", "Blocks", "Map"]);
  const overview = await after("key", "m");
  assert(overview.zoom < 0.4 && overview.quads === 0, "M shows the whole city from the map");
  const wholeMap = await picture("03-whole-city");
  await after("key", "6");
  assert((await drag([500, 200], [640, 330])).entities < 980_000, "a district is demolished");
  await after("key", "Escape");
  assert.notEqual(await picture("04-district-gone"), wholeMap);
  assert.deepEqual(world(await after("key", "z")), world(overview));
  assert.equal(await picture("05-district-back"), wholeMap);
  await after("key", "m");
  assert((await after("wheel", 1)).zoom > first.zoom, "the wheel zooms in");

  const untouched = await state();
  const untouchedPicture = await picture("06-untouched");
  await after("key", "6");
  assert.deepEqual(world(await drag([100, 100], [400, 300])), world(untouched), "a panel shields the map");
  const cleared = await drag([500, 120], [780, 330]);
  assert(cleared.entities < untouched.entities && cleared.residents < untouched.residents, "a drag demolishes");
  await after("key", "4");
  const built = await drag([500, 120], [700, 330]);
  assert(built.entities > cleared.entities && built.residents > cleared.residents, "a drag builds");
  await after("key", "1");
  const builtPicture = await picture("07-built");
  assert.notEqual(builtPicture, untouchedPicture);

  let selected = "";
  for (let step = 0; step < 8 && selected !== "tower"; step++) {
    ({ selected } = await drag([530 + 20 * step, 150 + 20 * step]));
  }
  assert.equal(selected, "tower");
  await shot("08-selected");
  assert.equal((await after("key", "Delete")).entities, built.entities - 1);
  assert.deepEqual(world(await after("key", "z")), world(built));
  assert.deepEqual(world(await drag(UNDO_BUTTON)), world(cleared));
  assert.deepEqual(world(await after("key", "z")), world(untouched));
  assert.equal(await picture("09-undone"), untouchedPicture);
  assert.deepEqual(world(await after("key", "y")), world(cleared));
  assert.deepEqual(world(await after("key", "y")), world(built));
  assert.equal(await picture("10-redone"), builtPicture);

  await after("key", "Space");
  await until("more traffic", (it) => it.tick > built.tick + 60);
  const newest = await after("key", "Space");
  const newestPicture = await picture("11-newest");
  const oldest = await drag([SLIDER.end, SLIDER.y], [SLIDER.middle, SLIDER.y], [SLIDER.start, SLIDER.y]);
  assert.deepEqual([oldest.tick, oldest.entities], [0, 1_000_000]);
  const between = await drag([SLIDER.middle, SLIDER.y]);
  assert(between.tick > 0 && between.tick < newest.tick, "the slider stops halfway");
  assert.notEqual(await picture("12-scrubbed"), newestPicture);
  assert.deepEqual(world(await drag([SLIDER.middle, SLIDER.y], [SLIDER.end + 40, SLIDER.y])), world(newest));
  assert.equal(await picture("13-scrubbed-back"), newestPicture);

  assert.match((await fileJob("s")).notice, /^Saved/);
  await game.restart();
  await game.log.next(/ready/);
  await after("move", 640, 400);
  assert.equal((await after("key", "Space")).entities, 1_000_000);
  assert.deepEqual(world(await fileJob("l")), world(newest));
  await shot("14-loaded");
  await game.damageSave();
  const refused = await fileJob("l");
  assert.match(refused.notice, /^Could not load.*cut short/);
  assert.deepEqual(world(refused), world(newest));

  // Enough edits of the whole city fill history, which then forgets the oldest.
  await after("key", "Space");
  await until("a moment to forget", (it) => it.tick > newest.tick + 12);
  await after("key", "Space");
  let full = await after("key", "m");
  for (let round = 0; full.oldest === newest.tick; round++) {
    assert(round < 6, "history keeps to its budget");
    await after("key", "6");
    assert.equal((await drag([290, 10], [990, 660])).entities, 30_000);
    await after("key", "3");
    full = await drag([290, 10], [990, 660]);
  }
  assert.equal((await after("key", "z")).entities, 30_000);
  assert.deepEqual(world(await after("key", "y")), world(full));
  await after("key", "m");

  await game.resize(600, 520);
  await until("the new size", (it) => it.screen[0] === 600 && it.screen[1] === 520);
  await shot("15-small");
  console.log("Every step had its effect.");
}
