// Draw how facts changed: as a list, and as two drawings under a date slider.

const axis = makeAxis(contents.facts, contents.now);
let shown = [], lit = [], moment = contents.now;

const topicOf = (fact) => `${nameOf(fact.subject)} · ${spaced(fact.predicate)}`;

function describe(...parts) {
  byId("detail").replaceChildren(...parts.filter(Boolean));
  byId("detail").scrollTop = 0;
}

function describeFact(fact) {
  describe(html("h2", "", `${topicOf(fact)} · ${fact.value}`), html("p", "soft", factSpan(fact)), ...factBody(fact));
}

function describeEntity(entity) {
  const { name, mentions, messages } = contents.entities[entity];
  const count = html("p", "soft", `Mentioned in ${counted(mentions, "record")}`);
  describe(html("h2", "", name), count, ...messages.map((place) => quotation(place)));
}

// The detail may be hundreds of tab stops away, or off a narrow screen. Escape leads back.
const picking = (show) => (picked) => {
  const from = document.activeElement;
  show(picked);
  byId("detail").onkeydown = (event) => event.key === "Escape" && from.focus();
  byId("detail").focus();
};

function moveTo(at) {
  moment = Math.min(Math.max(at, axis.start), axis.end);
  byId("slider").value = moment;
  byId("slider").setAttribute("aria-valuetext", day(moment));
  if (document.activeElement !== byId("date")) byId("date").value = day(moment);
  byId("cursor").style.setProperty("--at", axis.share(moment));
  const holding = new Set(shown.filter((fact) => holds(fact, moment)));
  for (const [element, facts] of lit) {
    element.classList.toggle("holds", facts.some((fact) => holding.has(fact)));
  }
  byId("summary").textContent =
    `${holding.size.toLocaleString("en")} of ${counted(shown.length, "fact")} true on ${day(moment)}`;
}

// A typed date stands for the end of that day, so that what began on it shows.
function moveToDay(text) {
  const at = Date.parse(`${text}T23:59:59.999Z`);
  if (!Number.isNaN(at)) moveTo(at);
}

// Returns how many topics have changed.
function drawChanges(matches) {
  shown = contents.facts.filter((fact) => matches(factText(fact)));
  const links = shown.filter((fact) => !isInstruction(fact));
  lit = [...drawWindows(shown, axis, picking(describeFact)), ...drawGraph(links, picking(describeEntity))];
  moveTo(moment);
  const wanted = new Set(shown);
  const lastChange = (facts) => facts.reduce((last, fact) => Math.max(last, fact.to ?? -Infinity), -Infinity);
  const topics = [...grouped(contents.facts, topicOf)]
    .filter(([, facts]) => facts.some((fact) => fact.to !== null) && facts.some((fact) => wanted.has(fact)))
    .sort(([, a], [, b]) => lastChange(b) - lastChange(a));
  const topic = ([name, facts]) =>
    html("div", "group", html("h3", "", name), paged(facts, (fact) => factEntry(fact, ""), FEW));
  return fill("changed", topics, topic, "No fact has changed yet.");
}

function startChanges() {
  byId("drawings").hidden = contents.facts.length === 0;
  if (!contents.facts.length) return;
  const step = Math.ceil((axis.end - axis.start) / 1000);
  Object.assign(byId("slider"), { min: axis.start, max: axis.end, step });
  byId("slider").oninput = (event) => moveTo(Number(event.target.value));
  byId("date").oninput = (event) => moveToDay(event.target.value);
  drawTicks(axis);
  const current = contents.facts.filter((fact) => holds(fact, moment));
  describeFact(current.findLast((fact) => fact.sentence) ?? current.at(-1) ?? contents.facts[0]);
}
