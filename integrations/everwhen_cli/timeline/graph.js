// Lay out and draw the entities and the facts between them.

const WIDTH = 560, HEIGHT = 480, MOST_NODES = 36, MOST_LABELLED_EDGES = 24, LABEL = 18;

// More than a few dozen nodes can't be read, so the best-connected ones are drawn.
function bestConnected(facts) {
  const ends = grouped(facts.flatMap((fact) => [fact.subject, fact.object]), (entity) => entity);
  const weight = (fact) => ends.get(fact.subject).length * 2 + ends.get(fact.object).length;
  const chosen = new Set();
  for (const fact of [...facts].sort((a, b) => weight(b) - weight(a))) {
    if (chosen.size < MOST_NODES) chosen.add(fact.subject).add(fact.object);
  }
  return { chosen, total: ends.size };
}

// Stress majorisation: distances on the page follow distances in the graph. It has no
// randomness, so one store always gives one picture.
function layOut(entities, links) {
  const size = entities.length, place = new Map(entities.map((entity, n) => [entity, n]));
  const hops = entities.map((_, a) => entities.map((_, b) => (a === b ? 0 : Infinity)));
  for (const link of links) {
    const a = place.get(link.subject), b = place.get(link.object);
    if (a !== b) hops[a][b] = hops[b][a] = 1;
  }
  for (let via = 0; via < size; via++)
    for (const row of hops)
      for (let b = 0; b < size; b++) row[b] = Math.min(row[b], row[via] + hops[via][b]);
  const apart = Math.max(2, ...hops.flat().filter(Number.isFinite)) * 0.75 + 0.5;
  const points = entities.map((_, n) => ({
    x: Math.sqrt(n + 1) * Math.cos(n * 2.4),
    y: Math.sqrt(n + 1) * Math.sin(n * 2.4),
  }));
  for (let round = 0; round < 300; round++) {
    points.forEach((point, a) => {
      let x = 0, y = 0, total = 0;
      points.forEach((other, b) => {
        if (a === b) return;
        const wanted = Number.isFinite(hops[a][b]) ? hops[a][b] ** 0.8 : apart;
        const actual = Math.hypot(point.x - other.x, point.y - other.y) || 1e-6;
        const weight = 1 / wanted ** 2;
        x += weight * (other.x + (wanted * (point.x - other.x)) / actual);
        y += weight * (other.y + (wanted * (point.y - other.y)) / actual);
        total += weight;
      });
      if (total) Object.assign(point, { x: x / total, y: y / total });
    });
  }
  fit(points, "x", WIDTH, 64);
  fit(points, "y", HEIGHT, 34);
  return new Map(entities.map((entity, n) => [entity, points[n]]));
}

function fit(points, axis, length, margin) {
  const values = points.map((point) => point[axis]);
  const low = Math.min(...values), high = Math.max(...values);
  const scale = Math.min(170, (length - 2 * margin) / (high - low || 1));
  for (const point of points) point[axis] = length / 2 + (point[axis] - (low + high) / 2) * scale;
}

function shortened(text) {
  const letters = [...text];
  return letters.length > LABEL ? `${letters.slice(0, LABEL - 1).join("")}…` : text;
}

// Returns each edge and node with the facts that light it.
function drawGraph(facts, onPick) {
  const { chosen, total } = bestConnected(facts);
  const links = facts.filter((fact) => chosen.has(fact.subject) && chosen.has(fact.object));
  const points = layOut([...chosen], links), lit = [];
  for (const same of grouped(links, (f) => `${f.subject} ${f.object} ${f.predicate}`).values()) {
    const { subject, object, predicate } = same[0];
    const from = points.get(subject), to = points.get(object);
    const line = svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y });
    const middle = { x: 0.45 * from.x + 0.55 * to.x, y: 0.45 * from.y + 0.55 * to.y + 4 };
    const label = svg("text", middle, shortened(spaced(predicate)));
    lit.push([painted(svg("g", { class: "edge" }, line, label), subject), same]);
  }
  byId("graph").classList.toggle("crowded", lit.length > MOST_LABELLED_EDGES);
  for (const [entity, { x, y }] of points) {
    const own = facts.filter((fact) => fact.subject === entity || fact.object === entity);
    const r = Math.min(14, 4 + 2 * Math.sqrt(own.length + contents.entities[entity].mentions));
    const labelY = y < HEIGHT / 2 ? y - r - 5 : y + r + 14;
    const node = svg(
      "g",
      { class: "node", tabindex: 0, role: "button" },
      svg("title", {}, nameOf(entity)),
      svg("circle", { cx: x, cy: y, r }),
      svg("text", { x, y: labelY }, shortened(nameOf(entity))),
    );
    node.onclick = () => onPick(entity);
    node.onkeydown = (event) => event.key === "Enter" && onPick(entity);
    lit.push([painted(node, subjectColours.has(entity) ? entity : own[0].subject), own]);
  }
  byId("graph").replaceChildren(...lit.map(([element]) => element));
  byId("graph-note").textContent =
    chosen.size < total ? `${chosen.size} of ${total.toLocaleString("en")}; filter to see others` : "";
  return lit;
}
