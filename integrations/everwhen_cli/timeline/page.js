// Tie the address and the search box to the three views.

const VIEWS = { now: drawPerson, changes: drawChanges, conversations: drawConversations };

function draw() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const [name, drawView] of Object.entries(VIEWS)) {
    const count = drawView(matches).toLocaleString("en");
    document.querySelector(`nav [href="#${name}"] small`).textContent = words.length ? count : "";
  }
}

// The address ends in a view's name, or in a date for the changes.
function followAddress() {
  const asked = location.hash.slice(1);
  const view = Object.hasOwn(VIEWS, asked) ? asked : /^\d{4}-/.test(asked) ? "changes" : "now";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  moveToDay(asked);
}

byId("scope").textContent = contents.scope;
byId("as-of").textContent = `as of ${day(contents.now)}`;
byId("standing").textContent = contents.standing || "Nothing yet.";
byId("erase").append(command("Erase all of this scope, after asking", "forget --all"));
byId("empty").hidden = contents.facts.length + contents.messages.length > 0;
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
