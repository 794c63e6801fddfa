"""Who sells snake oil, and what they say. None of it affects the game."""

ALIASES = (
    "Doc Hokum",
    "Professor Flimflam",
    "Honest Abigail",
    "the Reverend Balderdash",
    "Colonel Codswallop",
    "Madame Placebo",
    "Two-Receipts Tex",
    "the Duchess of Dubuque",
)
TOWNS = (
    "Gullible Gulch",
    "Dry Wallet",
    "Fort Credulous",
    "Last Chance",
    "Little Wisdom",
    "Sucker's Bend",
    "Mudd Flats",
)
PATTER = (
    "Step right up! Is your {noun} not what it was? You need the {product}!",
    "Friends, I was once like you: a wretch with no {product}.",
    "The {product}! Banned in three states for working too well!",
    "Queen Victoria owns no other {product}. Write and ask her!",
    "One {product}, sir, and your {noun} will be the talk of the county!",
    "Doctors hate the {product}. That is how you know!",
    "Any fool can sell you a {descriptor}. But for the {noun}? Only I!",
    "The {product}: for internal, external and agricultural use!",
    "Madam, I can see from here that your {noun} has been neglected.",
    "My grandmother swore by the {product}, and later at it!",
    "Behold the {product}! Now with almost no scorpions!",
    "What is a home without the {product}? A shed, friends. A shed.",
)
CALLS = (
    "Closer, folks, closer! The {product} hardly ever goes off.",
    "You, sir, with the face! You look like a {noun} man.",
    "Only a few left, apart from those in the wagon!",
    "It also cures gout, drought and doubt!",
    "Do not take my word for it. Take my cousin's!",
    "Buy two, and I will tell you which end to hold!",
    "That smell, madam, is science.",
)
POLICE_NEAR = (
    "A deputy at the back is slowly spelling '{descriptor}' in a notebook.",
    "The sheriff has put down his sandwich.",
    "Somebody is holding a wanted poster up next to the wagon.",
    "Two tin stars glint in the crowd. The horse starts to pack.",
)
ARRESTS = (
    "Officer, I have never seen this {product} before in my life!",
    "Is it a crime to love the {noun}? It is? Which statute?",
    "Unhand me! I am very nearly a doctor!",
    "Sheriff, for you, the {product} is half price.",
    "Not the cell by the window. I sold them that window.",
)
NO_SALE = (
    "The crowd remembers that it has to go and look at a fence.",
    "A dog sniffs the {product}, and leaves town.",
    "Somebody asks what it is for. The moment passes.",
    "A man reaches for his wallet, but only to check on it.",
)
SALES = (
    "A wise choice. Do not open it until I have crossed the river.",
    "Keep it away from heat, cold and questions.",
    "Your {noun} will thank you, in time.",
    "The guarantee is on the inside of the bottle.",
)
BIG_SALES = (
    "The mayor buys a crate, and declares {product} Day.",
    "A fight breaks out over the last {product}. There are forty more.",
    "The town sells its only horse to buy another {product}.",
)
COMPLAINTS = (
    "That stuff you sold me ate through the shelf!",
    "It's the same crook in a different hat!",
    "My husband has been green since your last visit!",
    "I followed the label, and now the cow won't look at me!",
)
OBJECTIONS = (
    "The label says 'results', madam. It does not say which.",
    "My client was in another county, selling something worse.",
    "By opening the bottle you agreed to be like that.",
)
TESTIMONIALS = (
    "I have never met this seller, and the {product} saved my life!",
    "I could not walk until I tried it! Or was it see?",
    "Gosh! As an ordinary local person, I am convinced!",
    "I'll take six, boss! I mean, stranger!",
)
# In the order of Staff.
RECRUITS = (
    ("I talk to deputies until they lie down.", "What sheriff?", "Knuckles. It is a family name."),
    ("I passed the bar. Once. It was shut.", "Say nothing, and say it through me.", "Guilt is such a vague word."),
    ("I can be cured of anything, twice daily.", "I bring my own crutches.", "Which leg was it, again?"),
)
FAREWELLS = (
    "It has been an honour, good people. Drive, drive, drive!",
    "I shall retire, and do something honest. Banking, perhaps.",
    "Address all complaints to where I was standing.",
)
