// Tie the address and the search box to the views.

const VIEWS = { now: drawPerson, changes: drawChanges, conversations: drawConversations, documents: drawDocuments };
const documentCount = contents.documents.length + contents.items.length;
const linkTo = (view) => document.querySelector(`nav [href="#${view}"]`);

function draw() {
  seek(byId("filter").value);
  for (const [name, drawView] of Object.entries(VIEWS)) {
    const count = drawView().toLocaleString("en");
    linkTo(name).querySelector("small").textContent = sought.length ? count : "";
  }
}

function firstView() {
  if (contents.statements.length || contents.withheld.length) return "now";
  return documentCount && !contents.conversations.length ? "documents" : "conversations";
}

// The address ends in a view's name, or in a date for the changes.
function followAddress() {
  const asked = location.hash.slice(1);
  const view = Object.hasOwn(VIEWS, asked) ? asked : /^\d{4}-/.test(asked) ? "changes" : firstView();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  moveToDay(asked);
}

byId("scope").textContent = contents.scope;
byId("as-of").textContent = `as of ${contents.today}`;
byId("standing").textContent = contents.standing || "Nothing yet.";
byId("why").append(explaining());
byId("erase").append(command("Erase all of this scope, after asking.", "forget --all"));
linkTo("documents").hidden = !documentCount;
byId("empty").hidden = records.size + contents.statements.length > 0;
byId("main").hidden = byId("filter").hidden = byId("views").hidden = !byId("empty").hidden;
byId("filter").oninput = draw;
window.onhashchange = followAddress;
window.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("filter").focus();
};
startChanges();
draw();
followAddress();
