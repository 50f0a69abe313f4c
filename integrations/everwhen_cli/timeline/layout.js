// Find a place for each node and label of the graph, so that none covers another.

const WIDTH = 560, HEIGHT = 480;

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

// Hands out boxes that overlap no box which it gave before. A box is its centre and its size.
function makeSheet() {
  const taken = [];
  const isInside = ({ x, y, width, height }) =>
    x >= width / 2 && x <= WIDTH - width / 2 && y >= height / 2 && y <= HEIGHT - height / 2;
  const overlap = (a, b) =>
    Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
  return function take(points, size) {
    for (const point of points) {
      const box = { ...point, ...size };
      if (isInside(box) && !taken.some((other) => overlap(box, other))) {
        taken.push(box);
        return box;
      }
    }
    return null;
  };
}

// Points ever further from one, until the whole sheet is covered.
function* around({ x, y }) {
  for (let n = 0; 4 * Math.sqrt(n) < Math.hypot(WIDTH, HEIGHT); n++) {
    yield { x: x + 4 * Math.sqrt(n) * Math.cos(n * 2.4), y: y + 4 * Math.sqrt(n) * Math.sin(n * 2.4) };
  }
}

function along(from, to) {
  const shares = [0.55, 0.45, 0.65, 0.35, 0.75, 0.25];
  return shares.map((share) => ({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) }));
}
