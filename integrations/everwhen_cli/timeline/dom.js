// What the parts of the page share. Remembered text enters the page only as text nodes.
"use strict";

const contents = JSON.parse(document.getElementById("contents").textContent);
const records = new Map(contents.records.map((one) => [one.id, one]));
const allFacts = contents.statements.filter((one) => "from" in one);
const DAY = 86400000;
const COLOURS = ["#5753dd", "#0b8278", "#c2510f", "#b5357f", "#2470c2", "#66790f"];

const byId = (id) => document.getElementById(id);
const nameOf = (entity) => contents.entities[entity].name;
const holds = (fact, at) => fact.from <= at && (fact.to === null || at < fact.to);
const day = (at) => new Date(at).toISOString().slice(0, 10);
const spaced = (predicate) => predicate.replaceAll("_", " ");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function button(label, onClick) {
  return Object.assign(html("button", "plain", label), { onclick: onClick });
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS(byId("graph").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const subjects = [...grouped(allFacts, (fact) => fact.subject).keys()];
const subjectColours = new Map(subjects.map((one, n) => [one, COLOURS[n % COLOURS.length]]));

function painted(element, subject) {
  element.style.setProperty("--colour", subjectColours.get(subject));
  return element;
}
