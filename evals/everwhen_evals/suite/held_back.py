"""Model-written noisy phrasings that no development seed draws. Don't tune on this file."""

NOISY = {
    "setting": ("hey what have we got for {x}", "I forget what {x} ended up as"),
    "ticket": ("whose plate is {x} on", "any idea who picked up {x}?"),
    "order": ("courier is asking where to drop {x}", "destination for {x}"),
    "file": ("who should review my change to {x}", "point of contact for {x}?"),
    "person": ("what firm is {x} at", "who pays {x}'s salary nowadays"),
    "past setting": ("do you know how {x} was configured {when}", "check {x} {when} for me"),
    "past ticket": ("whose plate was {x} on {when}", "{x}, {when}: who was on it?"),
    "past order": ("where would we have sent {x} {when}", "destination of {x} {when}"),
    "past file": ("who was in charge of {x} {when}", "point of contact for {x} {when}?"),
    "past person": ("what firm was {x} at {when}", "{when} {x} was employed where?"),
    "owner": ("whose task is the one under {x}", "who's responsible for getting {x} done"),
    "goal": ("which objective does the task {x} has belong to",),
    "site": ("{x} needs a database, what location is that in", "where's the data for {x} kept"),
    "manager": ("which of our reps covers the company we sent {x} to",),
    "runbook": ("how do I undo the {x} release", "what do we revert to if {x} fails"),
    "invoice": ("what's the damage on {x}", "accounting wants the sum for {x}"),
    "incident": ("did we ever find out what was behind {x}", "{x} rca"),
    "symbol": ("how quickly does {x} try again", "pause between attempts in {x}"),
    "config": ("pods from {x} keep getting oom killed, what's the limit", "max memory, {x}"),
    "release": ("what do I get if I upgrade to {x}", "{x} highlights"),
    "commit": ("which feature came with sha {x}",),
    "launch": ("what are we calling {x} when it goes live", "we had a name for {x}, what was it"),
    "booking": ("guests are asking where to go for {x}", "venue for reservation {x}"),
    "newsletter": ("{x} pitched a title for the newsletter, what was it",),
    "owner+launch": ("give me the launch name for {x} and whoever has its task",),
    "owner+runbook": ("need the rollback target and the task owner for {x}",),
    "manager+invoice": ("sum on {x}, plus the rep for that customer pls",),
}

TIMES = ("during {month} of {year}", "on {day} {mon} {year}", "about {months} months back")
