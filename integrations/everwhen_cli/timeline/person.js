// Draw what holds now: the profile, people, instructions, plans, notes and what is withheld.

const FIRST = ["name", "lives_in", "works_at", "works_as", "allergic_to", "health", "diet"];
const statementsById = new Map(contents.statements.map((one) => [one.id, one]));

function inProfileOrder(facts) {
  const place = (fact) => (fact.relation ? 0 : FIRST.indexOf(fact.predicate) + 1 || FIRST.length + 1);
  return facts.sort((a, b) => place(a) - place(b) || a.predicate.localeCompare(b.predicate) || b.from - a.from);
}

const labelOf = (fact) => fact.relation ?? spaced(fact.predicate);
const labelWithSubject = (one) => (isFact(one) ? `${nameOf(one.subject)} ${labelOf(one)}` : "");

function someone([entity, facts]) {
  const entries = paged(inProfileOrder(facts), (fact) => statementEntry(fact, labelOf(fact)), FEW);
  return html("div", "group", html("h3", "", remembered("bdi", "", nameOf(entity))), entries);
}

function drawProfile() {
  // Messages with and without a name may be from two people, so then each fact says whose it is.
  const subjects = new Set(allFacts.filter((one) => one.section === "profile").map((one) => one.subject));
  const label = subjects.size > 1 ? labelWithSubject : labelOf;
  const facts = inProfileOrder(inSection("profile"));
  return fill("profile", facts, (fact) => statementEntry(fact, label(fact)), "No facts about this person yet.");
}

function drawPeople() {
  const people = [...grouped(inSection("people"), (fact) => (fact.relation ? fact.object : fact.subject))];
  const isRelation = (facts) => facts.some((fact) => fact.relation);
  people.sort(([, a], [, b]) => isRelation(b) - isRelation(a) || b.length - a.length);
  return fill("people", people, someone, "Nobody else is known.");
}

function drawPlans() {
  const plans = inSection("plans").sort((a, b) => (a.due ?? Infinity) - (b.due ?? Infinity) || 0);
  const nothing = contents.readsPlans ? "Nothing is planned." : "Only the model reads plans: pass --extract model.";
  return fill("plans", plans, (plan) => statementEntry(plan, plan.when), nothing);
}

function withheldEntry({ id, said, origin, unlessAsked, sources, statements }) {
  const hidden = statements.map((one) => statementsById.get(one)).filter((one) => one && one.kind !== "request");
  const summary = [
    headline("", hidden[0]?.text ?? excerpt(records.get(sources[0]).text, OPENING), `asked ${said}`),
    html("p", "soft", ...tags(
      unlessAsked ? "only when they ask" : "in no answer",
      origin === "application" ? "set by the application" : "asked in chat",
      counted(sources.length, "source"),
    )),
  ];
  const made = entry(summary, () => [
    paged(sources, (one) => quotation(one), FEW),
    choices({
      "Release it": () => command("Let it be used again.", `release ${id}`),
      "Erase it": () => command("Erase all that is withheld here, for good.", `forget --withheld=${id}`),
    }),
    paged(hidden, (one) => statementEntry(one), FEW),
  ]);
  made.classList.add("sentence");
  return made;
}

function drawWithheld() {
  const isFoundIn = ({ id, sources, statements }) =>
    matches(sources.map((one) => records.get(one).text), [id, ...sources, ...statements]);
  return fill("withheld", contents.withheld.filter(isFoundIn).reverse(), withheldEntry);
}

// Returns how many entries there are.
function drawPerson() {
  return (
    drawProfile() +
    fill("remarks", inSection("remarks").reverse(), (one) => statementEntry(one), "Nothing else.") +
    fill("notes", inSection("notes").reverse(), (one) => statementEntry(one, labelWithSubject(one))) +
    fill("instructions", inSection("instructions"), (one) => statementEntry(one), "No standing instructions.") +
    drawPlans() +
    drawPeople() +
    drawWithheld()
  );
}
