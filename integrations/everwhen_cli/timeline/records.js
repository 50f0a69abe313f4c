// Draw what the scope was told, newest first: conversations, which open to their messages, and documents.

const OPENING = 160;

const wordsFoundIn = ({ id, text }) => countFound([text], [id]);

function messageEntry(message, isBest) {
  const { id, role, text, withheld } = message;
  const summary = [originOf(message), textOf(text, role === "user" ? "text" : "text reply")];
  const made = entry(summary, () => [
    isCut(text) && html("blockquote", "", remembered("p", "text", text)),
    choices({
      ...(withheld ? {} : withholding(id)),
      "Erase it": () => command("Erase it for good, with what came from it and the replies that repeat it.", `forget ${id}`),
    }),
  ]);
  made.classList.toggle("found", isBest);
  return made;
}

function conversationEntry({ name, erasing, start, messages }) {
  const said = messages.map((id) => records.get(id));
  const most = said.reduce((count, one) => Math.max(count, wordsFoundIn(one)), 1);
  const isBest = (message) => wordsFoundIn(message) === most, found = said.filter(isBest);
  const opening = found[0] ?? said.find((one) => one.role === "user" && !one.withheld) ?? said[0];
  const size = (found.length ? `found in ${found.length} of ` : "") + counted(said.length, "message");
  const summary = [headline(start, name ?? "", size), remembered("p", "opening", excerpt(opening.text, OPENING))];
  return entry(summary, () => [
    paged(said, (one) => messageEntry(one, isBest(one)), Math.max(PAGE, said.findLastIndex(isBest) + FEW)),
    erasing && command("Erase the whole conversation.", `forget ${erasing}`),
  ]);
}

// The words may be in any of a conversation's messages. Returns how many conversations have them.
function drawConversations() {
  const hasWords = ({ name, start, messages }) =>
    matches([name, start, ...messages.map((id) => records.get(id).text)], messages);
  const found = contents.conversations.filter(hasWords).reverse();
  const months = [...grouped(found, (talk) => talk.start.slice(0, 7))];
  const format = { timeZone: "UTC", year: "numeric", month: "long" };
  const month = ([key, talks]) =>
    html("div", "group", html("h3", "", new Date(key).toLocaleDateString("en", format)), paged(talks, conversationEntry));
  fill("talks", months, month, "No conversations yet.");
  byId("talks").querySelector("small").textContent = found.length || "";
  return found.length;
}

function documentEntry({ kind, name, at, text, erasing }) {
  const summary = [headline("", name ?? "", at), remembered("p", "opening", excerpt(text, OPENING))];
  return entry(summary, () => [
    command(`Erase every version of this ${kind}.`, `forget ${erasing}`),
    text && html("blockquote", "", remembered("p", "text", text)),
  ]);
}

// Returns how many documents and items there are.
function drawDocuments() {
  const found = (ids) =>
    ids.map((id) => records.get(id)).filter(({ id, name, text }) => matches([name, text], [id])).reverse();
  return (
    fill("files", found(contents.documents), documentEntry, "No documents.") +
    fill("items", found(contents.items), documentEntry)
  );
}
