// Everything from the server is set as text, never as markup.

const SPEECH = {
  act: "It reads as an act: it commits a microaggression.",
  recall: "It reads as a recall: it recounts a microaggression.",
  neither: "It reads as neither an act nor a recall.",
};
// Smaller weights than this are not stretched to full colour.
const FAINT = 0.1;

const byId = (id) => document.getElementById(id);
let asking;

function element(tag, children, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row(name, ...cells) {
  return element("tr", [Object.assign(element("th", [name]), { scope: "row" }), ...cells]);
}

function scoreCell(name, score) {
  const meter = Object.assign(element("meter", []), { value: score, ariaLabel: name });
  return element("td", [meter, score.toFixed(2)], "score");
}

function verdict({ flagged, reason }) {
  return flagged === null ? `no score: ${reason}` : flagged ? "flags it" : "passes it";
}

function opinionRow(opinion) {
  const { name, score, flagged, threshold, sentence } = opinion;
  const said = element("td", [verdict(opinion)], flagged ? "flagged" : "");
  if (score === null) return row(name, Object.assign(said, { colSpan: 4 }));
  const fired = element("td", [sentence?.text ?? ""], "sentence");
  return row(name, said, scoreCell(name, score), element("td", [threshold.toFixed(2)]), fired);
}

function showWords(text, words) {
  const characters = [...text]; // The server counts code points.
  const strongest = Math.max(FAINT, ...words.map(({ weight }) => Math.abs(weight)));
  const pieces = [];
  let done = 0;
  for (const { word, start, end, weight } of words) {
    if (Math.abs(weight) < strongest / 10) continue;
    const mark = element("mark", [word], weight > 0 ? "towards" : "against");
    mark.style.setProperty("--weight", Math.abs(weight) / strongest);
    mark.title = weight.toFixed(2);
    pieces.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  byId("words").replaceChildren(...pieces, characters.slice(done).join(""));
  byId("legend").hidden = pieces.length === 0;
}

function show(text, hearing) {
  const { moderators, attributes, speech, guard } = hearing;
  const deciding = moderators.find(({ name }) => name === hearing.decided_by);
  showWords(text, []);
  byId("quoting").hidden = !hearing.quotes_abuse || deciding.flagged;
  // Like the classifier of acts, the guard reads English only.
  byId("speech-section").hidden = byId("guard-section").hidden = speech === null;
  byId("attributes-section").hidden = Object.keys(attributes).length === 0;
  byId("moderators").replaceChildren(...moderators.map(opinionRow));
  byId("speech").replaceChildren(
    ...Object.keys(speech ? SPEECH : {}).map((name) => row(name, scoreCell(name, speech[`p_${name}`]))),
  );
  byId("attributes").replaceChildren(
    ...Object.entries(attributes).map(([key, score]) => {
      const name = key.toLowerCase().replace("_", " ");
      return row(name, scoreCell(name, score));
    }),
  );
  byId("guard").textContent = `${guard.block ? "Blocked" : "Allowed"}. ${guard.reason}`;
  byId("hearing").hidden = false;
  const names = new Intl.DisplayNames("en", { type: "language" });
  const languages = [hearing.language, ...hearing.other_languages].map((code) => names.of(code));
  const written = `${languages}` === "English" ? "" : `It is in ${languages.join(" and ")}.`;
  const reading = speech ? SPEECH[speech.label] : "";
  return `${deciding.name} ${verdict(deciding)}. ${written} ${reading}`;
}

async function ask(text, explain, signal) {
  const key = byId("key")?.value.trim();
  if (key && /[^ -~]/.test(key)) throw new Error("That is not one of this server's keys.");
  const response = await fetch("v1/hearing", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ text, explain, do_not_store: true }),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running, and try again.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw new Error(reply?.detail ?? `The server answered with the error ${response.status}.`);
}

function requireJudgeable(text) {
  const [length, longest] = [[...text].length, Number(byId("comment").dataset.longest)];
  if (!text.trim()) throw new Error("Type a comment first.");
  if (length > longest) {
    const [has, may] = [length, longest].map((number) => number.toLocaleString("en"));
    throw new Error(`It has ${has} characters, and this page takes ${may}. Shorten it.`);
  }
}

// The weights take far longer than the verdict, so they follow it, and may fail without it.
async function weigh(text, signal) {
  byId("weighing").textContent = "Weighing the words…";
  try {
    const { words } = await ask(text, true, signal);
    showWords(text, words ?? []);
    const none = words ? "No word stands out." : "A remote moderator's words are not weighed.";
    byId("weighing").textContent = byId("legend").hidden ? none : "";
  } catch (error) {
    if (!signal.aborted) byId("weighing").textContent = `No words are marked. ${error.message}`;
  }
}

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = byId("comment").value;
  asking?.abort(); // The server then stops its work on the last comment.
  const { signal } = (asking = new AbortController());
  byId("status").textContent = "Judging…";
  byId("hearing").hidden = true;
  try {
    requireJudgeable(text);
    byId("status").textContent = show(text, await ask(text, false, signal));
    await weigh(text, signal);
  } catch (error) {
    if (!signal.aborted) byId("status").textContent = `No verdict. ${error.message}`;
  }
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    byId("comment").value = button.dataset.example;
    byId("ask").requestSubmit();
  });
}
