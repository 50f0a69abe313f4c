"""English forms that no stemmer joins: people say "I bought", and later ask "did I buy"."""

_FORMS = """become became|begin began begun|break broke broken|bring brought|build built|buy bought
|catch caught|choose chose chosen|come came|dig dug|draw drew drawn|drink drank|drive drove driven
|eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown
|forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|go went gone goes
|grow grew grown|hang hung|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led
|learn learnt|leave left|lend lent|lose lost|make made|mean meant|meet met|pay paid|ride rode ridden
|run ran|say said|see saw seen|seek sought|sell sold|send sent|shoot shot|sing sang sung|sit sat
|sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen|swim swam
|take took taken|teach taught|tear tore torn|tell told|think thought|throw threw thrown
|understand understood|wake woke|wear wore worn|win won|write wrote written
|child children|foot feet|man men|mouse mice|person people|tooth teeth|wife wives|woman women
|favorite favourite fav fave favourites|color colour colours|mother mom mum|father dad
|birthday bday|picture pic pics|doctor dr|appointment appt"""

BASE_FORMS = {form: base for base, *forms in map(str.split, _FORMS.split("|")) for form in forms}
