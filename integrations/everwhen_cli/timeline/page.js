// Tie the slider, the filter and the detail panel to the two drawings.

const axis = makeAxis(contents.facts, contents.now);
let shown = [], lit = [], moment = contents.now;

function quoted(quote) {
  const origin = html("p", "soft", `${quote.citation} · ${day(quote.at)}`);
  return html("blockquote", "", html("p", "", quote.text), origin);
}

function describeFact(fact) {
  const span = fact.to === null ? `Since ${day(fact.from)}` : `${day(fact.from)} to ${day(fact.to)}`;
  const notes = [span, fact.pinned && "pinned", !fact.quote && fact.citation].filter(Boolean);
  byId("detail").replaceChildren(
    html("h2", "", `${nameOf(fact.subject)} · ${fact.predicate} · ${fact.value}`),
    html("p", "soft", notes.join(" · ")),
    fact.quote ? quoted(fact.quote) : "",
  );
}

function describeEntity(entity) {
  const { name, mentions, quotes } = contents.entities[entity];
  const count = html("p", "soft", `Mentioned in ${counted(mentions, "record")}`);
  byId("detail").replaceChildren(html("h2", "", name), count, ...quotes.map(quoted));
}

function moveTo(at) {
  moment = Math.min(Math.max(at, axis.start), axis.end);
  byId("slider").value = moment;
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

function draw() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  shown = contents.facts.filter((fact) => {
    const text = `${nameOf(fact.subject)} ${fact.predicate} ${fact.value}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  lit = [...drawWindows(shown, axis, describeFact), ...drawGraph(shown, describeEntity)];
  moveTo(moment);
}

byId("scope").textContent = contents.scope;
byId("empty").hidden = contents.facts.length > 0;
byId("main").hidden = byId("filter").hidden = contents.facts.length === 0;
if (contents.facts.length) {
  const step = Math.ceil((axis.end - axis.start) / 1000);
  Object.assign(byId("slider"), { min: axis.start, max: axis.end, step });
  byId("slider").oninput = (event) => moveTo(Number(event.target.value));
  byId("date").oninput = (event) => moveToDay(event.target.value);
  byId("filter").oninput = draw;
  window.onhashchange = () => moveToDay(location.hash.slice(1));
  drawTicks(axis);
  draw();
  window.onhashchange();
  const current = contents.facts.filter((fact) => holds(fact, moment));
  describeFact(current.findLast((fact) => fact.quote) ?? current.at(-1) ?? contents.facts[0]);
}
