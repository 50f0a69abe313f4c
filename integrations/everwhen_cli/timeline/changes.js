// Draw how facts changed: as a list, and as two drawings under a date slider.

const axis = makeAxis(allFacts, contents.now);
let shown = [], lit = [], moment = contents.now;

const topicOf = (fact) => `${fact.subject} ${fact.predicate}`;

function heading(tag, ...names) {
  return html(tag, "", ...names.flatMap((name, n) => [n && " · ", remembered("bdi", "", name)]));
}

function describe(...parts) {
  byId("detail").replaceChildren(...parts.filter(Boolean));
  byId("detail").scrollTop = 0;
}

function describeFact(fact) {
  const title = heading("h2", nameOf(fact.subject), spaced(fact.predicate), fact.value);
  describe(title, html("p", "soft", `${spanOf(fact)} `, ...tagsOf(fact)), ...statementBody(fact));
}

function describeEntity(entity) {
  const { name, mentions, records: latest } = contents.entities[entity];
  const count = html("p", "soft", `Mentioned in ${counted(mentions, "record")}`);
  describe(heading("h2", name), count, ...latest.map((id) => quotation(id)));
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

// Returns how many topics have changed, and how much else is past.
function drawChanges() {
  shown = allFacts.filter(isSought);
  const links = shown.filter((fact) => fact.kind !== "instruction");
  lit = [...drawWindows(shown, axis, picking(describeFact)), ...drawGraph(links, picking(describeEntity))];
  moveTo(moment);
  const wanted = new Set(shown);
  const lastChange = (facts) => facts.reduce((last, fact) => Math.max(last, fact.to ?? -Infinity), -Infinity);
  const hasChanged = (fact) => fact.to !== null || fact.section === "changed";
  const topics = [...grouped(allFacts, topicOf).values()]
    .filter((facts) => facts.some(hasChanged) && facts.some((fact) => wanted.has(fact)))
    .sort((a, b) => lastChange(b) - lastChange(a));
  const topic = (facts) =>
    html(
      "div", "group",
      heading("h3", nameOf(facts[0].subject), spaced(facts[0].predicate)),
      paged(facts.sort((a, b) => a.from - b.from), (fact) => statementEntry(fact), FEW),
    );
  const past = (one) => statementEntry(one, one.when);
  return fill("changed", topics, topic, "No fact has changed yet.") + fill("past", inSection("past").reverse(), past);
}

function startChanges() {
  byId("drawings").hidden = allFacts.length === 0;
  if (!allFacts.length) return;
  const step = Math.ceil((axis.end - axis.start) / 1000);
  Object.assign(byId("slider"), { min: axis.start, max: axis.end, step });
  byId("slider").oninput = (event) => moveTo(Number(event.target.value));
  byId("date").oninput = (event) => moveToDay(event.target.value);
  drawTicks(axis);
  const current = allFacts.filter((fact) => holds(fact, moment));
  describeFact(current.findLast(isQuoted) ?? current.at(-1) ?? allFacts[0]);
}
