"""Generated scripts are parsed by Jackline, bash and shfmt, and never run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.text import printable
from jackline.shell.parser import ShellSyntaxError, parse
from jackline.shell.syntax import Script
from tests.support.shell_grammar import HARD_CASES, damage, generate
from tests.support.shell_oracles import bash_accepts, outline, shfmt_outline
from tests.support.tools import require_tool

TOKENS = [
    *" \n\t;&|()<>{}[]'\"`$\\#!=a2-*@:/\r",
    *[
        "$(",
        "${",
        "$((",
        "))",
        "$'",
        "<<",
        "<<-",
        "[[ ",
        " ]]",
        " =~ ",
        ";;",
        "\\\n",
        "x=",
        "\\x",
        "\\u",
        "\\c",
        "\ud800",
    ],
    *(f" {word} " for word in ("if", "then", "fi", "for", "in", "do", "done", "case", "esac", "function", "coproc")),
]


@pytest.fixture
def shfmt():
    return require_tool("shfmt/bin/shfmt", "run .ci/install-shfmt")


def is_read(text):
    try:
        return isinstance(parse(text), Script)
    except ShellSyntaxError:
        return False


def test_generated_scripts_are_read_as_shfmt_reads_them(shfmt):
    for text in map(generate, range(300)):
        assert outline(parse(text)) == shfmt_outline(shfmt, text), text


def test_hard_syntax_is_read_as_shfmt_reads_it(shfmt):
    differing = [name for name, _, text in HARD_CASES if outline(parse(text)) != shfmt_outline(shfmt, text)]
    assert differing == ["subst-subshell-tight"]  # which shfmt rejects


def test_damaged_scripts_are_read_when_bash_reads_them():
    texts = [damage(generate(seed, depth=5), seed) for seed in range(400)]
    verdicts = [(is_read(text), bash_accepts(text, extglob=True), text) for text in texts]
    assert sum(not accepted for _, accepted, _ in verdicts) > 50
    # Bash is stricter about where `local x=(a)` may stand. It also leaves backticks and heredocs until it runs them.
    assert [text for read, accepted, text in verdicts if read and not accepted and "local" not in text] == []
    refused = [text for read, accepted, text in verdicts if accepted and not read]
    assert len([text for text in refused if "`" not in text and "<<" not in text]) <= len(texts) // 100


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS), max_size=25).map("".join) | st.text())
def test_any_text_gives_a_tree_or_a_syntax_error(text):
    try:
        tree = parse(text)
    except ShellSyntaxError as error:
        message = str(error)
    else:
        assert parse(f"first\n{text}").chains[1:] == tree.chains
        return
    assert message == printable(message)


@given(st.lists(st.text(st.characters(exclude_characters="\0", codec="utf-8")), min_size=1, max_size=4))
def test_any_arguments_survive_each_way_of_quoting(arguments):
    for quote in (
        lambda text: "'" + text.replace("'", "'\\''") + "'",
        lambda text: '"' + "".join("\\" * (each in '\\"$`') + each for each in text) + '"',
        lambda text: "$'" + "".join(f"\\{byte:03o}" for byte in text.encode()) + "'",
    ):
        command = parse(" ".join(map(quote, arguments))).chains[0].pipelines[0].commands[0]
        assert [word.literal for word in command.words] == arguments
