// Draw a statement: what it says, how it stands, every source, and the ways to put it right.

const isFact = (statement) => "from" in statement;
const inSection = (name) => contents.statements.filter((one) => one.section === name && isSought(one));

function isSought(statement) {
  const { id, text, predicate, value, when, sources } = statement;
  const names = isFact(statement) ? [nameOf(statement.subject), predicate, spaced(predicate), value] : [];
  return matches([text, when, ...names], [id, ...sources]);
}

// Whether its words are a message's own.
function isQuoted({ text, sources }) {
  return sources.some((id) => records.get(id)?.kind === "message" && records.get(id).text.includes(text));
}

function spanOf(statement) {
  if (!isFact(statement)) return `said ${statement.said}`;
  const { from, to, since, until, pinned } = statement;
  const span = to === null ? `${from > contents.now ? "from" : "since"} ${since}` : `${since} to ${until}`;
  return pinned ? `${span}, pinned` : span;
}

function tagsOf({ standing, status, origin, section, sources }) {
  const isInUse = !["changed", "past", "withheld"].includes(section);
  return [
    standing && html("span", "tag standing", "in every prompt"),
    ...tags(
      !standing && (isInUse ? "only when relevant" : "not in every prompt"),
      { doubted: "may have changed", outdated: "outdated" }[status],
      { application: "stated exactly", assistant: "the assistant's note" }[origin],
      sources.length > 1 && `${sources.length} sources`,
    ),
  ];
}

function statementBody(statement) {
  return [
    paged(statement.sources, (id) => quotation(id), FEW),
    statement.saidAtEnd && quotation(statement.saidAtEnd, "Said when it ended: "),
    corrections(statement),
  ];
}

function statementEntry(statement, label = "") {
  const { kind, text, value, status } = statement;
  const hasValue = isFact(statement) && kind === "fact";
  const sentence = hasValue && isQuoted(statement) && remembered("bdi", "", `“${text}”`);
  const summary = [
    headline(label, hasValue ? value : text, spanOf(statement)),
    html("p", "soft", sentence, " ", ...tagsOf(statement)),
  ];
  const made = entry(summary, () => statementBody(statement));
  made.classList.toggle("sentence", !hasValue);
  made.classList.toggle("ended", status === "outdated");
  return made;
}
