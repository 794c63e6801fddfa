"""Who is in the circus, and what they say. None of it affects the game."""

CIRCUSES = (
    "Colonel Pumpernickel's Big Top",
    "the Dust Bowl Follies",
    "the Last Nickel Hippodrome",
    "Widow Quill's Travelling Marvels",
    "the Boxcar Spectacular",
    "the Second-Greatest Show on Earth",
)
# Four for each die, as `dice_sets` may need: a stage name and an act.
STARS = (
    (
        ("Pip the Tiny", "juggles three peas"),
        ("Professor Flea", "drills an invisible army"),
        ("Mumbles", "mimes, audibly"),
        ("Wee Winnie", "rides a very small bicycle"),
    ),
    (
        ("Bendy Wendy", "folds into a hatbox"),
        ("Sad Soup Sam", "takes a pie with dignity"),
        ("Stilts McGee", "dusts the top of the tent"),
        ("Dizzy Lizzie", "spins eleven plates"),
    ),
    (
        ("Madame Zenobia", "foresees applause"),
        ("Cinder Sal", "eats a flaming supper"),
        ("Lefty Daggers", "misses the assistant"),
        ("Count Presto", "saws the mayor in half"),
    ),
    (
        ("Mighty Mabel", "lifts the front row"),
        ("Boom-Boom Bruno", "leaves by cannon"),
        ("Slippery Sid", "escapes a milk churn"),
        ("Bareback Bea", "rides two horses at once"),
    ),
    (
        ("Captain Whiskers", "out-stares a lion"),
        ("Vera Vertigo", "takes tea on the high wire"),
        ("Baron Plummet", "dives into a damp sponge"),
        ("Serpentina", "waltzes with a python"),
    ),
    (
        ("La Magnifica", "turns a triple somersault"),
        ("The Great Ego", "deigns to appear"),
        ("Empress Aurora", "descends on a paper moon"),
        ("Divine Delphine", "shatters every glass in town"),
    ),
)
SIGNINGS = (
    "My name goes above the elephant's.",
    "I have played before kings. Well, near one.",
    "I shall need a wagon for myself and another for my hats.",
    "Hot meals? Then I am an artist of the highest loyalty.",
    "I am never difficult. Ask anyone who has apologised.",
    "You may tell the newspapers that I wept.",
    "I do not do mornings, or Nebraska.",
)
COMEBACKS = (
    "So. You found out what the show is without me.",
    "I forgive you. The fee is the same.",
    "I never left. I was making a long entrance.",
)
DEFECTIONS = (
    "At last, a circus with taste. And a roof.",
    "I could tell you things about that other tent.",
    "I always said that you were the handsome one.",
)
THREATS = (
    "The seal has a bigger dressing room than I do. I quit!",
    "Somebody in row three coughed. I cannot work like this!",
    "This sawdust is domestic. Fetch my trunk!",
    "One more night in this tent and I join {rival}!",
    "My name is misspelt on the poster, and in the small type!",
    "I asked for a spotlight, not a man with a candle!",
    "The monkey looked at me. Either he goes or I do!",
    "I hear that {rival} pays in actual money!",
    "Beans again? An artist cannot soar on beans!",
)
SWEET_TALK = (
    "{star}, darling, the tent only stands up to get a look at you.",
    "Take my wagon, {star}. I have always liked sleeping under it.",
    "Without you, {star}, we are just a smell in a field.",
    "New posters, {star}! Nothing on them but your face.",
    "The seal is fired, {star}. The seal is gone.",
    "They did not clap, {star}, because they were too moved.",
    "There, there, {star}. Have the other half of the orange.",
)
DISMISSALS = (
    "There is the flap, {star}. Try slamming it.",
    "Leave the sequins, {star}. They are rented.",
    "I can teach a goat your act by Tuesday, {star}.",
    "Go, {star}! The breadline loves a celebrity.",
)
WALKOUTS = (
    "Sweet talk for that ham, and none for me? Goodbye!",
    "Out of compliments, are we? Then you are out of me.",
    "I shall be in my trunk. Post it somewhere better.",
)
OVATIONS = (
    "Hats fly. Some of them are never seen again.",
    "A banker in the front row is seen to feel something.",
    "The crowd stamps until the tent pegs walk.",
    "Three people faint, and only two were paid to.",
)
FLOPS = (
    "One person claps. It turns out to be a mosquito.",
    "A child asks, loudly, when the circus starts.",
    "Somebody throws a turnip, and then wants it back.",
)
EMPTY_RING = (
    "The ringmaster does bird calls to an empty tent.",
    "Tonight's programme: a pole, and some wind.",
    "A tumbleweed crosses the ring, and gets the only review.",
)
HECKLES = (
    "Call that a circus? I have seen livelier soup queues!",
    "Lovely and quiet in your tent. May I nap there?",
    "Your lion is two dogs in a rug, and everybody knows it!",
    "We had to turn people away. We sent them to you as a warning.",
    "Is that your audience, or is he delivering something?",
    "Your strongman asked me to open a jar!",
    "Do keep going. You make us look expensive.",
    "Even your bearded lady is clean-shaven!",
)
RETORTS = (
    "Our audience is small because it is select.",
    "Laugh now. I know what you feed that elephant.",
    "We are saving ourselves for a town with taste.",
    "At least our clowns are funny on purpose.",
)
GLOATS = (
    "Strike the tent, friends. Tonight we eat food with a name!",
    "No hard feelings. We are hiring someone to follow the elephant.",
    "I owe it all to my artists, and I intend to go on owing it.",
)
