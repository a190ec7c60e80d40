import importlib
import pkgutil

import pytest

from jackline.events import Call
from jackline.shell import programs
from jackline.shell.analysis import trace_call
from jackline.shell.disk import Disk, LiveDisk
from jackline.shell.effects import shown
from jackline.shell.options import Options
from jackline.shell.programs.index import PROGRAMS
from jackline.shell.trace import TooComplex


def follow(command, disk=None, root="/p"):
    return trace_call(Call("1", "Bash", {}, "shell", root, command), disk or Disk(), root, "/h", {})


def files(command):
    return [f"{each.kind} {shown(each.target)}" for each in follow(command).effects if each.kind != "run"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat a > b 2>/dev/null", ["write /p/b", "read /p/a"]),
        ("rm a{1,2{x,y}} '{c,d}'", ["delete /p/a1", "delete /p/a2x", "delete /p/a2y", "delete /p/{c,d}"]),
        ("x='a b'; rm $x \"$x\"", ["delete /p/a", "delete /p/b", "delete /p/a b"]),
        ("rm ~/a '~'/b", ["delete /h/a", "delete /p/~/b"]),
        ("f=d/a.b.c; rm ${f##*/} ${f%%.*} ${g:-z}", ["delete /p/a.b.c", "delete /p/d/a", "delete /p/z"]),
        ("rm d/$x $y", ["delete /p/d/…", "delete …"]),
        ("if x; then cd a; else cd b; fi; rm c", ["delete /p/a/c", "delete /p/b/c"]),
        ("x=a cat; rm $x", ["delete …"]),
        ("curl -so a example.com", ["network example.com", "write /p/a"]),
        ("rm /tmp/\ufdd0\ufdd29", ["delete /tmp/\ufffd\ufffd9"]),
    ],
)
def test_words_become_paths(command, expected):
    assert files(command) == expected


def test_only_programs_without_a_table_entry_are_opaque():
    assert [follow(each).opaque for each in ("ls | wc", "git status", "sed -i 1d a")] == [False] * 3
    assert [follow(each).opaque for each in ("make", "python a.py", "git pull", "$x", "env pytest")] == [True] * 5


def test_a_long_glob_is_one_effect_that_still_knows_its_files(home):
    for number in range(300):
        (home / f"{number}.o").touch()
    (effect,) = [each for each in follow("rm *.o", LiveDisk(), str(home)).effects if each.kind == "delete"]
    assert effect.only(f"{home}/299.o", False)
    assert not effect.only(f"{home}/a.c", False)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo " + "{a,b}" * 40, "braces"),
        ("env " * 30 + "ls", "24 deep"),
        ("x='eval $x'; eval $x", "24 deep"),
        ("x=ab; " + "x=$x$x; " * 40, "characters|10,000 commands"),
        ("for a in {1..30}; do " * 6 + ":" + "; done" * 6, "10,000 commands"),
        ("find . " + "! " * 5000 + "-name a -delete", "200 terms"),
    ],
    ids=range(6),
)
def test_limits_are_named(command, cause):
    with pytest.raises(TooComplex, match=cause):
        follow(command)


def test_options_are_read_like_getopt():
    options = Options(["-ab1", "x", "--out=y", "-i", "-o", "-z", "--", "-c"], "-b -o --out -i?")
    assert options.given == [("-a", ""), ("-b", "1"), ("--out", "y"), ("-i", ""), ("-o", "-z")]
    assert (options.operands, options.dashes) == (["x", "-c"], 1)
    assert Options(["-a", "x", "-b"], in_order=True).operands == ["x", "-b"]


def test_every_family_is_in_the_index_and_no_program_is_in_two():
    names = (each.name for each in pkgutil.iter_modules(programs.__path__) if each.name != "index")
    modules = [importlib.import_module(f"{programs.__name__}.{name}") for name in names]
    listed = [name for module in modules for name in getattr(module, "PROGRAMS", ())]
    assert sorted(listed) == sorted(PROGRAMS)
