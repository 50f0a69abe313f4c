// Draw the entities and the facts between them.

const MOST_NODES = 36, MOST_LARGE_LABELS = 24, LABEL = 18, LINE_HEIGHT = 1.4;
const ruler = document.createElement("canvas").getContext("2d");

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

// A short label and its size. It is measured apart from the page, where the graph may be hidden.
function measured(name, fontSize) {
  const letters = [...name];
  const text = letters.length > LABEL ? `${letters.slice(0, LABEL - 1).join("")}…` : name;
  ruler.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return { text, fontSize, width: ruler.measureText(text).width + 8, height: fontSize * LINE_HEIGHT };
}

const labelAt = (x, y, { text, fontSize }) => svg("text", { x, y, "font-size": fontSize }, text);

// The best-connected first, each as near as there is room to where the layout wants it.
function placeNodes(wanted, facts, take) {
  const fontSize = wanted.size > MOST_LARGE_LABELS ? 12 : 15, nodes = new Map();
  for (const [entity, point] of wanted) {
    const own = facts.filter((fact) => fact.subject === entity || fact.object === entity);
    const r = Math.min(14, 4 + 2 * Math.sqrt(own.length + contents.entities[entity].mentions));
    const label = measured(nameOf(entity), fontSize);
    const box = take(around(point), { width: Math.max(label.width, 2 * r), height: label.height + 2 * r });
    if (!box) continue;
    const side = box.y < HEIGHT / 2 ? -1 : 1; // A label is on the side away from the middle.
    nodes.set(entity, { own, r, label, x: box.x, y: box.y - (side * label.height) / 2, labelY: box.y + side * r });
  }
  return nodes;
}

// Its label is left to the tooltip where there is no room for it.
function drawEdge(same, from, to, take) {
  const predicate = spaced(same[0].predicate), label = measured(predicate, 12);
  const box = take(along(from, to), { width: label.width, height: label.height });
  const line = svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  const edge = svg("g", { class: "edge" }, svg("title", {}, predicate), line, box ? labelAt(box.x, box.y, label) : "");
  return painted(edge, same[0].subject);
}

function drawNode(entity, { own, r, label, x, y, labelY }, onPick) {
  const node = svg(
    "g",
    { class: "node", tabindex: 0, role: "button" },
    svg("title", {}, nameOf(entity)),
    svg("circle", { cx: x, cy: y, r }),
    labelAt(x, labelY, label),
  );
  node.onclick = () => onPick(entity);
  node.onkeydown = (event) => event.key === "Enter" && onPick(entity);
  return painted(node, subjectColours.has(entity) ? entity : own[0].subject);
}

// Returns each edge and node with the facts that light it.
function drawGraph(facts, onPick) {
  const { chosen, total } = bestConnected(facts), take = makeSheet(), lit = [];
  const among = (entities) => facts.filter((fact) => entities.has(fact.subject) && entities.has(fact.object));
  const nodes = placeNodes(layOut([...chosen], among(chosen)), facts, take);
  for (const same of grouped(among(nodes), (fact) => `${fact.subject} ${fact.object} ${fact.predicate}`).values()) {
    lit.push([drawEdge(same, nodes.get(same[0].subject), nodes.get(same[0].object), take), same]);
  }
  for (const [entity, node] of nodes) lit.push([drawNode(entity, node, onPick), node.own]);
  byId("graph").replaceChildren(...lit.map(([element]) => element));
  byId("graph-note").textContent =
    nodes.size < total ? `${nodes.size} of ${total.toLocaleString("en")}; filter to see others` : "";
  return lit;
}
