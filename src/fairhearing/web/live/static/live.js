// The buttons, and the loop that asks the server for ticks.

import * as sliders from "./sliders.js";
import { WORLDS, show } from "./view.js";

const MOST_TICKS_A_FRAME = 100;

const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);

let run = null;
let seed = byId("seed").valueAsNumber;
let going = false;
let queue = Promise.resolve();
let setupWaiting = false;

async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server has stopped. Run fairhearing simulate --live again.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

/** Do one thing at a time, in the order asked, so that no frame is lost or drawn out of turn. */
function enqueue(task) {
  queue = queue.then(task).then(refresh, (error) => {
    going = false;
    refresh();
    byId("notice").textContent = error.message;
  });
  return queue;
}

const hasEnded = () => WORLDS.every((world) => run[world].view.ending);

/** Whether the controls hold values that this run can no longer take up. */
function needsSetUp() {
  const { ending, parameters } = run.moderated.view;
  const fixed = ending ? Object.keys(parameters) : sliders.atSetup;
  return seed !== run.seed || fixed.some((name) => sliders.values[name] !== parameters[name]);
}

function notice() {
  const box = byId("seed");
  if (!box.validity.valid) return `The seed must be ${sliders.wanted(box)}, so it stays at ${seed}.`;
  const stale = run.started && needsSetUp();
  const advice = "Press Set up to run the new values. Until then they are not shown or saved.";
  return sliders.problem() ?? (stale ? advice : "");
}

function refresh() {
  const over = !run || hasEnded();
  going &&= !over;
  byId("go").textContent = going ? "Pause" : "Go";
  for (const id of ["go", "once", "five"]) byId(id).disabled = over;
  byId("save").disabled = !run;
  if (!run) return;
  byId("notice").textContent = notice();
  show(run, sliders.values, model);
}

function setUp() {
  going = false;
  if (setupWaiting) return;
  setupWaiting = true;
  enqueue(async () => {
    setupWaiting = false;
    const request = { scenario: byId("scenario").selectedIndex, parameters: sliders.rewind(), seed };
    const frame = await (await post("societies", request)).json();
    run = { key: frame.key, groups: frame.groups, seed: request.seed, started: false };
    for (const world of WORLDS) run[world] = { history: [] };
    takeIn(frame);
  });
}

function takeIn(frame) {
  run.moderatedFrom = frame.moderated_from;
  for (const world of WORLDS) {
    run[world].view = frame[world];
    run[world].history.push(...frame[world].monitors);
  }
}

function advance(ticks) {
  return enqueue(async () => {
    run.started = true;
    const before = run.moderated.view.parameters;
    const parameters = sliders.takeUnsent();
    takeIn(await (await post(`societies/${run.key}/ticks`, { parameters, ticks })).json());
    // A scenario can make changes of its own as it runs.
    const now = Object.entries(run.moderated.view.parameters);
    sliders.follow(Object.fromEntries(now.filter(([name, value]) => value !== before[name])));
  });
}

/** Keep to the chosen speed: a slow screen gets more ticks a frame, not a slower society. */
async function keepGoing(token) {
  let owed = 1;
  let before = performance.now();
  while (going === token) {
    if (owed >= 1) await advance(Math.min(Math.floor(owed), MOST_TICKS_A_FRAME));
    await new Promise(requestAnimationFrame);
    const now = performance.now();
    owed = (owed % 1) + (Math.min(now - before, 250) / 1000) * byId("speed").value;
    before = now;
  }
}

const chosen = () => model.scenarios[byId("scenario").selectedIndex];

function loadScenario() {
  byId("explanation").textContent = chosen().description;
  sliders.load(chosen().parameters);
  setUp();
}

function chooseScenario() {
  byId("seed").value = seed = chosen().seed ?? seed;
  loadScenario();
}

async function save() {
  const response = await post(`societies/${run.key}/scenario`, { parameters: sliders.takeUnsent() });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "my-scenario.toml" }).click();
}

/** Before the first tick, any change takes effect at once. */
function changed() {
  if (run?.started) refresh();
  else setUp();
}

function step(ticks) {
  going = false;
  advance(ticks);
}

byId("go").addEventListener("click", () => {
  // A token for each press, so that a quick pause and restart cannot leave two loops running.
  going = going ? false : Symbol();
  refresh();
  if (going) keepGoing(going);
});
byId("setup").addEventListener("click", setUp);
byId("once").addEventListener("click", () => step(1));
byId("five").addEventListener("click", () => step(5));
byId("scenario").addEventListener("change", chooseScenario);
byId("restore").addEventListener("click", chooseScenario);
byId("save").addEventListener("click", () => enqueue(save));
byId("seed").addEventListener("input", ({ target }) => {
  if (target.validity.valid) seed = target.valueAsNumber;
  changed();
});
addEventListener("resize", refresh);
sliders.watch(changed);
loadScenario();
