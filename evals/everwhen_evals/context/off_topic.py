"""Model-written prompts that call for no memory. Every second one is in the test half."""

import zlib

_PROMPTS = """\
hi|Hello!|hey there|Good morning|good evening :)|yo|heyyy|Hi, how are you?|what's up|howdy
hello?? anyone there|morning!|Hey, how's it going?|hiya|sup|Greetings.|hi again|Good afternoon!
bye|see you later|Goodnight!|gotta go, cya|talk soon|have a nice day
thanks|Thank you so much!|thx|ty|cheers mate|Thanks, that was helpful.|perfect, thanks a lot
much appreciated|great thank u|ok|okay cool|got it|sounds good|lol|haha nice|hmm|never mind|wow
sorry, my bad|👍|...|asdfgh|test|testing 123|yes please|no thanks
What is 17 times 23?|2+2|what's 144 / 12|Calculate 15% of 240.|square root of 169?
whats 7 cubed|Is 91 a prime number?|1999 - 487 =|Solve 3x + 5 = 20 for x.|what is 2 to the 10th
Convert 3/8 to a decimal.|how much is 45 plus 78|What's the factorial of 6?|0.1+0.2
Round 3.14159 to two places.|greatest common divisor of 48 and 180|derivative of x^2 sin x
What is the average of 4, 9 and 14?|255 in binary pls|12 x 12??|Write 2024 in Roman numerals.
How many seconds are in an hour?|convert 100 fahrenheit to celsius|how many inches in a foot
What's the area of a circle with radius 5?|half of 386|nine times eight|log base 2 of 64
what's 1000 divided by 7|Add up the numbers from 1 to 100.
What is the capital of Mongolia?|who wrote moby dick|How tall is Mount Kilimanjaro?
When did the Berlin Wall fall?|chemical symbol for tungsten|What's the largest moon of Saturn?
how many legs does a spider have|Who painted the Sistine Chapel ceiling?|speed of light in km/s
What is the longest river in South America?|whats the boiling point of nitrogen
Who was the first person on the Moon?|how many bones in the human body|Why is the sky blue?
What language is spoken in Suriname?|when was the magna carta signed|Do octopuses have three hearts?
Which planet is closest to the Sun?|who invented the telephone|What does DNA stand for?
currency of hungary?|How deep is the Mariana Trench?|wat is the smallest country in the world
Who discovered penicillin?|is a tomato a fruit|What year did the Titanic sink?
how do volcanoes form|What's the atomic number of carbon?|who was the greek god of the sea
How many sides does a dodecagon have?|population of iceland roughly|What causes the tides?
which is bigger jupiter or neptune|Who composed the Four Seasons?|how long do tortoises live
What is the hardest natural mineral?|capitol of austrailia|Where do emperor penguins breed?
who won the battle of hastings|What is absolute zero?|how many chambers in a cow's stomach
Which element is liquid at room temperature?|when did the dinosaurs die out
What's the difference between a frog and a toad?|how far away is the sun
Who proposed the theory of relativity?|are bats blind|What is the fastest land animal?
how many squares on a chessboard|Which ocean is the smallest?
Tell me a joke.|write a haiku about fog|Give me a riddle.|say something funny
Translate "good luck" into Finnish.|how do you spell necessary|Define "ephemeral".
synonym for big|What rhymes with orange?|Explain recursion in one sentence.
reverse a string in python|Write a limerick about a walrus.|flip a coin|Pick a random number.
regex for a hex colour|What does HTTP 418 mean?|explain photosynthesis like im five
List the planets in order.|count to ten in german|What's the plural of cactus?
its vs it's whats the rule|Give me a tongue twister.|lorem ipsum, two paragraphs pls
How does a binary search work?|undo last git commit how|Make up a name for a dragon.
tell me a fun fact|Recite the NATO alphabet.|sort these: pear, fig, apple|What is a palindrome?
write fizzbuzz in go|Explain the Pythagorean theorem.|opposite of generous|Roll a six-sided die.
bash one liner to count lines in a file|Spell "strawberry" backwards.|what does e.g. stand for
Draw a cat in ASCII art.|sql to count rows|Write a two-line ghost story.
who are you|What can you do?|are you a robot|Can you speak Italian?|r u there
Please answer more briefly.|can u help me with something|I have a question.|hold on one sec
Let's start over.|HELLO IS THIS THING ON|ugh ok whatever|You're awesome!|knock knock
hola|merci beaucoup|danke schön|привет|你好|Do you ever get bored?|brb|Nice to meet you.
umm so like whats 8 times 7 lol|quick q: how many mm in a cm|pls define entropy thx
hey!! random but why do cats purr|yo whats the tallest building on earth|k thx bye
ok so what even is a black hole|sry dumb question but is pluto a planet"""

_ALL = _PROMPTS.replace("\n", "|").split("|")
# In the order of their checksums, so that a short run meets every kind of prompt.
OFF_TOPIC = {
    split: sorted(_ALL[half::2], key=lambda prompt: zlib.crc32(prompt.encode()))
    for half, split in enumerate(("dev", "test"))
}


def in_rotation(split: str, turn: int, count: int) -> list[tuple[str, str]]:
    """The `count` prompts whose turn it is, each after its id. All come round equally often."""
    prompts = OFF_TOPIC[split]
    places = [(turn * count + step) % len(prompts) for step in range(count)]
    return [(f"{split}-prompt-{place:03}", prompts[place]) for place in places]
