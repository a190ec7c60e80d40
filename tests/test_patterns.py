import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.patterns import NEW_LAYER, fixed_part, matches, matching, may_match_below, name_matches

ROOT, HOME = "/home/dev/proj", "/home/dev"


def test_patterns_agree_with_git(project):
    patterns = ["a", "/a", "a/b", "*.x", "/*.x", "a/**", "**/b", "a/**/c.x", "a/*", "?", "[a-b].x", "[!a]", "**/b/**"]
    patterns += ["a/*/c.x", "*", "c.*", "[[:alpha:]].x", "\\a", "b/c.x"]
    names = ("a", "b", "c.x")
    paths = ["/".join(parts) for parts in [*zip(names), *((x, y) for x in names for y in names)]]
    paths += [f"{start}/{name}" for start in paths[3:] for name in names]
    for pattern in patterns:
        project.write(".gitignore", pattern + "\n")
        ignored = subprocess.run(["git", "check-ignore", *paths], capture_output=True, text=True).stdout.split()
        assert [path for path in paths if matches([pattern], path)] == ignored, pattern


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("~/.ssh", "/home/dev/.ssh/key", "/home/dev/proj/.ssh/key"),
        ("../api/**", "/home/dev/api/a", "api/a"),
        ("/etc/app/*.conf", "/etc/app/a.conf", "/etc/a.conf"),
        ("/home/dev/proj/src", "src/a.py", "docs/a.md"),
        ("/home", "home/page.html", "src/a.py"),
        ("*.pem", "keys/a.pem", "../a.pem"),
        ("./docs/", "docs/a.md", "src/docs/a.md"),
    ],
)
def test_patterns_beyond_the_project(pattern, inside, outside):
    assert matches([pattern], inside, ROOT, HOME)
    assert not matches([pattern], outside, ROOT, HOME)


def test_an_exception_holds_only_in_its_own_layer():
    assert not matches(["*.sql", "!seed.sql"], "seed.sql")
    assert matching(["*.sql", "!seed.sql", "seed.*"], "seed.sql") == "seed.*"
    assert matching(["*.sql", NEW_LAYER, "!seed.sql"], "seed.sql") == "*.sql"
    assert matching(["!seed.sql", NEW_LAYER, "*.sql"], "seed.sql") == "*.sql"


def test_which_patterns_can_lie_inside_a_folder():
    patterns = ["config/prod.yaml", "*.lock", "docs/**"]
    assert may_match_below(patterns, "config", ROOT) == patterns[:2]
    assert may_match_below(patterns, HOME, ROOT) == patterns
    assert may_match_below(patterns, "/srv", ROOT) == []
    assert [fixed_part(each, ROOT) for each in patterns] == [f"{ROOT}/config/prod.yaml", ROOT, f"{ROOT}/docs"]


@settings(max_examples=300)
@given(st.text("ab*?", max_size=6), st.text("ab", max_size=6))
def test_names_agree_with_fnmatch(pattern, name):
    from fnmatch import fnmatchcase

    assert name_matches(pattern, name) == fnmatchcase(name, pattern)


def test_many_wildcards_do_not_explode():
    assert not matches(["*a" * 40 + "b", "**/" * 40 + "b"], "/".join(["a" * 200] * 40))
