// Match what is typed in the search box, and light it in remembered text.

const PLAIN_LETTERS = { ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };
const CITATION = /^[[(]?(?:#([a-z2-7]{3,10}(?:\.\d+)?)|([a-z2-7]{10}(?:\.\d+)?))[\]),.;:]*$/;
const LINE_RANGE = /^\[?(.+\.\w+):\d+-\d+\]?$/;
const MOST_LIT = 200; // Places of one word in one text.

// Case, accents and the shape of quotes and dashes make no difference.
const folded = (text) =>
  text
    .replace(/[‘’ʼ`´]/g, "'").replace(/[“”„]/g, '"').replace(/[‐-―]/g, "-")
    .normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
    .replace(/[ßςøłđıæœ]/g, (letter) => PLAIN_LETTERS[letter]);

const foldings = new Map();

function foldedOnce(text) {
  if (!foldings.has(text)) foldings.set(text, folded(text));
  return foldings.get(text);
}

// Each is a word, and the start of an id as well if it looks like a citation.
let sought = [];

function seek(typed) {
  sought = folded(typed).split(/\s+/).filter(Boolean).map((word) => {
    const [, short, whole] = CITATION.exec(word) ?? [];
    return { word: LINE_RANGE.exec(word)?.[1] ?? word, id: short ?? whole };
  });
}

const isFound = ({ word, id }, texts, ids) =>
  texts.some((text) => text && foldedOnce(text).includes(word)) || (id && ids.some((one) => one.startsWith(id)));

const matches = (texts, ids) => sought.every((one) => isFound(one, texts, ids));
const countFound = (texts, ids) => sought.filter((one) => isFound(one, texts, ids)).length;

// The start and end of each match in the text as it was written, in order.
function placesIn(text) {
  if (!countFound([text], [])) return [];
  const starts = [];
  let plain = "", at = 0;
  for (const letter of text) {
    plain += foldedOnce(letter);
    while (starts.length < plain.length) starts.push(at);
    at += letter.length;
  }
  const places = [];
  for (const { word } of sought) {
    let from = plain.indexOf(word);
    for (let count = 0; from >= 0 && count < MOST_LIT; count++) {
      let end = from + word.length;
      while (starts[end] === starts[end - 1]) end++; // One letter may fold to several.
      places.push([starts[from], starts[end] ?? text.length]);
      from = plain.indexOf(word, end);
    }
  }
  return places.sort((a, b) => a[0] - b[0]);
}

// An element for remembered text, which keeps its own direction whatever is around it.
function remembered(tag, className, text) {
  const element = Object.assign(html(tag, className), { dir: "auto" });
  let done = 0;
  for (const [start, end] of placesIn(text)) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    element.append(text.slice(done, from), html("mark", "", text.slice(from, end)));
    done = end;
  }
  element.append(text.slice(done));
  return element;
}

// So many characters of a text, from just before its first match if that lies further on.
function excerpt(text, size) {
  const [first, last] = placesIn(text)[0] ?? [0, 0];
  const start = last > size ? Math.max(first - Math.floor(size / 4), 0) : 0;
  const part = text.slice(start, start + size).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, "");
  return (start ? "…" : "") + part + (start + size < text.length ? "…" : "");
}
