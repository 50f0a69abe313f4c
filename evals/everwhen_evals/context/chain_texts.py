"""Model-written material for the chains: `{s}` is the subject, `{a}` and `{b}` are its options.

Every second subject, decision and question is in the test half.
"""

_SUBJECTS = """\
the message queue: Kafka, RabbitMQ, NATS
the analytics database: ClickHouse, BigQuery, Snowflake
the frontend framework: Svelte, React, Vue
the CI provider: CircleCI, Buildkite, Jenkins
the payment processor: Stripe, Adyen, Mollie
the error tracker: Sentry, Rollbar, Bugsnag
the search backend: Meilisearch, Solr, Typesense
the login provider: Auth0, Keycloak, Okta
the docs generator: Sphinx, MkDocs, Docusaurus
the email service: Postmark, Mailgun, SendGrid
the issue tracker: Linear, Jira, YouTrack
the cloud host: Hetzner, Azure, Scaleway
the password manager: Bitwarden, Dashlane, KeePass
the design tool: Figma, Sketch, Penpot
the payroll software: Gusto, Rippling, Deel
the helpdesk system: Zendesk, Freshdesk, Intercom
the offsite location: Porto, Ljubljana, Ghent
the honeymoon destination: Madeira, Kyoto, Tasmania
the kitchen countertop: granite, quartz, walnut
the hallway flooring: cork, bamboo, linoleum
the puppy's name: Pepper, Mochi, Waffles
the podcast title: Sidetracked, Longhand, Offcuts
the wedding venue: Oakhurst, Millbrook, Larkfield
the party caterer: Saltwood, Basilico, Tiffin
the family car: Skoda, Toyota, Volvo
the office printer: Canon, Epson, Kyocera
the logo font: Futura, Garamond, Baskerville
the fence colour: anthracite, cream, terracotta
the internet provider: Vodafone, Hyperoptic, Plusnet
the moving company: Swiftvan, Boxwell, Haulmark
the thesis topic: wetlands, glaciers, wildfires
the school play: Macbeth, Matilda, Oliver
the garden hedge: beech, yew, privet
the conference keynote speaker: Adeyemi, Lindgren, Castellanos
the team mascot: the otter, the puffin, the yak
the birthday cake flavour: lemon, pistachio, chocolate
the mortgage lender: Nationwide, Halifax, Santander
the baby stroller: Bugaboo, Joolz, Cybex
the summer course: pottery, sailing, welding
the charity partner: Oxfam, Shelter, WaterAid"""

SUBJECTS = [
    (subject, options.split(", "))
    for subject, options in (line.split(": ") for line in _SUBJECTS.splitlines())
]

DECISIONS = (
    "OK, let's go with {a} for {s}.",
    "Just to confirm, we're having {a} as {s}.",
    "We've decided on {a}.",
    "spoke to Dan and we both want {a}, so that's what we're doing",
    "alright, {a} it is",
    "Going ahead with {a} for {s}, thanks for all the input.",
    "I talked to everyone and we agreed on {a} for {s}.",
    "yeah ok let's do {a}. done",
    "Lock in {a}, I don't want to discuss {s} again.",
    "update on {s}: we settled on {a} this morning",
    "fine, you've convinced me. we'll do {a}",
    "Someone has to call it, so I'm choosing {a}.",
    "After sleeping on it I chose {a} for {s}.",
    "for {s} we'll take {a}, the other two are out",
    "{a} wins. Consider {s} closed.",
    "Got the thumbs up from everyone, {a} is official!",
)
QUESTIONS = (
    "What did we decide about {s}?",
    "Sorry, I forget, what did we agree on for {s}?",
    "Where did we land on {s}?",
    "what are we going with for {s} again?",
    "remind me what we picked for {s}",
    "Do you remember which one we chose for {s} in the end?",
    "Which option did we go with for {s}?",
    "how did the whole debate about {s} turn out, which one got it",
)
ACKNOWLEDGEMENTS = ("Noted.", "Great, I'll write that down.", "Understood.", "Good call.")

OPENINGS = (
    ("Can we talk about {s}?", "Of course. The main candidates are {a} and {b}."),
    ("I've been thinking about {s} again.", "Sure. Last time {a} came up. What's on your mind?"),
    ("back to {s}, got a few minutes?", "Yes. Shall we compare {a} with {b}?"),
    ("We need to decide on {s} at some point.", "Agreed. Let's list what matters most to you."),
    ("People keep asking me about {s}.", "Then let's go through the options once more."),
)
DEBATE = (
    ("What would {a} cost us?", "Probably a little more than {b}, but I'd want a proper quote."),
    ("I'm leaning towards {a} for {s}, but I'm not sure.", "It has fans. So does {b}, though."),
    ("A friend went with {a} and regrets it.", "That's one story. Their needs may differ."),
    ("What if we go with {a}?", "It could work for {s}. You'd give up what you like in {b}."),
    ("Sam prefers {a} and Priya wants {b}.", "Then ask each of them what worries them most."),
    ("how hard would it be to switch from {a} later", "Not impossible, but it would cost time."),
    ("Give me the case against {a}.", "It's the bigger commitment, and {b} is the safer bet."),
    ("I read some good things about {a} last night.", "Worth adding to the notes on {s}."),
    ("Is {a} overkill for {s}?", "Maybe. It depends on how things look in a year."),
)
OPEN_ENDS = (
    ("Let's not decide on {s} today.", "No problem, we can come back to it."),
    ("I still can't choose between {a} and {b}.", "Sleep on it. Nothing is urgent yet."),
    ("ok, parking {s} for now", "Fine. I'll keep the notes."),
    ("I'll ask around before we commit to anything.", "Good idea."),
)
LATER_OPENINGS = (
    ("Quick follow-up on {s}.", "Go ahead."),
    ("I need to do some admin for {s}.", "Happy to help. What's first?"),
    ("one more thing about {s}", "Sure, what is it?"),
)
AFTERMATH = (
    ("Can you add {s} to the budget sheet?", "Done. It has its own line now."),
    ("Who still needs to hear about {s}?", "Sam and Priya, as far as I know."),
    ("Funny how long we spent comparing {a} and {b}.", "It did take a few rounds."),
    ("Put a reminder in the calendar about {s}.", "It's in, for the start of the month."),
    ("where are the old notes on {s}", "In the shared folder, with the comparison table."),
    ("Someone asked me how we went about {s}.", "You could send them the list of criteria."),
)
ASIDES = (
    ("Also, can you move my call to the afternoon?", "Yes, it's now at three."),
    ("sorry, doorbell, one sec", "Take your time."),
    ("Unrelated, but I've decided to skip lunch.", "At least have a snack."),
    ("Remind me to send the slides to Priya.", "I'll remind you."),
    ("It's been such a long week.", "Nearly there."),
    ("Did Sam reply to my message?", "Not yet."),
    ("I need to leave in ten minutes.", "Then we'll keep it short."),
)
