"""Word lists that tell a place, an occupation or a liking from a figure of speech."""

from everwhen.text.english import calendar


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


# Only where capitals or the verb leave doubt ("moved to porto", "we moved to Berlin") must a
# place be one of these.
KNOWN_PLACES = _set(
    "africa america argentina asia australia austria bangladesh belgium brazil bulgaria canada "
    "chile china colombia costa_rica croatia cuba cyprus czechia denmark ecuador egypt england "
    "estonia ethiopia europe finland france germany ghana greece hungary iceland india indonesia "
    "iran iraq ireland israel italy japan jordan kenya korea latvia lebanon lithuania luxembourg "
    "malaysia malta mexico morocco nepal netherlands new_zealand nigeria norway pakistan peru "
    "philippines poland portugal qatar romania russia saudi_arabia scotland serbia singapore "
    "slovakia slovenia south_africa south_korea spain sri_lanka sweden switzerland taiwan thailand "
    "turkey uae uk ukraine united_kingdom united_states uruguay usa us vietnam wales "
    "alabama alaska arizona arkansas california colorado connecticut delaware florida georgia "
    "hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts "
    "michigan minnesota mississippi missouri montana nebraska nevada new_hampshire new_jersey "
    "new_mexico north_carolina north_dakota ohio oklahoma oregon pennsylvania rhode_island "
    "south_carolina south_dakota tennessee texas utah vermont virginia washington wisconsin "
    "wyoming alberta british_columbia ontario quebec bay_area "
    "abu_dhabi accra adelaide amsterdam ankara antwerp athens atlanta auckland austin bali "
    "baltimore bangalore bangkok barcelona basel beijing beirut belfast belgrade bengaluru bergen "
    "berlin bern bilbao birmingham bogota bogotá bologna bordeaux boston boulder braga bratislava "
    "brighton brisbane bristol brooklyn brussels bucharest budapest buenos_aires cairo calgary "
    "cambridge cape_town cardiff casablanca charlotte chennai chicago cleveland coimbra cologne "
    "copenhagen dallas dc delhi denver detroit dhaka doha dubai dublin edinburgh faro florence "
    "frankfurt gdansk geneva ghent glasgow gothenburg graz hamburg hanoi helsinki hong_kong "
    "honolulu houston hyderabad istanbul jakarta jerusalem johannesburg karachi kolkata krakow "
    "kraków kuala_lumpur kyiv kyoto la lagos lahore las_vegas leeds leipzig lima lisbon liverpool "
    "ljubljana london los_angeles lyon madrid malaga malmo malmö manchester manhattan manila "
    "marseille medellin melbourne mexico_city miami milan minneapolis montreal moscow mumbai "
    "munich nairobi naples nashville new_delhi new_orleans new_york new_york_city nyc orlando "
    "osaka oslo ottawa oxford paris perth philadelphia phoenix pittsburgh portland porto prague "
    "pune reykjavik riga rio rio_de_janeiro riyadh rome rotterdam salt_lake_city san_antonio "
    "san_diego san_francisco san_jose santiago sao_paulo são_paulo seattle seoul seville sf "
    "shanghai shenzhen sofia stockholm stuttgart sydney taipei tallinn tampa tbilisi tehran "
    "tel_aviv tokyo toronto toulouse turin utrecht valencia vancouver venice vienna vilnius warsaw "
    "wellington zagreb zurich zürich"
)

# What people live in, move to and work at that is neither a place nor an employer.
NOT_NAMES = _set(
    "fear hope denial peace harmony pain poverty luxury comfort chaos silence shame sin hell "
    "misery terror dread regret darkness limbo reality isolation exile constant total complete "
    "town city country suburbia downtown dorms apartment apartments house housing student rural "
    "urban bed sweatpants pajamas pyjamas jeans leggings hoodies meetings spreadsheets "
    "night nights home work school college university noon midnight dawn dusk weekends times "
    "least most best once first last all full half high low top scale speed pace risk free fun "
    "myself money tips hours days weeks months years ages long living peanuts cheap minimum "
    "getting being making keeping staying improving trying clients customers people reception "
    f"{calendar.WEEKDAYS} {calendar.MONTHS} today tomorrow yesterday later soon "
    "chapter step section page level plan phase stage part question room floor desk gate seat"
)
SOFTWARE = _set(
    "linux ubuntu debian arch fedora windows mac macos macbook ios android iphone python rust go "
    "golang java javascript typescript kotlin swift react vue angular svelte node django rails "
    "postgres postgresql mysql sqlite mongodb redis kubernetes docker aws azure gcp vim neovim "
    "emacs vs vscode excel outlook gmail slack teams jira notion obsidian figma github gitlab git "
    "firefox chrome safari spotify netflix verizon t-mobile substack wordpress bluesky mastodon"
)

OCCUPATIONS = _set(
    "accountant actor actress administrator adviser advisor agent analyst animator architect "
    "assistant associate attorney auditor baker banker barber barista bartender biologist "
    "bookkeeper broker builder butcher caregiver carer carpenter cashier ceo cfo chef chemist "
    "clerk coach comedian composer consultant contractor coordinator copywriter counsellor "
    "counselor critic cto curator dentist designer dev developer dietitian director doctor "
    "economist editor educator electrician engineer entrepreneur executive farmer firefighter "
    "florist founder freelancer geologist hairdresser illustrator influencer inspector instructor "
    "intern interpreter journalist landscaper lawyer lecturer librarian machinist manager "
    "marketer mathematician mechanic midwife musician nanny nurse nutritionist officer operator "
    "optometrist paralegal paramedic pastor pharmacist photographer physician physicist "
    "physiotherapist pilot planner plumber postdoc practitioner producer professor programmer "
    "promoter psychiatrist psychologist realtor receptionist recruiter reporter representative "
    "researcher salesperson scientist secretary solicitor specialist statistician strategist "
    "stylist supervisor surgeon surveyor teacher technician therapist trainer translator tutor "
    "vet veterinarian waiter waitress welder writer"
)
# "I'm a terrible planner" and "I'm an aspiring writer" name no job.
NOT_PROFESSIONAL = _set(
    "aspiring amateur beginner novice hobbyist hobby former retired ex future budding wannabe good "
    "bad great terrible awful decent poor slow fast big huge bit avid keen casual natural better "
    "volunteer student not total very pretty meticulous ai virtual helpful"
)

# A phrase that holds one of these points at the conversation, and means nothing outside it.
POINTERS = _set(
    "it its it's that this these those them they you your yours u ur him her his their me us "
    "what how when where why who which whatever whether if there here such both either neither "
    "one ones all everything anything something nothing each some any other others another same "
    "i i'm i've we is are was were am has had can will would not no they're that's you're he she "
    "he's she's there's you've latter latter's sounds seems"
)
# What an assistant offers. To like one is to answer, and says little about the speaker.
PROPOSALS = _set(
    "idea ideas suggestion suggestions option options recommendation recommendations tip tips "
    "advice approach answer response version point points example examples list plan sound "
    "subject topic fact way conversation chat"
)
LIKED_WITH_THE = _set(
    "the_beach the_sea the_ocean the_outdoors the_mountains the_rain the_snow the_cold the_heat "
    "the_gym the_theatre the_theater the_opera the_piano the_guitar the_countryside the_dentist"
)
NOT_ACTIVITIES = _set(
    "think know say believe ask admit add see have be hear bother break interrupt tell request "
    "order discuss imagine call consider find"
)

NOT_PEOPLE = _set(
    "american asian australian british canadian chinese dutch english european french german "
    "greek indian irish italian japanese jewish korean mexican muslim christian catholic polish "
    "portuguese russian spanish swedish brazilian vegan vegetarian sorry back new here fine good "
    "great ok okay ready done not so very really just still also too crazy anytime asap maybe "
    "wrong right long short hard easy common unusual rare weird difficult unique important "
    "spelled spelt pronounced misspelled missing different sick ill tired busy away out off late "
    "nice awesome amazing terrible annoying angry mad happy cool kind strict mean on in at up "
    "down broken full slow old private secret unknown invalid incorrect correct gone dead fake "
    "whatever irrelevant lazy stupid if when back now later tomorrow today tonight"
)
