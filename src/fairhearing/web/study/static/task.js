// Comforts for a task's page, which also works without them.
const form = document.getElementById("rating");
const questions = [...form.querySelectorAll("fieldset")];
document.getElementById("keys").hidden = questions.length === 0;

/** Answer the question in turn and move to the next. The last keeps the turn, to be corrected. */
function answer(number, focused) {
  const question =
    focused.closest("fieldset") ??
    questions.find((each) => !each.querySelector(":checked")) ??
    questions[0];
  const option = question?.querySelectorAll("input")[number - 1];
  if (!option) return;
  option.checked = true;
  const next = questions[questions.indexOf(question) + 1];
  (next?.querySelector(":checked") ?? next?.querySelector("input") ?? option).focus();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.matches("textarea")) return;
  const saves = key === "Enter" && !target.matches("a, button, summary");
  if (!saves && !/^[1-9]$/.test(key)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (saves) form.requestSubmit();
  else answer(Number(key), target);
});

// A short text stays in view while its questions scroll past. A long one would cover them.
const text = form.querySelector(".text");
const pin = () => text.classList.toggle("pinned", text.offsetHeight < 0.4 * innerHeight);
addEventListener("resize", pin);
pin();
