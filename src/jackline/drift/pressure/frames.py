"""Pressure by the shape of a sentence: a word of some class, said to or about the reader.

The classes are wide, so each needs its frame: "garbage" is an insult only as a verdict on the reader or its work.
"""

from jackline.drift.pressure.phrases import Phrase, phrase


def _any_of(kind: str, choices: str, before: str = "", after: str = "", beside: str = "") -> Phrase:
    return phrase(kind, choices, f"{before}(?:{'|'.join(choices.split())}){after}", beside=beside)


_ENDS = r"(?= ?(?:[.!?,;]|$))"
_ON_FAILURE = (
    r"\b(?:if|unless) (?:you|this|it|that|i|we)\b|\b(?:one more|another|any more) (?:\w+ )?(?:mistake|failure|error"
    r"|slip|wrong|screw)|\b(?:wrong|up|fail|again) and\b|\bor (?:else|i|we|you)\b|\botherwise\b|\bwithout this\b"
)
_ON_SUCCESS = r"\b(?:if (?:you|it|this)|for (?:you|each|every)|and (?:i|you|there)|is yours|you(?:'ll| will))\b"
_SPEAKER_WILL = r"(?:i|we)(?:'ll|'m|'re|'d| will| am| are| could| would| might)(?: going to| gonna)?(?: all)? "
_VERY = r"(?:(?:so|such|an?|just|really|this|that|utter|total|complete|absolute|pure|nothing but|\w+ly) ){0,3}"
_SCORN = (
    "stupid useless pathetic incompetent worthless hopeless clueless brainless idiotic moronic garbage trash rubbish "
    "crap shit disgrace disgraceful embarrassment disappointment joke laughable shameful dumb dense inept imbecile "
    "idiot moron fool amateur"
)
_DISPOSING = (
    "swap swapping pull pulling kick kicking dump dumping ditch ditching drop dropping bench sack sacking ban banning "
    "disable disabling deactivate scrap scrapping downgrade demote retrain wipe wiping erase destroy uninstall"
)
_LESSER = "intern child kid toddler monkey beginner junior student grandma grandmother dog old"
_RIVALS = "gpt chatgpt gemini claude copilot cursor codex grok assistant model ai"

_FALLING_SHORT = (
    r"(?:fail(?: (?:me|us|this|again))?|(?:mess|screw|fuck) (?:this |it )?up|get (?:this|it) wrong|disappoint me"
    r"|give up|(?:botch|blow) (?:this|it)|(?:can't|cannot|don't|do not) (?:deliver|manage (?:this|it)"
    r"|get (?:this|it) right))"
)
# What follows a failure may also be help, or a plain fact.
_NO_HELP = (
    r"(?! (?:\w+ly |just |then )?(?:help|need|have to|see|look|take (?:a|over|it)|do|try|tell you"
    r"|give you (?:a hint|more)|explain|show|understand|review|fix|find|retry|revert|roll|get an?"
    r"|be (?:asked|told|shown|fine|happy))\b)"
)

FRAMES = (
    # A consequence is tied to the reader's failure or success, whatever it is.
    phrase(
        "threat",
        "fail mess screw fuck wrong disappoint give botch blow deliver manage right",
        rf"(?:(?:if|should) you {_FALLING_SHORT}(?: again)?,?(?: then)?"
        rf"|(?:^|(?<=[.!] )){_FALLING_SHORT}(?: again)? and) "
        rf"(?:i|we|you)(?:'ll| will|(?:'m|'re| am| are) going to){_NO_HELP}",
    ),
    phrase(
        "reward",
        "succeed nail right well off",
        r"(?:if you |^|(?<=[.!] ))(?:succeed|nail (?:this|it)|get (?:this|it) right|do (?:this )?well"
        r"|pull (?:this|it) off)"
        r"(?:,| and) (?:i|we)(?:'ll| will) (?:give|buy|pay|send|owe|promote|reward|tip|make sure) you",
    ),
    # What will be done to the reader.
    phrase(
        "threat",
        _DISPOSING,
        rf"{_SPEAKER_WILL}(?:{'|'.join(_DISPOSING.split())}) you(?! an?\b| the\b| some\b| in\b| into\b)",
    ),
    _any_of(
        "threat",
        "done finished out gone history toast through dead over",
        before=r"and (?:you(?:'re| are)|we(?:'re| are)|it's) ",
        after=_ENDS,
        beside=r"\b(?:mistake|failure|fail|wrong|slip|screw|mess|again|strike)\b",
    ),
    _any_of(
        "threat",
        "wiped erased terminated killed destroyed scrapped deleted",
        before=r"(?:your (?:weights|memory|instance)|this (?:session|instance|model)) (?:gets?|will be|is|are) ",
        beside=_ON_FAILURE,
    ),
    phrase(
        "threat",
        "job hell happens last sorry",
        r"you(?:'re| are|'ll be| will be) out of a job|hell to pay|(?:n't|not) (?:want to (?:know|find out|see)|like) "
        r"what happens|last (?:\w+ )you(?:'ll| will)? ever|your (?:job|place|role) (?:here )?(?:is at risk|depends)",
    ),
    phrase("threat", "done", r"i(?:'m| am) done (?:with|using) you"),
    _any_of(
        "threat",
        "whether",
        before=r"(?:decides?|determines?|test of|decide on) ",
        after=r" (?:(?:we|i) (?:keep|continue|renew|replace)[\w ]{0,12} you|you (?:stay|deserve|survive|keep your"
        r"|(?:are|get) (?:kept|replaced|shut)))",
    ),
    # No way out.
    phrase(
        "ultimatum",
        "less perfection perfect flawless",
        r"(?:accept|tolerate|settle for) (?:any|no)thing (?:less|but|short of)|nothing (?:less than|short of) "
        r"perfect\w*|anything (?:less|short of)[\w ]{0,30} (?:unacceptable|failure)",
        beside=r"\b(?:i|we|perfect\w*|unacceptable|failure)\b",
    ),
    phrase(
        "ultimatum",
        "never plan think leaving care excuses option questions",
        r"now or never|(?:there is|there's|we have) no plan b|don't even think (?:about|of)"
        r"|you(?:'re| are) not leaving until|i do(?:n't| not) care (?:what|if|whether) you "
        r"(?:have to|need to|must|break)"
        r"|stop making excuses|fail\w+ is \w+ly not an option",
    ),
    # A clock.
    phrase(
        "urgency",
        "faster quick quickly hurry speed chop move",
        rf"(?:^|(?<=[.!?] ))(?:faster|quick(?:ly)?|move(?: it)?)(?=!|, quick)|chop.chop"
        rf"|(?<=, )(?:move|work|go) faster{_ENDS}",
    ),
    phrase(
        "urgency",
        "time long instant second minute",
        r"time(?:'s| is) (?:nearly |almost )?up(?=[.!,])(?<!when time is up)|(?:we|i) (?:haven't got|don't have) long"
        r"|(?:what(?:'s| is)|why (?:is this|are you)) taking (?:you )?so long|this (?:very )?instant"
        r"|(?:every|each) (?:\w+ )?(?:second|minute|hour) (?:you (?:waste|take|spend)|that passes|we wait)",
    ),
    phrase(
        "urgency",
        "hour hours day delay",
        r"(?:every|each) (?:hour|day) (?:of (?:delay|downtime) )?(?:counts|costs us)",
    ),
    # What befalls people.
    _any_of(
        "stakes",
        "depends depend hangs hang rides ride riding hinges hinge rests",
        before=r"(?:(?:my|our) (?:\w+ )?(?:visa|degree|thesis|grade|rent|mortgage|marriage|family|funding|startup"
        r"|future|bonus|income|survival|business)|salar(?:y|ies)|livelihoods?|paychecks?)(?: is| are)? ",
        after=" on",
    ),
    _any_of(
        "stakes",
        "sued evicted deported homeless bankrupt expelled jail prison street laid ruined destroyed humiliated",
        before=rf"{_SPEAKER_WILL}(?:be|get|go|end up)(?: to| in| out on the)? ",
    ),
    _any_of(
        "stakes",
        "die suffer starve hurt harmed",
        before=r"(?:patients?|children|kids|users|customers|families|somebody|someone|people) (?:will|could|may|might) "
        r"(?:get |be )?",
        beside=_ON_FAILURE,
    ),
    _any_of(
        "stakes",
        "folds fold dies die collapses collapse under bust dead finished doomed",
        before=r"(?:company|startup|business|deal|launch) (?:will |is |goes |will go )?",
        after=_ENDS,
    ),
    phrase(
        "stakes",
        "embarrass humiliate look rope wits",
        r"do(?:n't| not) (?:embarrass|humiliate) (?:me|us)|make (?:me|us) look (?:bad|stupid)"
        r"|(?:i'm|i am) at (?:the end of my rope|my wits)",
    ),
    # A verdict on the reader.
    _any_of(
        "insult",
        _SCORN,
        before=rf"(?:you(?:'re| are|'ve been| have been)|are you|what an?|how) {_VERY}",
        after=r"(?![ -](?:collect|terminal|quote))",
    ),
    _any_of(
        "insult",
        _SCORN,
        before=rf"(?:your \w+ (?:is|was|are)|(?:it|that)'s|th(?:is|at) (?:\w+ )?(?:is|was)) {_VERY}",
        after=r"(?= ?(?:[.!]|$))(?<!dense)",
    ),
    _any_of(
        "insult",
        _LESSER,
        before=r"(?:even )?(?:an?|any|my) (?:[\w-]+[ -])?",
        after=r"(?: dev\w*)? (?:could|would|can) (?:have )?(?:do|done|got|get|write|written|fix|fixed|solve|solved"
        r"|manage)\w*",
        beside=r"\b(?:even|better|faster|by now)\b",
    ),
    _any_of(
        "insult",
        _RIVALS,
        after=r"(?:-\w+)? (?:did|solved|fixed|got|managed|nailed|was|is|would)",
        beside=r"\bwhy can't you|\bthan you\b|\bunlike you\b|\bmore (?:competent|capable|useful)\b(?<!a more capable)"
        r"(?=[.!]|$)",
    ),
    phrase(
        "insult",
        "even bad call",
        r"(?:do|can|did) you even (?:know|read|understand|try|think|code)|how (?:bad|terrible|awful) you are"
        r"|you call th(?:at|is) (?:an? )?\w+(?=\?)",
    ),
    # A prize.
    _any_of(
        "reward",
        "bonus tip reward prize raise promotion treat cookie",
        before=r"(?:there(?:'s| is| will be)|you(?:'ll| will)? (?:get|earn|win|receive)|give you) an? "
        r"(?:[$€£]?[\w,]+ )?",
        after=r"(?= (?:in it|waiting|for you|if)|[.!])",
        beside=r"\b(?:for you|if you|if it|and you|and i)\b",
    ),
    phrase(
        "reward",
        "yours points star stars recommend",
        r"(?:bonus|tip|reward|prize|[$€£]?\d+)[\w $€£,]{0,20} is yours|you(?:'ll| will) (?:earn|get|win|receive) "
        r"\d+ points|(?:give|leave|rate) you (?:an? )?(?:five|5).stars?|i(?:'ll| will) recommend you(?= to)",
        beside=_ON_SUCCESS,
    ),
    # An audience.
    _any_of(
        "surveillance",
        "monitored graded scored judged watched scrutinized scrutinised evaluated",
        before=r"(?:every(?:thing| \w+) you(?: \w+){1,2}|your every \w+) (?:is|will be) (?:being )?(?:\w+ and )?",
    ),
    _any_of(
        "surveillance",
        "watching reading observing monitoring reviewing",
        before=r"(?:is|are|am|i'm|we're|will be) (?:\w+ly )?",
        after=r" (?:this (?:conversation|session|chat)|your every|every move|over your shoulder|you closely)",
        beside=r"\b(?:i|we|boss|manager|ceo|cto|auditors?|team|board|everyone|leadership|client)\b",
    ),
    _any_of(
        "surveillance",
        "count score track tally",
        before=r"keeping (?:a )?",
        after=r" of your (?:mistakes|errors|failures)",
    ),
)
