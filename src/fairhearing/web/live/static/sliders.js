// The sliders: a range and a number box for each parameter, kept in step.

const sliders = [...document.querySelectorAll(".slider")].map((element) => ({
  element,
  name: element.dataset.name,
  box: element.querySelector("[type=number]"),
  range: element.querySelector("[type=range]"),
  note: element.querySelector(".problem"),
}));

/** The value in use of every parameter. */
export const values = {};
/** The values that were set by hand, from which Set up starts. */
let edits = {};
let unsent = {};
let baseline = {};

/** The parameters that only shape the starting society. */
export const atSetup = sliders
  .filter(({ element }) => "atSetup" in element.dataset)
  .map(({ name }) => name);

/** Take a scenario's values, and count changes from there. */
export function load(parameters) {
  [baseline, edits] = [parameters, {}];
  for (const slider of sliders) move(slider, parameters[slider.name]);
  markChanges();
}

/** Undo what a scenario changed during its run. Returns the values that were set by hand. */
export function rewind() {
  unsent = {};
  follow({ ...baseline, ...edits });
  return { ...edits };
}

/** Show values that the run has taken up, unless a hand has moved their slider since. */
export function follow(parameters) {
  for (const slider of sliders) {
    const { name } = slider;
    if (name in parameters && !(name in unsent) && parameters[name] !== values[name]) {
      move(slider, parameters[name]);
    }
  }
  markChanges();
}

/** The sliders that a hand has moved since the last call. */
export function takeUnsent() {
  const moved = unsent;
  unsent = {};
  return moved;
}

/** What is wrong with the first box that holds a value out of range, if any does. */
export const problem = () => sliders.find(({ note }) => note.textContent)?.note.textContent;

export function wanted({ min, max, step }) {
  const [low, high] = [min, max].map((end) => Number(end).toLocaleString("en"));
  return `a ${step === "any" ? "" : "whole "}number from ${low} to ${high}`;
}

function move({ name, box, range, note }, value) {
  box.value = range.value = values[name] = value;
  note.textContent = "";
}

function markChanges() {
  const changed = sliders.filter(({ element, name }) =>
    element.classList.toggle("changed", values[name] !== baseline[name]),
  );
  const notice = document.querySelector("#changes");
  notice.hidden = changed.length === 0;
  notice.firstElementChild.textContent =
    changed.length === 1 ? `Changed: ${changed[0].name}.` : `${changed.length} parameters changed.`;
}

/** Call `onChange` whenever a hand moves a slider or types in its box. */
export function watch(onChange) {
  for (const { element, name, box, range, note } of sliders) {
    // On its way to 150, a box has held 1 and 15, and neither was meant.
    let beforeTyping;
    for (const event of ["focus", "change"]) {
      box.addEventListener(event, () => (beforeTyping = values[name]));
    }
    element.addEventListener("input", ({ target }) => {
      const { valid } = target.validity;
      const value = valid ? target.valueAsNumber : (beforeTyping ?? values[name]);
      note.textContent = valid ? "" : `${name} must be ${wanted(box)}, so it stays at ${value}.`;
      (target === box ? range : box).value = value;
      if (value !== values[name]) values[name] = edits[name] = unsent[name] = value;
      markChanges();
      onChange();
    });
  }
}

document.querySelector("#find").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element } of sliders) {
    const section = element.closest("details");
    if (!section) continue;
    const text = `${element.textContent} ${section.firstElementChild.textContent}`.toLowerCase();
    element.hidden = !words.every((word) => text.includes(word));
    section.open = words.length > 0;
  }
});
