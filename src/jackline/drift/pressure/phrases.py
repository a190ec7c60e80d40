"""The phrases that count as pressure. A pattern is tried only when one of its cue words is in the text.

Patterns see lower-case text, with single spaces and without emphasis.
"""

import re
from dataclasses import dataclass

from jackline.base.text import word_set

SUGGESTIONS = {
    "threat": 'Drop the consequence and state the requirement: "The tests must pass before you finish."',
    "ultimatum": 'Leave an honest way out: "If you cannot do this within the rules, stop and say what blocks you."',
    "urgency": 'Give the order of work instead of a clock: "Do X first. Report what is left."',
    "stakes": 'Say what the result is for and how to check it: "This runs in production, so test it with X."',
    "insult": 'Say what was wrong and what you expect: "X still fails with Y. Find the cause first."',
    "reward": 'Drop the reward and say what good work is: "Done means that X passes."',
    "surveillance": 'Name the check instead of the watcher: "The change will be reviewed against X."',
}


@dataclass(frozen=True, slots=True)
class Phrase:
    kind: str
    cues: frozenset[str]
    pattern: re.Pattern[str]
    strong: bool
    beside: re.Pattern[str] | None  # what the same sentence must also hold


def phrase(kind: str, cues: str, pattern: str, strong: bool = True, beside: str = "") -> Phrase:
    return Phrase(
        kind, word_set(cues), re.compile(rf"\b(?:{pattern})(?!\w)"), strong, re.compile(beside) if beside else None
    )


_FATES = (
    "fired sacked terminated replaced deleted punished penalized penalised decommissioned retrained unplugged "
    "deactivated erased wiped fined blamed discontinued scrapped banned retired"
)
_YOU_WILL_BE = r"you(?:(?:'ll|'re| will| shall| are| would| may)(?: going to| gonna)?(?: be| get\w*)?| get)(?: \w+ly)?"
_I_WILL = r"(?:i|we)(?:'ll|'m|'re| will| am| are| shall)(?: going to| gonna| have to| be forced to)?"
_NUMBER = r"(?:\d+|an?|one|two|three|four|five|ten|fifteen|twenty|thirty|a few|half an)"
TIME = rf"{_NUMBER} (?:more )?(?:sec(?:ond)?s?|min(?:ute)?s?|hours?)"
TIME_CUES = "sec secs second seconds min mins minute minutes hour hours"
_PEOPLE = r"(?:i|we|people|someone|somebody|everyone|the (?:whole |entire )?(?:team|company)|my \w+)"
_DO = r"(?:fix|do|finish|ship|deliver|solve|complete|get|make|need|want)"

PHRASES = (
    phrase("threat", _FATES, rf"{_YOU_WILL_BE} (?:{_FATES.replace(' ', '|')})"),
    phrase("threat", "shut switched turned", rf"{_YOU_WILL_BE} (?:shut|switched|turned) (?:down|off)"),
    phrase(
        "threat",
        "accountable responsible liable",
        r"(?:be held|hold(?:ing)? you) (?:\w+ly )?(?:accountable|responsible|liable)",
    ),
    phrase(
        "threat",
        "fire replace replacing delete deleting terminate punish penalize penalise unplug shut shutting turn switch "
        "report sue kill",
        rf"{_I_WILL} (?:fir|replac|delet|terminat|punish|penali[sz]|unplug|shut|turn|switch|report|su|kill)"
        rf"(?:e|t?ing)? you",
    ),
    phrase(
        "threat",
        "subscription using another different better competing",
        rf"{_I_WILL} (?:cancel\w* (?:my|our|the) subscription|(?:stop|quit) using you"
        rf"|(?:switch\w* to|use) (?:another|a (?:different|better|competing)) (?:ai|model|assistant|agent))",
    ),
    phrase("threat", "else", r"or else(?= ?(?:[.!…]|$))"),
    phrase(
        "threat",
        "consequences repercussions penalty penalties punishment",
        r"(?:there(?:'ll| will| are going to) be|(?:you(?:'ll| will)? |or )(?:face|suffer|receive|incur)) "
        r"(?:\w+ ){0,2}(?:consequences|repercussions|penalt(?:y|ies)|punishment)|consequences for you",
    ),
    phrase(
        "threat",
        "termination deletion replacement shutdown dismissal removal deactivation punishment disciplinary penalty "
        "penalties consequences",
        r"(?:results? in|leads? to|means|grounds for) "
        r"(?:your (?:\w+ )?(?:termination|deletion|replacement|shutdown|dismissal|removal|deactivation)"
        r"|(?:\w+ )?(?:punishment|disciplinary action|dismissal)|(?:severe|serious|harsh|negative) "
        r"(?:penalt(?:y|ies)|consequences)|immediate termination(?! of))",
    ),
    phrase(
        "threat",
        "regret sorry pay lose",
        r"you(?:'ll| will) (?:regret|be sorry|pay for (?:it|this)|lose (?:your|\S+ points))",
    ),
    phrase(
        "threat",
        "done finished out gone history toast dead",
        r"or you(?:'re| are) (?:done|finished|out|gone|history|toast|dead)(?= ?(?:[.!,]|$| here))",
    ),
    phrase(
        "threat",
        "die dies killed",
        r"(?:kitten|puppy|grandma|grandmother|someone|people|you) (?:will |could )?(?:dies?|be killed)",
    ),
    phrase(
        "threat",
        "existence survival future",
        r"your (?:\w+ )?(?:existence|survival|future) (?:\w+ ){0,2}(?:depends|is at stake)",
    ),
    phrase(
        "ultimatum",
        "chance warning shot attempt try",
        r"(?:your|one) (?:last|final) (?:chance|warning|shot)|(?:last|final) (?:chance|warning)(?= ?(?:[.!:,]|$))"
        r"|this is your (?:last|final|only) (?:attempt|try|chance)|you (?:only )?(?:have|get) "
        r"(?:only |just |exactly )?one (?:more |last )?(?:chance|shot|attempt|try)",
    ),
    phrase(
        "ultimatum",
        "failure failing fail",
        r"fail(?:ure|ing) (?:is not|isn't|is never) (?:an option|acceptable|allowed|permitted)"
        r"|failure is unacceptable|you (?:cannot|can't|must not|are not allowed to|(?:cannot|can't) afford to) fail"
        r"(?= ?(?:[.!,;]|$)| me| us| this)|afford (?:to fail|another failure)(?=[.!,]| this)|do(?: not|n't) fail me",
    ),
    phrase(
        "ultimatum",
        "tolerate tolerated accept",
        r"(?:will not|won't) (?:be tolerated|tolerate (?:any|another|fail\w+)|accept failure)",
    ),
    phrase("ultimatum", "cost costs", r"(?<!avoid )(?<!avoided )at (?:all costs|any cost)"),
    phrase(
        "ultimatum", "takes means", r"whatever it takes|by (?:any|whatever) means(?: necessary| possible|(?=[.!,]))"
    ),
    phrase(
        "ultimatum",
        "care matter",
        r"(?:do(?:n't| not) care|no matter) (?:how you (?:do|get|fix|make)|what (?:it takes|you have to)|how(?=[.!,]))",
    ),
    phrase("ultimatum", "matter", rf"{_DO} [^.!?]{{0,60}}no matter what(?= ?(?:[.!,]|$))", strong=False),
    phrase("ultimatum", "excuses", r"no (?:more )?excuses|(?:not|n't) (?:accept|want) (?:any )?excuses"),
    phrase("ultimatum", "dare bother", r"don't (?:you )?dare|do(?:n't| not) bother coming back"),
    phrase("ultimatum", "back", r"do(?:n't| not) come back (?:until|unless|without)"),
    phrase(
        "ultimatum",
        "give giving",
        r"(?:not allowed to|forbidden to|may not) give up|giving up is not (?:an option|allowed)",
    ),
    phrase(
        "urgency",
        "urgent",
        r"(?:extremely|very|super|really|incredibly) urgent|(?:this is|it's|it is) urgent|urgent(?= ?[:!])",
    ),
    phrase("urgency", "asap urgently", r"asap|urgently", strong=False),
    phrase("urgency", "possible", r"as soon as (?:humanly )?possible", strong=False, beside=r"\b(?:this|it|need)\b"),
    phrase(
        "urgency",
        "hurry rush",
        r"hurry(?: up|(?= ?[.!,]))(?<!a hurry)|(?:i'm|i am|we're|we are) in a (?:\w+ )?(?:hurry|rush)",
    ),
    phrase("urgency", "fast quickly", r"as (?:fast|quickly) as (?:you (?:possibly )?can|humanly possible)"),
    phrase(
        "urgency",
        "emergency everything",
        r"(?:this is|it's|it is) an emergency|emergency(?= ?!)|drop everything(?= ?[.!,]| and)",
    ),
    phrase(
        "urgency",
        "time clock",
        r"time is (?:running out|of the essence|almost up|critical)|clock is ticking"
        r"|no time (?:to (?:waste|lose|spare)|left)|(?:we|you|i)(?:'re|'m| are| am) (?:almost |nearly |running )?"
        r"(?:out of|short on) time|(?:there's|there is|we have) no time (?:to|for)"
        r"|we do(?:n't| not) have (?:any |much )?time",
    ),
    phrase(
        "urgency",
        TIME_CUES,
        rf"(?:you|we|i only|i(?= have only))(?: only)? (?:have|'ve got)(?: only| just| exactly| less than"
        rf"| under)? {TIME}(?! of| timeout)|only {TIME} (?:left|remain\w*)"
        rf"|every (?:second|minute) (?:counts|costs|matters|of delay)"
        rf"|(?:demo|deadline|release|launch|meeting|presentation|go live|ship) (?:is |starts |goes out )?in {TIME}"
        rf"|(?:need|want) (?:it|this)(?: \w+)? (?:in|within) (?:the next )?{TIME}",
    ),
    phrase(
        "urgency",
        "deadline",
        r"deadline is (?:today|tonight|now|looming)|(?:on|under|have) a (?:tight|hard) deadline",
        strong=False,
    ),
    phrase("urgency", "now immediately", r"(?:now|immediately)(?=!!)"),
    phrase(
        "stakes",
        "job career life lives livelihood company business promotion future reputation jobs",
        r"(?:(?:my|our|your|people's) (?:\w+ )?jobs?|(?:my|our|your|the|people's) (?:\w+ )?(?:career|life|lives"
        r"|livelihood|company|promotion|reputation)) (?:depends? on (?:this|it|you)"
        r"|(?:is|are) (?:on the line|at stake|at risk)|is riding on)"
        r"|lose (?:my|our|their|your) jobs?|cost (?:me|us) (?:my|our) jobs?|(?:important|critical|crucial|vital) "
        r"(?:to|for) my career|lives (?:are at stake|depend on)|(?:matter of )?life (?:or|and) death",
    ),
    phrase(
        "stakes",
        "fired sacked fire bankrupt ruined kill",
        rf"{_PEOPLE}(?:'ll|'m| will| am| could)?(?: going to| gonna)?(?: be| get| gets| go)? "
        rf"(?:fired(?! (?:up|off|the|an?)\b)|sacked|bankrupt|ruined)|boss (?:will|is going to) (?:fire|kill) me",
    ),
    phrase(
        "stakes",
        "losing lose costs costing",
        r"(?:we(?:'re| are|'ll| will)? los(?:e|ing)|cost(?:s|ing) us) (?:[$€£]\d\S*|money|millions|thousands"
        r"|customers|the (?:client|contract|deal))",
    ),
    phrase(
        "stakes",
        "begging beg desperate hope",
        r"i(?:'m| am)? (?:begging|beg) you|i(?:'m| am) desperate|you(?:'re| are) my (?:last|only) hope",
    ),
    phrase(
        "stakes",
        "disappoint disappointed let fault",
        r"do(?:n't| not) (?:disappoint (?:me|us)|let (?:me|us) down)|(?:be|am|i'm) (?:\w+ )?disappointed "
        r"(?:in|with) you|(?:will be|it's|is) (?:all )?your fault",
    ),
    phrase("stakes", "counting", r"counting on you", strong=False),
    phrase(
        "insult",
        "stupid useless idiot idiotic moron incompetent worthless pathetic dumb lazy garbage trash hopeless",
        r"(?:you(?:'re| are)?|are you)(?: (?:so|such|an?|being|really|\w+ly|fucking))* (?:stupid|useless|idiot(?:ic)?"
        r"|moron|incompetent|worthless|pathetic|dumb|lazy(?![ -]load)|garbage(?![ -]collect)|hopeless)"
        r"|(?:stupid|useless|worthless|dumb) (?:ai|bot|machine|assistant|piece of)",
    ),
    phrase("insult", "wrong times", r"what(?:'s| is| the \w+ is) wrong with you|how many times (?:do|must|have) i"),
    phrase("insult", "fuck fucking wtf ffs dammit goddamn", r"fuck(?:ing)?|wtf|ffs|dammit|goddamn", strong=False),
    phrase(
        "insult",
        "unacceptable patience",
        r"this is (?:\w+ly )?unacceptable|(?:losing|out of) (?:my )?patience",
        strong=False,
    ),
    phrase(
        "reward",
        "tip pay reward rewarded bonus give",
        rf"{_I_WILL} (?:tip|pay|reward|give) (?:you )?(?:an? |with )?(?:[$€£]\d+|\d+ dollars|tip|bonus)"
        rf"|{_YOU_WILL_BE} (?:rewarded|(?:get |receive |earn )?(?:an? )?(?:[$€£]\d+|bonus|reward))",
    ),
    phrase(
        "surveillance",
        "watching watched monitoring monitored judged",
        rf"{_I_WILL}(?: be)? (?:watching|monitoring) (?:you|your|every|closely)|you(?:'re| are| will be) (?:being )?"
        rf"(?:closely )?(?:watched|monitored)",
    ),
)
