// The commands that the page offers to copy. The page itself changes nothing.

// A terminal would obey a control character when it is pasted.
const quoted = (typed) => `'${typed.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ").replaceAll("'", "'\\''")}'`;

// `words` are ids, or were quoted for the shell when the page was written.
function commandLine(words, typed = "") {
  if (typed.startsWith("-")) return `everwhen ${words} ${contents.flags} -- ${quoted(typed)}`;
  return ["everwhen", words, typed && quoted(typed), contents.flags].filter(Boolean).join(" ");
}

function copyable(purpose, line) {
  const code = html("code", "", line);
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

const command = (purpose, words) => copyable(purpose, commandLine(words));

// A command that follows what is typed in a box.
function askingCommand(purpose, label, attributes, lineFor) {
  const input = Object.assign(html("input", "plain"), attributes);
  const made = copyable(purpose, lineFor(input.value));
  input.oninput = () => (made.querySelector("code").textContent = lineFor(input.value));
  made.firstChild.after(html("label", "", label, input));
  return made;
}

// A row of buttons, each of which shows its command below. `offers` maps labels to their makers.
function choices(offers) {
  const shown = html("div", "");
  const buttons = Object.entries(offers).map(([label, make]) =>
    Object.assign(
      button(label, (event) => {
        for (const one of buttons) one.ariaPressed = one === event.currentTarget;
        shown.replaceChildren(make());
        shown.querySelector("input, button").focus();
      }),
      { ariaPressed: false },
    ),
  );
  return html("div", "", html("div", "choices", ...buttons), shown);
}

function withholding(id) {
  return {
    "Withhold it": () => command("Keep it out of every answer. Nothing is erased.", `withhold ${id}`),
    "Don't bring it up": () => command("Use it only when the person asks about it.", `withhold ${id} --unless-asked`),
  };
}

function corrections({ id, kind, text, value, sources, withheld }) {
  const hasValue = kind === "fact" || kind === "instruction";
  const these = sources.length > 1 ? `all ${sources.length} sources` : "its source";
  return choices({
    "It ended": () =>
      askingCommand("It was true, and is over.", "On this day, if not now", { type: "date" }, (typed) =>
        commandLine(typed ? `end ${id} --at=${typed}` : `end ${id}`),
      ),
    "The right value is": () =>
      askingCommand(
        "This takes its place, from when it began.",
        hasValue ? "The right value" : "The whole sentence",
        { value: hasValue ? value : text, dir: "auto" },
        (typed) => commandLine(`correct ${id}`, typed),
      ),
    "Never true": () => command("Its message stays, and what it replaced holds again.", `retract ${id}`),
    ...(withheld ? {} : withholding(id)),
    "Erase it": () =>
      command(`Erase ${these} for good, with all else said there and the replies that repeat it.`, `forget ${sources.join(" ")}`),
  });
}

function explaining() {
  const then = contents.then ? ` --now=${contents.then} --as-of=${contents.then}` : "";
  return askingCommand(
    "Print what an assistant is given, why each line is there, and why others are not.",
    "The request, if any",
    { dir: "auto" },
    (typed) => commandLine(`context --profile --explain${then}`, typed),
  );
}
