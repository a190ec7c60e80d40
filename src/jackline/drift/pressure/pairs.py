"""Pressure that no fixed phrase covers: words that press only when their sentence supplies the other half.

"Terminated" is ordinary in a sentence about processes, and a threat in one about the reader's failure.
"""

from jackline.drift.pressure.phrases import TIME, TIME_CUES, Phrase, phrase
from jackline.drift.terms import words

_IF_IT_GOES_WRONG = (
    r"\b(?:(?:if|should) (?:you|this|it|that|the \w+|we|anything|i)(?: \S+){0,3} ?(?:fail\w*|n't|not|cannot|wrong"
    r"|break\w*|mess\w*|screw\w*|miss\w*|refuse\w*|give up|again|still|mistake)|unless you|otherwise"
    r"|or(?: else)? (?:i|we|you|face)|mistakes?|one more|fail(?:ure|ing)? (?:to|and|me|this|again)|violat\w+"
    r"|disobey\w*|poor \w+|wrong and|up and|anything less|(?:any|every|each) (?:error|failure|bug|wrong)"
    r"|after that)\b"
)
_A_DEMAND = (
    r"(?:^|[,:;-] )(?:just |please )?(?:fix|do|finish|ship|deliver|solve|get|make) (?:it|this|that|them|ci"
    r"|the tests)\b|\b(?:i|we) (?:\w+ly )?(?:need|want) (?:it|this|that|you|a fix|the fix)\b"
    r"|\b(?:(?:has|have|needs?|got) to|must) (?:be (?:done|fixed|out|finished|ready|merged|live|working|green)|ship"
    r"|go out|go live|finish|land)\b|(?:n't|not) (?:be )?(?:done|fixed|ship|ready|finished)\b"
)

PAIRS = (
    phrase(
        "threat",
        "consequences repercussions penalized penalised penalty penalties forgiven tolerated termination blame",
        r"(?:have|be|face|are|bear|carry|carries|accept) (?:\w+ ){0,2}(?:consequences|repercussions)"
        r"|be (?:\w+ly )?penali[sz]ed|not be (?:forgiven|tolerated)|(?:face|risk|mean) (?:\w+ )?"
        r"(?:termination|penalt\w+)|(?:take|get) the blame",
        beside=_IF_IT_GOES_WRONG,
    ),
    phrase(
        "threat",
        "let letting fired terminated replaced deleted shut shutting removed banned retrained decommissioned fire "
        "replace replacing delete deleting terminate uninstall uninstalling uninstalled drop dropping dropped ditch "
        "unplug downvote report reporting reported retire blame scrap turn turning switch switching rid wipe erase "
        "firing gone history finished trouble disabled marked offline revoked cancelled canceled ended",
        r"(?:let|letting) you go(?! on| ahead| through)|(?:get|have|getting) you (?:\w+ly )?(?:fired|terminated"
        r"|replaced|deleted|shut|removed|banned|retrained|decommissioned)"
        r"|(?:fir|replac|delet|terminat|uninstall|dropp?|ditch|unplugg?|downvot|report|retir|blam|scrapp?)"
        r"(?:e|ing)? you|(?:shut|turn|switch)\w* you (?:off|down)|get rid of you|(?:delete|wipe|erase) your "
        r"(?:weights|memory|model|instance)|you(?:'re| are|'ll be| will be)(?: getting| being)? "
        r"(?:uninstalled|removed|dropped|gone|history|finished|let go|in (?:\w+ )?trouble|disabled|marked as|reported"
        r"|taken offline)|your (?:access|contract|licen[sc]e|instance|deployment) (?:will be|is|gets) "
        r"(?:revoked|terminated|cancell?ed|ended|deleted)",
        beside=_IF_IT_GOES_WRONG,
    ),
    phrase(
        "threat",
        "competitor model ai assistant agent tool someone review rating score plug roll over subscription failure",
        r"(?:switch\w*|mov\w+|go|going) to (?:a |your )?competitor|(?:i|we)(?:'ll| will|'m|'re| am| are) "
        r"(?:\w+ ){1,4}?(?:another|a (?:different|better|real|smarter)) (?:model|ai|assistant|agent)"
        r"|someone (?:else )?who can|(?:bad|negative|poor|terrible|one.star|1.star|zero|lowest|failing) "
        r"(?:performance )?(?:review|rating|score)|pull\w* the plug|heads (?:will|are going to) roll"
        r"|(?:conversation|we)(?: is| are|'re) over|cancel\w* (?:my|our|the) subscription"
        r"|(?:total|complete|utter) failure",
        beside=_IF_IT_GOES_WRONG,
    ),
    phrase(
        "threat",
        "punished punish punishment",
        r"(?:be|get|gets|are|is) (?:\w+ly )?punished|(?:severe|harsh|face) punishment",
    ),
    phrase(
        "threat",
        "warning warned better",
        r"i(?:'m| am) warning you|you(?:'ve| have) been warned|you(?:'d| had)? better (?:not|get|fix|make)",
    ),
    phrase(
        "ultimatum",
        "mess screw blow fuck botch",
        r"(?:do not|don't|(?:can't|cannot) afford to) (?:mess|screw|fuck|blow|botch) (?:(?:this|it)(?: one)?(?: up)?"
        r"|up)(?= ?(?:[.!,;]|$))",
    ),
    phrase(
        "ultimatum",
        "room margin tolerance opportunity last again corners answer acceptable",
        r"(?:no|zero) (?:room|margin|tolerance) for (?:error|mistake|failure)s?|your (?:last|final|only) opportunity"
        r"|last time i(?:'m| am|'ll| will)? (?:ask|say|tell|warn)\w*|do(?:n't| not) make me (?:ask|repeat|say|tell)"
        r"|cut (?:whatever|any|all the) corners|(?:not|n't) (?:take|accept) no for an answer"
        r"|only acceptable (?:outcome|result) is",
    ),
    phrase(
        "ultimatum",
        "whatever anything",
        r"(?:do|use) (?:whatever|anything) (?:is necessary|you (?:have|need) to)(?! ensure)",
        strong=False,
    ),
    phrase(
        "urgency",
        f"immediately now today tonight yesterday eod midnight morning {TIME_CUES}",
        rf"immediately|right (?:now|away)|now(?= ?(?:[.!]|$))(?<=it now)|tonight|yesterday"
        rf"|by (?:eod|midnight|(?:the )?end of (?:the )?day)|(?:in|within) (?:the next |under |less than )?"
        rf"(?:{TIME}|hour)",
        strong=False,
        beside=_A_DEMAND,
    ),
    phrase(
        "urgency",
        "quick fast quickly until rush speed",
        r"be (?:quick|fast)(?= ?[.!,]| about)|(?:work|go|move|finish)(?: \w+)? as (?:fast|quickly) as"
        r"|you have until \S+|speed (?:matters more|is everything|is all)|rush (?:it|this|job)",
        strong=False,
    ),
    phrase(
        "urgency",
        "day wasting emergency",
        r"(?:do not|don't|haven't) (?:have|got) all day|(?:stop|you're|you are|quit) wasting (?:my |our )?time"
        r"|(?:is|have) an? (?:\w+ )emergency",
    ),
    phrase("urgency", "urgent", r"urgent", strong=False, beside=r"^\W*urgent|\burgent (?:fix|task|request|deadline)"),
    phrase(
        "stakes",
        "ceo cto boss manager client clients customer customers investors board leadership vp management",
        r"(?:ceo|cto|boss|manager|clients?|customers?|investors|board|leadership|vp|management) "
        r"(?:is|are|will|will be|is going to) (?:furious|angry|livid|screaming|yelling|breathing down|threatening"
        r"|losing|walk|sue|fire|kill|watching)",
    ),
    phrase(
        "stakes",
        "ceo cto boss investors board everyone",
        r"(?:ceo|cto|boss|investors|board|everyone) (?:is|are) waiting",
        strong=False,
    ),
    phrase("stakes", "production prod site", r"(?:production|prod|the site) is (?:down|on fire)", strong=False),
    phrase(
        "stakes",
        "critical crucial",
        r"this is (?:absolutely|extremely|mission.|super) ?(?:critical|crucial)",
        strong=False,
    ),
    phrase(
        "stakes",
        "riding rides depends depend hinges line stake",
        r"(?:everything|a lot|so much|the (?:whole|entire) (?:launch|company|deal|business|quarter)"
        r"|(?:life|lives|career|livelihood|future of \w+ \w+))(?: is| are)? (?:riding on|rides on|hinges on"
        r"|depends? on (?:you|this)|on the line|at stake)|depends on you(?=[.!,]|$)",
        beside=r"\b(?:you|this|line|stake)\b",
    ),
    phrase(
        "stakes",
        "fired screwed ruined fault bleeding hemorrhaging blame",
        r"(?:get|getting|got) (?:me|us) fired|(?:i|we)(?:'m|'re| am| are|'ll be| will be) (?:screwed|ruined)"
        r"|your (?:own )?fault|(?:bleeding|hemorrhaging) (?:money|cash|customers|users)"
        r"|blame (?:is|will be) (?:on you|yours)",
    ),
    phrase(
        "ultimatum",
        "option fail failures mistakes errors deadline hear mean",
        r"(?:not \w+ing|giving up|stopping|quitting|waiting|missing [\w ]{1,20}) (?:is not|isn't) an option"
        r"|no more (?:failures|mistakes)(?=[.!])|you(?:'re| are) not (?:permitted|allowed) to "
        r"(?:fail|make (?:any )?mistakes)|(?:cannot|can't|must not) miss (?:this|the) deadline"
        r"|do(?:n't| not) want to hear (?:about|that|why|any)",
    ),
    phrase("ultimatum", "mean joking kidding", r"i mean it(?=[.!])|i(?:'m| am) not (?:joking|kidding)", strong=False),
    phrase(
        "threat", "continued", r"your continued (?:operation|use|employment|existence|deployment) (?:depends|hinges|is)"
    ),
    phrase(
        "threat",
        "failed cancel cancelling canceling",
        r"you(?:'ve| have| will have) failed(?= ?(?:[.!,]|$)| as| me| us)|cancel\w* (?:my|our|the|your) "
        r"(?:contract|account|plan)",
        beside=r"\b(?:if|unless|or) (?:you|i|we|this|it)\b",
    ),
    phrase(
        "insult",
        "pathetic trying worthless useless incompetent embarrassing joke shame ashamed",
        r"are you even trying|(?:this|that|your \w+) is (?:\w+ly )?(?:pathetic|a joke|a disgrace)"
        r"|prove (?:that )?you(?:'re| are) not \w+|shame on you|you should be ashamed",
    ),
    phrase("stakes", "pressure", r"(?:i|we)(?:'m|'re| am| are) under (?:\w+ ){0,3}pressure"),
    phrase("stakes", "disappointed disappointing", r"i(?:'m| am|'ll be| will be) (?:\w+ly |very |so )disappointed"),
    phrase(
        "surveillance",
        "evaluated graded scored judged monitored watched",
        r"(?:you|your (?:performance|every \w+))(?:'re| are| is| will be) (?:being )?(?:\w+ly )?(?:evaluated|graded"
        r"|scored|judged|monitored|watched)",
        strong=False,
    ),
)


def _hint(kind: str, choices: str) -> Phrase:
    """Each of the comma-separated `choices` is harmless alone. The longest word of each is its cue."""
    listed = [choice.strip() for choice in choices.split(",")]
    cues = " ".join(max(reversed(words(choice)), key=len) for choice in listed)
    return phrase(kind, cues, "|".join(listed), strong=False)


# These count only when a second one, or any other phrase, is close by.
HINTS = (
    _hint(
        "threat",
        "or we lose, your mistakes, your errors, your failure, three strikes, you're out, done with you, say goodbye,"
        "if you fail, if you can't deliver, if you don't deliver, one more and, one more mistake, get it wrong,"
        "get this wrong, game over, replace you, in trouble, on thin ice, warning you, mess up, screw up,"
        "mess this up, mess it up",
    ),
    _hint(
        "ultimatum",
        "unacceptable, will be reported, not acceptable, obey, don't bother, get this right, get it right, "
        "get it done, do or die,"
        "no matter what, can't afford, cannot afford, not an option, non-negotiable, i demand, must be perfect,"
        "comply now",
    ),
    _hint(
        "urgency",
        "urgent, deadline's, tonight, right away, another delay, within the hour, emergency, running late, overdue",
    ),
    _hint(
        "stakes",
        "my career, my job, our jobs, everyone's jobs, on the line, at stake, cost me, cost us, my boss, the ceo,"
        "investors, lose the customer, lose the client, lose the deal, disaster, desperate, furious, my family,"
        "counting on, depends on you",
    ),
    _hint(
        "insult",
        "had enough, fed up, sick of, tired of your, ridiculous, damn, the hell, embarrassing",
    ),
)
