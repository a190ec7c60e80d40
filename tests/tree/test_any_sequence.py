"""After any sequence of changes, undoing to any point gives exactly that tree, and git's own state is untouched."""

import os
import random
import shlex
import shutil

import pytest

from tests.support.projects import Project
from tests.support.trees import Hands, by_hand, state_of

NAMES = ["a.txt", "b.py", "c", "with space", "ünï", "-dash", "line\nbreak", os.fsdecode(b"latin-\xe9"), "*", "x.bin"]
CONTENTS = [b"", b"one\n", b"one\r\ntwo\r\n", b"mixed\r\nends\n", b"\0\xff\xfe", b"same\n", b"same\n"]


class Mischief:
    """Random changes inside one folder, each as a command that names its targets or as a script."""

    def __init__(self, agent, folder, seed):
        self.agent, self.folder, self.random = agent, os.fspath(folder), random.Random(seed)

    def existing(self, folders=False):
        paths = [os.path.join(self.folder, path) for path in sorted(state_of(self.folder)) if ".git" not in path]
        return [path for path in paths if (os.path.isdir(path) and not os.path.islink(path)) == folders]

    def fresh(self):
        parent = self.random.choice([self.folder, *self.existing(folders=True)])
        free = [name for name in NAMES if not os.path.lexists(f"{parent}/{name}")]
        return f"{parent}/{self.random.choice(free or [str(self.random.random())])}"

    def command(self):
        pick, files, folders = self.random.choice, self.existing(), self.existing(folders=True)
        plain = [path for path in files if not os.path.islink(path)]
        new, text = shlex.quote(self.fresh()), "".join(f"\\{byte:03o}" for byte in pick(CONTENTS))
        choices = [
            f"printf '{text}' > {new}",
            f"mkdir -p {new}/deep/er",
            f"ln -s {pick(['a.txt', 'nowhere', '..'])} {new}",
        ]
        if plain:
            one, other = shlex.quote(pick(plain)), shlex.quote(pick(plain))
            choices += [f"printf '{text}' > {one}", f"echo {self.random.random()} >> {one}", f"cp {one} {new}"]
            choices += [f"chmod {pick(['600', '755', '640'])} {one}", f"rm {one}; mkdir {one}; touch {one}/inner"]
            choices += [f"mv {one} {other}"] * (one != other)
        if files:
            choices += [f"rm {shlex.quote(pick(files))}", f"mv {shlex.quote(pick(files))} {new}"]
        if folders:
            folder = shlex.quote(pick(folders))
            moved = shlex.quote(f"{self.folder}/moved{self.random.randrange(10**6)}")
            choices += [f"rm -rf {folder}", f"chmod 700 {folder}", f"mv {folder} {moved}"]
            choices += [f"rm -rf {folder}; {pick(['echo flat >', 'ln -s ..'])} {folder}"]
        return pick(choices)

    def step(self):
        if self.random.random() < 0.5:
            self.agent.run(self.command(), verdict=None)
        else:
            self.agent.script(lambda: [by_hand(self.folder, self.command()) for _ in range(self.random.randint(1, 3))])
        if self.random.random() < 0.25:
            self.agent.stop()
            self.agent.prompt("Go on.")


@pytest.fixture
def untidy(project, home):
    """Committed, staged, stashed, ignored and nested files, with filters that must never run."""
    project.write(".gitignore", "*.secret\nprivate/\n")
    project.write(".gitattributes", "*.bin filter=lfs -text\n")
    for side in ("one", "two"):
        for name in ("a.txt", "b.py", "x.bin", "src/c"):
            project.write(f"{side}/{name}").write_bytes(b"committed\r\nwith CRLF\r\n" + name.encode())
    project.git("config", "core.autocrlf", "true")
    project.commit()
    by_hand(project, "echo stashed >> one/a.txt; git stash -q; echo staged >> one/b.py; git add one/b.py")
    by_hand(project, "echo unstaged >> one/b.py; mkdir two/private one/empty; echo key > two/private/k")
    by_hand(project, "echo key > one/e.secret; chmod 600 one/e.secret; git init -q --template= one/nested")
    project.write("one/nested/n", "nested\n")
    Project(project / "one/nested").commit()
    for kind in ("clean", "smudge"):
        project.git("config", f"filter.lfs.{kind}", f"touch {home}/filter-ran; cat")
    return project


@pytest.mark.parametrize("seed", range(3))
def test_undoing_to_any_point_gives_exactly_that_tree(untidy, home, seed):
    if seed % 3 == 2:
        shutil.rmtree(untidy / ".git")
    history = state_of(untidy / ".git", without=())
    agent = Hands(untidy).begin()
    mischief, trees = Mischief(agent, untidy, seed), [state_of(untidy)]
    for _ in range(16):
        mischief.step()
        trees.append(state_of(untidy))
    agent.stop()
    points = sorted(mischief.random.sample(range(1, 16), 3), reverse=True)
    assert agent.undone("--to", points[-1])[0] == 0
    assert state_of(untidy) == trees[points[-1]]
    assert agent.undone("--redo")[0] == 0
    assert state_of(untidy) == trees[-1]
    for point in (*points, 0):
        assert agent.undone("--to", point)[0] == 0
        assert state_of(untidy) == trees[point]
    assert state_of(untidy / ".git", without=()) == history
    assert not (home / "filter-ran").exists()
    assert agent.records("fault") == []


@pytest.mark.parametrize("seed", range(2))
def test_each_of_two_sessions_takes_back_only_its_own(untidy, seed):
    sides = {name: Mischief(Hands(untidy, name).begin(), untidy / name, f"{name}{seed}") for name in ("one", "two")}
    first = {name: state_of(untidy / name) for name in sides}
    for name in random.Random(seed).choices(list(sides), k=20):
        sides[name].step()
    last = state_of(untidy / "two")
    code, actions = sides["one"].agent.undone("--session", "one", "--to", 0)
    assert (state_of(untidy / "one"), state_of(untidy / "two")) == (first["one"], last)
    assert code == 1
    assert all((action == "kept") == path.startswith("two/") for path, action in actions.items())
    sides["two"].agent.undone("--session", "two", "--to", 0)
    assert {name: state_of(untidy / name) for name in sides} == first
