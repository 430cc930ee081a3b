// A key presses the button that names it. The page works without this.
let answered = false;

// A second key, pressed before the next comment shows, must not overrule the first.
addEventListener("submit", () => (answered = true));
addEventListener("pageshow", () => (answered = false));
addEventListener("keydown", (event) => {
  if (answered || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`)?.click();
});
