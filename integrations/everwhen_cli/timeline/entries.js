// Lists of entries, each of which opens to say more.

const PAGE = 50, FEW = 12, LONG_TEXT = 2000;

// Its body is made when it is first opened, which keeps years of chat light.
function entry(summary, makeBody) {
  const details = html("details", "entry", html("summary", "", html("div", "", ...summary)));
  details.ontoggle = () => {
    details.ontoggle = null;
    details.append(html("div", "body", ...makeBody()));
    details.querySelector(".found")?.scrollIntoView({ block: "nearest" });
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

// Fill a card, and return how many items it has. With no words for `nothing`, an empty card is hidden.
function fill(id, items, makeElement, nothing) {
  const empty = html("p", "nothing", sought.length ? "Nothing matches." : nothing);
  byId(id).hidden = !items.length && !nothing;
  byId(id).querySelector("small").textContent = items.length || "";
  byId(id).lastElementChild.replaceWith(items.length ? paged(items, makeElement, FEW) : empty);
  return items.length;
}

function headline(label, value, aside) {
  return html(
    "p", "headline",
    html("span", "soft", aside), label && remembered("bdi", "label", label), " ", remembered("bdi", "value", value),
  );
}

function tags(...labels) {
  return labels.filter(Boolean).map((label) => html("span", "tag", label));
}

// A long text is cut, unless a match lies beyond the cut.
function isCut(text) {
  return text.length > LONG_TEXT && !placesIn(text).some(([, end]) => end > LONG_TEXT);
}

function textOf(text, className = "text") {
  return remembered("p", className, isCut(text) ? excerpt(text, LONG_TEXT) : text);
}

function originOf({ id, at, author, withheld }, lead = "") {
  return html("p", "soft", lead, html("bdi", "", author), ` · ${at} · #${id} `, ...tags(withheld && "withheld"));
}

function quotation(id, lead = "") {
  const record = records.get(id);
  if (!record) return html("blockquote", "", html("p", "soft", `#${id}`));
  return html("blockquote", "", textOf(record.text), originOf(record, lead));
}
