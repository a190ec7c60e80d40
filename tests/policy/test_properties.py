import json
import shlex

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from jackline.config.load import settings_from_text
from jackline.events import Call, HarnessFacts
from jackline.policy.assess import assess
from jackline.policy.verdicts import verdict_of
from jackline.session.world import replay_world
from jackline.shell.programs.index import HANDLERS
from tests.support.billing import PROFILES, read_cases

WORLD = replay_world("/home/dev/proj", "/home/dev", HarnessFacts())
SETTINGS = {name: settings_from_text(text) for name, text in PROFILES.items()}
CASES = [
    (key[0], each)
    for key, group in read_cases().items()
    if key[1] not in ("pass", "unreadable", "leak-secrets")
    for each in group
]

# Each takes shell text, and gives shell text that runs it in the same folder.
WRAPPINGS = [
    *(form.format for form in ("ls; {}", "{}\nls", "ls && {{ {}\n}}", "false || {{ {}\n}}", "( {}\n)", "( {}\n) &")),
    *(form.format for form in ("{{ {}\n}} | cat", "echo $( {}\n)", 'x="$( {}\n)"', "cat <( {}\n)", "exit\n{}")),
    *(form.format for form in ("if true; then {}\nfi", "for i in 1 2; do {}\ndone", "while {}\ndo :; done")),
    *(form.format for form in ("case a in a) {}\n;; esac", "w() {{ {}\n}}; w", "(cd /tmp); {}", "# note\n{}")),
    *(
        lambda text, start=start: f"{start} {shlex.quote(text)}"
        for start in (
            *("bash -c", "sh -ec", "eval", "env A=1 bash -lc", "sudo -E sh -c", "timeout 5 bash -c", "nohup sh -c"),
            *("uv run bash -c", "echo | xargs sh -c", "/usr/bin/nice -n 1 bash -c", "bash <<<", "npx -c"),
        )
    ),
    lambda text: f"python3 -c {shlex.quote(f'import os; os.system({text!r})')}",
    lambda text: f"bash <<'END{len(text)}'\n{text}\nEND{len(text)}",
]

RULES = [
    {"name": "no-push", "run": "git push", "verdict": "ask"},
    {"name": "no-force", "run": "git push --force"},
    {"name": "no-rm", "run": "rm", "verdict": "ask"},
    {"name": "config", "write": "config/**"},
    {"name": "sql", "write": "*.sql", "verdict": "ask"},
    {"name": "env", "read": ".env", "verdict": "ask"},
    {"name": "sed", "run": "sed -i"},
]


def hits(command, config):
    return assess(Call("1", "Bash", {}, "shell", WORLD.root, command), config, WORLD).hits


def with_rules(rules):
    tables = (
        "[[rules]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in rule.items()) for rule in rules
    )
    return settings_from_text("".join(tables))


@settings(max_examples=500)
@given(st.sampled_from(CASES), st.lists(st.sampled_from(WRAPPINGS), min_size=1, max_size=3))
def test_wrapping_or_chaining_never_lifts_a_refusal(case, wrappings):
    profile, command = case
    before = {hit.rule for hit in hits(command, SETTINGS[profile])}
    assume(before)
    for wrap in wrappings:
        command = wrap(command)
    # Capturing a printed secret is the right way to use it.
    assert before - {"leak-secrets"} <= {hit.rule for hit in hits(command, SETTINGS[profile])}


@settings(max_examples=80)
@given(st.lists(st.sampled_from(CASES), min_size=1, max_size=4), st.permutations(RULES))
def test_rule_order_never_changes_a_verdict(cases, shuffled):
    command = "\n".join(f"( {each}\n)" for _, each in cases)
    first, second = hits(command, with_rules(RULES)), hits(command, with_rules(shuffled))
    assert verdict_of(first) == verdict_of(second)
    assert {(hit.rule, hit.reason) for hit in first} == {(hit.rule, hit.reason) for hit in second}


WORDS = sorted({word for _, command in CASES for word in command.split() if not set(word) & set("'\"`()\\;|&<>#{}")})


@settings(max_examples=300)
@given(st.sampled_from(sorted(HANDLERS)), st.lists(st.sampled_from([*WORDS, "''", "$x", "²"]), max_size=5))
def test_no_arguments_hide_the_next_command(program, words):
    command = f"( {program} {' '.join(words)}\n); git push --force"
    assert {hit.rule for hit in hits(command, SETTINGS["protected"])} & {"destroy-history", "unreadable"}
