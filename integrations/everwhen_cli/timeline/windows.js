// Draw the time axis, and each fact's validity window along it.

function makeAxis(facts, now) {
  let first = now, last = now;
  for (const fact of facts) {
    first = Math.min(first, fact.from);
    last = Math.max(last, fact.to ?? fact.from);
  }
  const span = Math.max(last - first, DAY);
  const start = Math.floor(first - span * 0.02), end = Math.ceil(last + span * 0.1);
  return { start, end, share: (at) => (at - start) / (end - start) };
}

function tickMarks({ start, end }) {
  const days = (end - start) / DAY, marks = [];
  if (days < 100) {
    const step = Math.ceil(days / 6) * DAY;
    for (let at = Math.ceil(start / DAY) * DAY; at < end; at += step) marks.push([at, day(at)]);
    return marks;
  }
  const months = [1, 2, 3, 6].find((n) => days / 30 / n < 8) ?? 12 * Math.ceil(days / 365 / 8);
  const date = new Date(start);
  date.setUTCMonth(0, 1);
  date.setUTCHours(0, 0, 0, 0);
  const month = months < 12 ? "short" : undefined;
  for (; date < end; date.setUTCMonth(date.getUTCMonth() + months)) {
    const label = date.toLocaleDateString("en", { timeZone: "UTC", year: "numeric", month });
    if (date >= start) marks.push([date.getTime(), label]);
  }
  return marks;
}

function drawTicks(axis) {
  for (const [at, label] of tickMarks(axis)) {
    const tick = html("span", "", label);
    tick.style.left = `${100 * axis.share(at)}%`;
    if (axis.share(at) < 0.97) byId("ticks").append(tick);
  }
}

// Values that hold at once, such as likes, each need a lane of their own.
function lanesOf(facts) {
  const lanes = [];
  for (const fact of [...facts].sort((a, b) => a.from - b.from)) {
    const free = lanes.find((lane) => (lane.at(-1).to ?? Infinity) <= fact.from);
    if (free) free.push(fact);
    else lanes.push([fact]);
  }
  return lanes;
}

// Returns each bar with the facts that light it.
function drawWindows(facts, axis, onPick) {
  const lit = [], rows = document.createDocumentFragment();
  const barOf = (fact) => {
    const bar = html("button", fact.to === null ? "window open" : "window", fact.value);
    Object.assign(bar, { title: fact.value, dir: "auto" });
    bar.style.left = `${100 * axis.share(fact.from)}%`;
    bar.style.width = `${100 * (axis.share(fact.to ?? axis.end) - axis.share(fact.from))}%`;
    bar.onclick = () => onPick(fact);
    lit.push([bar, [fact]]);
    return bar;
  };
  for (const [subject, own] of grouped(facts, (fact) => fact.subject)) {
    const group = painted(html("div", "", html("h3", "subject", remembered("bdi", "", nameOf(subject)))), subject);
    for (const [predicate, values] of grouped(own, (fact) => fact.predicate)) {
      const lanes = lanesOf(values).map((lane) => html("div", "lane", ...lane.map(barOf)));
      const label = html("div", "predicate", remembered("bdi", "", spaced(predicate)));
      group.append(html("div", "row", label, html("div", "", ...lanes)));
    }
    rows.append(group);
  }
  byId("rows").replaceChildren(rows);
  return lit;
}
