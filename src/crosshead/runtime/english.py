"""Closed classes of English words."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words(
    """not no never without cannot don't doesn't didn't isn't aren't wasn't weren't hasn't haven't
    hadn't can't couldn't won't wouldn't shouldn't mustn't"""
)

# Words that say "not" in another way.
REFUSALS = NEGATIONS | _words(
    """fail fails failed failing failure deny denies denied reject rejects rejected refuse refuses
    refused unable missing lack lacks avoid avoiding"""
)

# Words and marks that promise more to come, so that no title ends with one.
DANGLING = NEGATIONS | _words(
    """a an the and or but nor of to for with from by at in on into onto upon as than that which
    whose if when while because whether between among during via vs versus per your our their its
    my his her is are was were be been has have had will would can could should may might must
    about against without within toward towards under over through after before each every very
    , : ; - – — & / ( [ ' " ‘ “ ."""
)

FUNCTION_WORDS = frozenset(word for word in DANGLING if word[0].isalpha()) | _words(
    """i you he she it we they me him us them this these those there here who whom what why how
    where am being do does did done doing having shall so then also just too only even
    still yet again already all any both some such other another more most many much
    few several own same one up down out off since until although though however therefore thus
    it's that's there's i'm i've i'll i'd you're you'll you've we're we'll we've they're
    he's she's let's what's 's"""
)

# Frequent in speech, and about nothing.
FILLERS = _words(
    """um uh er erm ah oh hmm mm mm-hmm uh-huh yeah yes yep okay ok well like know mean think
    really actually basically maybe kind sort gonna wanna got get going go thing things something
    anything right say said want see lot bit now thank thanks hi hello"""
)

NUMBERS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand million billion trillion dozen third fourth fifth sixth seventh eighth
    ninth tenth"""
)
