// Draw what holds now: the profile, people, instructions and plans.

const FIRST = ["name", "lives_in", "works_at", "works_as", "allergic_to", "health", "diet"];
// These relations are predicates as they stand. Any other has "_name" after it.
const RELATIONS = new Set(`
  accountant advisor boss boyfriend dad dentist doctor father fiance fiancee fiancé fiancée
  girlfriend gp husband landlady landlord lawyer manager mom mother mum partner spouse
  supervisor therapist vet wife
`.trim().split(/\s+/));
const OWN_NAME = /^(first|last|middle|company|business|user|nick)_name$/;
const FEW = 12;

const isOwn = (fact) => fact.subject === contents.person || nameOf(fact.subject) === "user";
const isInstruction = (fact) => isOwn(fact) && fact.predicate === "instruction";
const isRelation = ({ predicate, subject }) =>
  isOwn({ subject }) && (RELATIONS.has(predicate) || (/_name$/.test(predicate) && !OWN_NAME.test(predicate)));
const relationOf = (fact) => spaced(fact.predicate.replace(/_name$/, ""));

function inProfileOrder(facts) {
  const place = (fact) => (FIRST.indexOf(fact.predicate) + 1 || FIRST.length + 1);
  return facts.sort((a, b) => place(a) - place(b) || a.predicate.localeCompare(b.predicate) || b.from - a.from);
}

function someone([entity, facts]) {
  const entries = [...facts.filter(isRelation), ...inProfileOrder(facts.filter((fact) => !isRelation(fact)))];
  const makeEntry = (fact) => factEntry(fact, isRelation(fact) ? relationOf(fact) : undefined);
  return html("div", "group", html("h3", "", nameOf(entity)), paged(entries, makeEntry, FEW));
}

function fill(id, items, makeElement, nothing) {
  const empty = html("p", "nothing", byId("filter").value.trim() ? "Nothing matches." : nothing);
  byId(id).querySelector("small").textContent = items.length || "";
  byId(id).lastElementChild.replaceWith(items.length ? paged(items, makeElement, FEW) : empty);
  return items.length;
}

// Returns how many entries there are.
function drawPerson(matches) {
  const facts = contents.facts.filter((f) => (f.to ?? Infinity) > contents.now && matches(factText(f)));
  const own = facts.filter((fact) => isOwn(fact) && !isInstruction(fact) && !isRelation(fact));
  const others = facts.filter((fact) => !isOwn(fact) || isRelation(fact));
  const people = [...grouped(others, (fact) => (isRelation(fact) ? fact.object : fact.subject))];
  people.sort(([, a], [, b]) => b.some(isRelation) - a.some(isRelation) || b.length - a.length);
  const said = (items) => items.filter((one) => matches(one.text));
  const noPlans = contents.readsPlans ? "Nothing is planned." : "Only the model reads plans: pass --extract model.";
  return (
    fill("profile", inProfileOrder(own), (fact) => factEntry(fact), "No facts about this person yet.") +
    fill("remarks", said(contents.remarks), saidEntry, "Nothing else.") +
    fill("instructions", facts.filter(isInstruction), (f) => factEntry(f, ""), "No standing instructions.") +
    fill("plans", said(contents.plans), saidEntry, noPlans) +
    fill("people", people, someone, "Nobody else is known.")
  );
}
