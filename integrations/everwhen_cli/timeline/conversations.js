// Draw the conversations, newest first, each of which opens to its messages.

const OPENING = 160;

function messageEntry(place) {
  const { id, at, role, author, text } = contents.messages[place];
  const summary = [
    html("p", "soft", html("bdi", "label", author), ` ${at}`),
    Object.assign(html("p", role === "user" ? "text" : "text reply", text), { dir: "auto" }),
  ];
  return entry(summary, () => [forgetting(id)]);
}

function conversationEntry([{ name, flag, start, messages }, found]) {
  const said = found.map((place) => contents.messages[place]);
  const letters = [...(said.find((one) => one.role === "user") ?? said[0]).text];
  const opening = letters.slice(0, OPENING).join("") + (letters.length > OPENING ? "…" : "");
  const size = (found.length < messages.length ? `${found.length} of ` : "") + counted(messages.length, "message");
  return entry([headline(start, name ?? "", size), html("p", "", opening)], () => [
    paged(found, messageEntry),
    flag && command("Erase the whole conversation", `forget ${flag}`),
  ]);
}

// Returns how many there are.
function drawConversations(matches) {
  const found = contents.conversations
    .map((talk) => [talk, talk.messages.filter((n) => matches(`${talk.name ?? ""} ${talk.start} ${contents.messages[n].text}`))])
    .filter(([, messages]) => messages.length)
    .reverse();
  const months = [...grouped(found, ([talk]) => talk.start.slice(0, 7))];
  const format = { timeZone: "UTC", year: "numeric", month: "long" };
  const month = ([key, talks]) =>
    html("div", "group", html("h3", "", new Date(key).toLocaleDateString("en", format)), paged(talks, conversationEntry));
  fill("talks", months, month, "No conversations yet.");
  byId("talks").querySelector("small").textContent = found.length || "";
  return found.length;
}
