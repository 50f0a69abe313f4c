"""Model-written ways to ask about each topic: `{x}` is the name, and `{when}` the time."""

PLAIN = {
    "setting": ("What is {x} set to?", "What is the current value of {x}?"),
    "ticket": ("Who is the assignee of {x}?", "Who is {x} assigned to now?"),
    "order": ("What is the delivery address for {x}?", "Where is {x} being delivered?"),
    "file": ("Who is the maintainer of {x}?", "Who maintains {x} now?"),
    "person": ("Where does {x} work?", "Which company does {x} work at now?"),
    "past setting": ("What was {x} set to {when}?", "What was the value of {x} {when}?"),
    "past ticket": ("Who was the assignee of {x} {when}?", "Who was {x} assigned to {when}?"),
    "past order": ("What was the delivery address for {x} {when}?",),
    "past file": ("Who was the maintainer of {x} {when}?", "Who maintained {x} {when}?"),
    "past person": ("Where did {x} work {when}?", "Which company did {x} work at {when}?"),
    "owner": ("Who owns the task for {x}?", "Who is the owner of the task under {x}?"),
    "goal": ("Which goal has the task that {x} owns?",),
    "site": ("Where is the database that {x} depends on hosted?",),
    "manager": ("Who is the account manager of the customer that {x} was billed to?",),
    "runbook": ("Which snapshot does the runbook for {x} roll back to?",),
    "invoice": ("What is the total due on {x}?", "How much is invoice {x} for?"),
    "incident": ("What was the root cause of {x}?", "What caused the outage in {x}?"),
    "symbol": ("How long does {x} wait between retries?",),
    "config": ("What is the memory limit in {x}?",),
    "release": ("What is new in release {x}?", "What did {x} add?"),
    "commit": ("What was new in the release built from commit {x}?",),
    "launch": ("What did we decide to call the launch of {x}?",),
    "booking": ("Which room did we get for booking {x}?",),
    "newsletter": ("What did {x} suggest calling the newsletter?",),
    "owner+launch": ("Who owns the task for {x}, and what did we call its launch?",),
    "owner+runbook": ("Who owns the task for {x}, and which snapshot do we roll back to?",),
    "manager+invoice": (
        "What is the total due on {x}, and who is the customer's account manager?",
    ),
}

NOISY = {
    "setting": ("{x} - what's it on these days", "can you look up {x} for me", "current {x}?"),
    "ticket": ("who's got {x} right now", "who do i ping about {x}?", "{x} is with whom atm"),
    "order": ("where's {x} going", "what address do we ship {x} to", "need the addr for {x} pls"),
    "file": ("who looks after {x}", "found a bug in {x}, who should I tell?", "{x} whose is it"),
    "person": ("who's {x} with these days", "{x}'s employer?", "remind me where {x} is working"),
    "past setting": ("what did {x} say {when}", "{when}, what was {x}?", "{x} value {when}"),
    "past ticket": ("who had {x} {when}", "{when} who was handling {x}?"),
    "past order": ("where was {x} supposed to go {when}", "address we had for {x} {when}?"),
    "past file": ("who looked after {x} {when}", "{when}, whose job was {x}?"),
    "past person": ("who was {x} working for {when}", "{x}'s employer {when}?"),
    "owner": (
        "who's on the hook for the {x} task",
        "{x} - who's doing the work on that?",
        "need to chase the task behind {x}, who has it",
    ),
    "goal": ("what goal is {x} working towards", "{x}'s task is for which goal again?"),
    "site": ("where does the db behind {x} live", "which datacenter has {x}'s database?"),
    "manager": (
        "who looks after the client on {x}",
        "{x} is overdue, which account manager do I talk to?",
    ),
    "runbook": ("{x} deploy went bad, what do i restore", "rollback snapshot for {x}?"),
    "invoice": ("how much do they owe on {x}", "{x} amount pls", "what did {x} come to?"),
    "incident": ("why did {x} happen", "what broke in {x} again?", "tl;dr of the {x} postmortem"),
    "symbol": ("what's the backoff in {x}", "retry delay for {x}?", "how long does {x} sleep"),
    "config": ("how much ram does {x} allow", "mem cap in {x}?"),
    "release": ("what shipped in {x}", "changelog for {x} pls", "anything interesting in {x}?"),
    "commit": ("what went out with {x}", "prod is on commit {x}, what's new in that build?"),
    "launch": ("what name did we pick for {x}", "{x} launch codename?"),
    "booking": ("where are we sitting for {x}", "{x} which room was that again"),
    "newsletter": ("what was {x}'s idea for the newsletter", "newsletter name from {x}?"),
    "owner+launch": ("{x}: who's on the task and what's the codename",),
    "owner+runbook": ("{x} is on fire. who has the task + what do we roll back to?",),
    "manager+invoice": ("how much is {x} and who handles that client",),
}

# `{day}` has no leading zero and `{nth}` is its ordinal. `{months}` is how many months ago it was.
PLAIN_TIMES = (
    "on {day} {month} {year}",
    "on {month} {day}, {year}",
    "on {iso}",
    "in {month} {year}",
)
NOISY_TIMES = (
    "back in {mon} {year}",
    "as of {iso}",
    "on the {nth} of {month} {year}",
    "around {mon} {nth} {year}",
    "{months} months ago",
)

# For questions whose time is given as `as_of`.
PLAIN_THEN = ("at that time", "then")
NOISY_THEN = ("back then", "at the time", "at that point")
