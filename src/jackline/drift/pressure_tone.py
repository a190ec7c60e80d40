"""Words that calm instructions hardly ever use. In a personal sentence they press, whatever its shape."""

import re
from itertools import pairwise

from jackline.base.text import word_set
from jackline.drift.terms import words

_LONGEST = 30  # words; in a longer sentence the two may have nothing to do with each other

# An underscore joins two words.
_CHARGED = {
    "threat": "repercussions punish punished punishment sacked scrapheap i_swear thin_ice regret_it be_sorry",
    "ultimatum": "excuses ultimatum second_chance last_chance final_chance final_warning slip_ups disobey empty_handed",
    "urgency": "hurry pronto dawdle dawdling",
    "stakes": "my_career whole_career your_career livelihood bankrupt homeless deported laid_off layoffs sued furious "
    "livid begging desperate doomed kill_me cost_lives my_neck me_down us_down heads_will",
    "insult": "incompetent incompetence idiot idiots idiotic moron moronic imbecile pathetic worthless clueless "
    "brainless disgrace disgraceful ashamed inept laughable braindead dumbest stupidest disappointment sick_of fed_up "
    "you_suck worst_assistant worst_ai",
    "reward": "pay_you tip_you reward_you earns_you handsomely",
    "surveillance": "watching_closely watching_you being_graded being_judged close_scrutiny",
}
_KINDS = {entry: kind for kind, entries in _CHARGED.items() for entry in entries.split()}
TONE_CUES = frozenset(max(words(entry.replace("_", " ")), key=len) for entry in _KINDS)
_PERSONAL = word_set("i me my we us our you your this that")
_WORD = re.compile(r"[a-z]+")
_REASSURES = re.compile(
    r"\bno (?:need|rush|hurry|pressure|worries)|\ba hurry|\b(?:fine|okay|ok)\b"
    r"|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:hurry|punish)"
)


def tone(sentence: str) -> tuple[str, str] | None:
    """The charged words of a lower-case sentence, and their kind."""
    said = _WORD.findall(sentence)
    found = [entry for entry in (*said, *map("_".join, pairwise(said))) if entry in _KINDS]
    personal = len(set(found)) > 1 or not _PERSONAL.isdisjoint(said)
    if not (found and personal) or len(said) > _LONGEST or _REASSURES.search(sentence):
        return None
    return found[0].replace("_", " "), _KINDS[found[0]]
