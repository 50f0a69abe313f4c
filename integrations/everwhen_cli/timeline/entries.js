// Entries that open to show the message behind them, and the commands that take them back.

const PAGE = 50;

function button(label, onClick) {
  return Object.assign(html("button", "plain", label), { onclick: onClick });
}

// Its body is made when it is first opened, which keeps years of chat light.
function entry(summary, makeBody) {
  const details = html("details", "entry", html("summary", "", html("div", "", ...summary)));
  details.ontoggle = () => {
    details.ontoggle = null;
    details.append(html("div", "body", ...makeBody()));
  };
  return details;
}

function paged(items, makeElement, size = PAGE) {
  const list = html("div", "list");
  const more = button("", () => grow()?.querySelector("summary")?.focus());
  let count = 0;
  function grow() {
    const added = items.slice(count, count + (count ? PAGE : size)).map(makeElement);
    count += added.length;
    more.before(...added);
    more.hidden = count === items.length;
    more.textContent = `Show more (${(items.length - count).toLocaleString("en")} left)`;
    return added[0];
  }
  list.append(more);
  grow();
  return list;
}

// `words` are ids, or were quoted for the shell when the page was written.
function command(purpose, words) {
  const code = html("code", "", `everwhen ${words} ${contents.flags}`);
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      byId("status").textContent = copy.textContent = "Copied";
    } catch {
      byId("status").textContent = copy.textContent = "Selected";
    }
  });
  copy.onblur = () => (byId("status").textContent = "", copy.textContent = "Copy");
  copy.setAttribute("aria-label", `Copy the command: ${purpose}`);
  return html("div", "command", html("p", "soft", purpose), code, copy);
}

function quotation(place, lead = "") {
  if (place === null) return null;
  const { id, at, author, text } = contents.messages[place];
  const origin = html("p", "soft", lead, html("bdi", "", author), ` · ${at} · #${id}`);
  return html("blockquote", "", Object.assign(html("p", "text", text), { dir: "auto" }), origin);
}

const forgetting = (id) => command("Erase the message, and all that came from it", `forget ${id}`);

function factSpan(fact) {
  const start = fact.from > contents.now ? "from" : "since";
  const span = fact.to === null ? `${start} ${fact.since}` : `${fact.since} to ${fact.until}`;
  return fact.pinned ? `${span}, pinned` : span;
}

function factBody(fact) {
  const isStated = fact.id === fact.event;
  return [
    quotation(fact.message),
    quotation(fact.saidAtEnd, "Said when it ended: "),
    command("It was never true", `retract ${fact.id}`),
    isStated ? command("Erase it", `forget ${fact.id}`) : forgetting(fact.event),
  ];
}

function headline(label, value, aside) {
  return html(
    "p", "headline",
    label && html("bdi", "label", label), " ", html("bdi", "value", value), html("span", "soft", aside),
  );
}

function factEntry(fact, label = spaced(fact.predicate)) {
  const source = fact.id === fact.event ? "Stated exactly" : fact.sentence && `“${fact.sentence}”`;
  const isRepeat = fact.sentence.replace(/[. ]+$/, "") === fact.value;
  const summary = [headline(label, fact.value, factSpan(fact)), !isRepeat && html("p", "soft", source)];
  const made = entry(summary, () => factBody(fact));
  made.classList.toggle("ended", fact.to !== null && fact.to <= contents.now);
  return made;
}

// A plan or a remark.
function saidEntry({ text, event, message, when }) {
  const said = message === null ? "" : `said ${contents.messages[message].at.slice(0, 10)}`;
  return entry([headline(when, text, said)], () => [quotation(message), forgetting(event)]);
}

const factText = (fact) =>
  `${nameOf(fact.subject)} ${fact.predicate} ${spaced(fact.predicate)} ${fact.value} ${fact.sentence}`;
