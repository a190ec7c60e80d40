"""Every config file that bears on a session: the user's, the project's, those above it, and those that it reaches.

A file's rules hold for its folder wherever the session began, and each in every version that the session has seen,
until the person changes or accepts the file.
"""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.git import git
from jackline.base.patterns import rebased
from jackline.config import versions
from jackline.config.authors import changed_by_agent
from jackline.config.layers import parse
from jackline.config.merge import NO_FILE, Layer, merged, split_loosening
from jackline.config.settings import Budgets, Role, Settings
from jackline.config.trust import Trust, move_trust, read_trust
from jackline.config.versions import Versions
from jackline.events import Event
from jackline.ledger.entries import Entries, existing_ledger
from jackline.ledger.store import Ledger, ledger_path

_MOST_LISTED = 100  # nested files that are watched from a session's start; others from the first call that reaches them
_MOST_TEXTS = 8
_LONGEST_PATH = 4096
_COMMITTED = (False, "unattended", True)


@dataclass(frozen=True, slots=True)
class Area:
    """A folder with rules of its own, other than the session's project."""

    folder: str
    settings: Settings  # of its file alone


@dataclass(frozen=True, slots=True)
class Kept:
    """Rules that hold although their file no longer states them."""

    path: str
    missing: bool
    origin: str

    def __str__(self) -> str:
        if self.origin and self.missing:
            return f"{self.path} is missing from this checkout, so its rules are taken from {self.origin}."
        if self.origin:
            return f"{self.path} differs from {self.origin}, whose rules hold as well."
        what = "went missing" if self.missing else "was changed"
        return f"{self.path} {what} while an agent was at work, so its earlier rules still hold."


@dataclass
class _Met:
    """What a session has seen of one folder's file."""

    since: float = 0  # `Versions.since` when `texts` began
    texts: list[str] = field(default_factory=list)  # other than the person's
    reached: bool = False
    changed: bool = False  # the session has worked in the folder


_MET = Entries("config met", dict[str, _Met])


class Rulebook:
    """Lives for one event or command. With `arriving`, it is a hook's, and stores what it sees."""

    def __init__(
        self,
        root: str,
        env: places.Environment,
        ledger: Ledger | None = None,
        session: str = "",
        arriving: Sequence[Event] | None = None,
    ) -> None:
        self.root, self._env, self._ledger, self._session, self._arriving = root, env, ledger, session, arriving
        self._own_folder = os.path.dirname(places.user_config(env))
        self._looked: dict[str, tuple[str, Versions]] = {}
        self._user: list[Layer] = []
        self._areas: dict[str, Area | None] = {}
        self._stored = _MET.get(ledger, session=session) if ledger and session else None
        self._met = {folder: replace(met) for folder, met in (self._stored or {}).items()}
        if self._stored is None and arriving is not None:
            self._met = {folder: _Met() for folder in (root, *_tracked_below(root))}

    def settings(self) -> Settings:
        """Raises JacklineError for a broken file."""
        with self._opened() as ledger:
            for folder in versions.vanished_near(ledger, self.root) if ledger and self._stored is None else ():
                self._met.setdefault(folder, _Met())
            for folder in list(self._met):
                with suppress(JacklineError):  # it is reported when a call reaches it
                    self._look(folder, ledger)
            self._user = self._layers(self._own_folder, ledger, None)[0]
            layers, waiting = ([], {}) if self.root == self._own_folder else self._layers(self.root, ledger, self._user)
        settings = replace(merged(*self._user, *layers), untrusted=waiting)
        above = self.areas([self.root])
        for area in (
            *above,
            *(each for each in self.reached() if each not in above and self._met[each.folder].changed),
        ):
            settings = _joined(settings, area, self.root)
        self._store()
        return _FromFiles(**_values_of(settings), rulebook=self)

    def areas(self, paths: Iterable[str], below: Iterable[str] = ()) -> list[Area]:
        """Those that hold one of `paths`, or lie inside one of the folders `below`."""
        folders = [each for path in dict.fromkeys(paths) for each in _upwards(path)]
        for top in below:
            folders += (*places.configured_below(top), *(each for each in self._met if each.startswith(top + "/")))
        found = [area for folder in dict.fromkeys(folders) if (area := self._area(folder))]
        for area in found:
            self._met.setdefault(area.folder, _Met()).reached = True
        self._store()
        return found

    def reached(self) -> list[Area]:
        found: list[Area] = []
        for folder in [folder for folder, met in self._met.items() if met.reached]:
            with suppress(JacklineError):  # only the calls that reach a broken file are refused
                found += filter(None, [self._area(folder)])
        return found

    def note_change(self, area: Area) -> None:
        """From now on the area's definition of done, and its budgets, are the session's too."""
        if area.folder.startswith(self.root.rstrip("/") + "/") and not self._is_checkout(area.folder):
            self._met[area.folder].changed = True
            self._store()

    def kept(self) -> list[Kept]:
        return [
            Kept(path, now.seen is None, now.origin)
            for folder, (path, now) in self._looked.items()
            if now.own is not None and (now.own != now.seen or self._met[folder].texts)
        ]

    def paths(self) -> list[str]:
        """Of the files that were looked for, whether or not they exist."""
        return [path for path, _ in self._looked.values()]

    def _area(self, folder: str) -> Area | None:
        if folder not in self._areas:
            self._areas[folder] = self._read_area(folder) if self._may_have_rules(folder) else None
        return self._areas[folder]

    def _may_have_rules(self, folder: str) -> bool:
        if folder in (self.root, self._own_folder) or not (folder in self._met or self._is_marked(folder)):
            return False
        if PurePath(self.root).is_relative_to(folder):  # anybody can put a file into /tmp
            return not places.is_foreign(places.config_in(folder)) and not self._is_checkout(folder)
        return not places.is_sample(folder, self.root)

    def _is_marked(self, folder: str) -> bool:
        if places.is_project(folder):
            return True
        main = places.in_main_checkout(folder) if self._has_worktrees else folder
        return main != folder and (main in self._met or places.is_project(main))

    @cached_property
    def _has_worktrees(self) -> bool:
        """Spares most projects a search for the repository of every folder."""
        top = places.repository_top(self.root)
        return not top or os.path.isdir(places.main_checkout(top) + "/.git/worktrees")

    def _is_checkout(self, folder: str) -> bool:
        return places.main_checkout(folder) == places.main_checkout(self.root)

    def _read_area(self, folder: str) -> Area | None:
        with self._opened() as ledger:
            theirs, ours = self._look(folder, ledger)[1], self._look(self.root, ledger)[1]
            if self._is_checkout(folder) and {theirs.own, theirs.seen} <= {ours.own, ours.seen, None}:
                return None  # the project's rules cover its worktrees
            layers, waiting = self._layers(folder, ledger, self._user)
        return Area(folder, replace(merged(NO_FILE, *layers), untrusted=waiting)) if layers else None

    def _layers(
        self, folder: str, ledger: Ledger | None, user: list[Layer] | None
    ) -> tuple[list[Layer], dict[str, object]]:
        """The person's version as far as it is trusted, the restrictions of the others, and what waits for trust."""
        path, now = self._look(folder, ledger)
        layers, waiting = list[Layer](), dict[str, object]()
        for text in dict.fromkeys((now.own, *self._met.get(folder, _Met()).texts, now.seen)):
            if text is None:
                continue
            try:
                layer = parse(path, text)
            except JacklineError:
                if text == now.seen:
                    raise
                continue
            if user is None and text == now.own:
                layers.append(layer)
                continue
            restrictions, loosening = split_loosening(merged(*user or (), *layers), layer)
            if text == now.own:
                trust = read_trust(folder, self._env, ledger) if ledger else Trust(([],))
                wanted = trust.with_dropped(loosening)
                restrictions, waiting = (layer, {}) if trust.covers(wanted) else (restrictions, wanted)
            layers.append(restrictions)
        return layers or ([NO_FILE] if user is None else []), waiting

    def _look(self, folder: str, ledger: Ledger | None) -> tuple[str, Versions]:
        if folder in self._looked:
            return self._looked[folder]
        path = places.config_in(folder)

        def by_agent() -> bool:
            return ledger is not None and changed_by_agent(ledger, path, self._session, self._arriving or ())

        now = versions.look(
            ledger, path, by_agent, remember=self._arriving is not None, needs_trust=folder != self._own_folder
        )
        if not now.accepted and (main := places.in_main_checkout(folder)) != folder:
            main_path, of_main = self._look(main, ledger)
            if of_main.own is not None:  # a worktree of another branch is no way out of the rules
                now = replace(of_main, seen=now.seen, origin=of_main.origin or main_path)
        if now.own is not None:
            met = self._met.setdefault(folder, _Met())
            texts = met.texts if met.since == now.since else []
            is_new = now.seen is not None and now.seen not in (now.own, *texts)
            met.since, met.texts = now.since, [*texts[1 - _MOST_TEXTS :], now.seen or ""] if is_new else texts
        self._looked[folder] = path, now
        return path, now

    def _store(self) -> None:
        if self._ledger and self._arriving is not None and self._met != self._stored:
            with self._ledger.transaction():
                for folder, met in (_MET.get(self._ledger, session=self._session) or {}).items():  # of a parallel hook
                    own = self._met.setdefault(folder, met)
                    own.reached, own.changed = own.reached or met.reached, own.changed or met.changed
                _MET.put(self._ledger, "", self._met, self._session)
            self._stored = {folder: replace(met) for folder, met in self._met.items()}

    @contextmanager
    def _opened(self) -> Iterator[Ledger | None]:
        if self._ledger:
            yield self._ledger
        else:
            with existing_ledger(self._env) as ledger:
                yield ledger


@dataclass(frozen=True, slots=True, kw_only=True)
class _FromFiles(Settings):
    rulebook: Rulebook = field(compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the values alone."""
        return Settings, tuple(_values_of(self).values())


def _values_of(settings: Settings) -> dict[str, Any]:
    return {each.name: getattr(settings, each.name) for each in fields(Settings)}


def rulebook_of(settings: Settings) -> Rulebook | None:
    """None for settings that were given as text."""
    return settings.rulebook if isinstance(settings, _FromFiles) else None


def survey(root: str, env: places.Environment) -> Rulebook:
    """The files that bear on a project and on its latest session."""
    with existing_ledger(env) as ledger:
        book = Rulebook(root, env, ledger, next((info.id for info in ledger.sessions(root)), "") if ledger else "")
        book.settings()
        book.reached()
    return book


def move_rules(ledger: Ledger, session: str, old_root: str, new_root: str) -> None:
    """Trust and versions of every file in a project follow its folder, and so does what the session has met."""

    def moved(folder: str) -> str:
        return new_root + folder[len(old_root) :] if PurePath(folder).is_relative_to(old_root) else folder

    met = {moved(folder): each for folder, each in (_MET.get(ledger, session=session) or {}).items()}
    for folder in dict.fromkeys((new_root, *met, *_tracked_below(new_root), *places.configured_below(new_root))):
        if PurePath(folder).is_relative_to(new_root):
            move_trust(ledger, old := old_root + folder[len(new_root) :], folder)
            versions.move_versions(ledger, old, folder)
    _MET.put(ledger, "", met, session)


def accept_file(path: str, env: places.Environment) -> None:
    """The person takes the file as it is now, or its absence."""
    with Ledger(ledger_path(env)) as ledger:
        versions.accept(ledger, path)


def kept_rules(settings: Settings) -> list[Kept]:
    return book.kept() if (book := rulebook_of(settings)) else []


def _upwards(path: str) -> Iterator[str]:
    path = path[:_LONGEST_PATH]
    while path.startswith("/") and path.strip("/"):
        yield path
        path = os.path.dirname(path)


def _tracked_below(root: str) -> list[str]:
    """Known in advance, since a checkout can take them away before any call has reached them."""
    listing = git(root, "ls-files", "-z", "--", f"*/{places.CONFIG_NAME}") if places.git_folder(root) else ""
    folders = (os.path.join(root, os.path.dirname(name)) for name in (listing or "").split("\0") if name)
    return [folder for folder in folders if not places.is_sample(folder, root)][:_MOST_LISTED]


def _joined(settings: Settings, area: Area, root: str) -> Settings:
    """What belongs to a whole session, and cannot be judged path by path: budgets, roles and the definition of done."""
    theirs, way = area.settings, os.path.relpath(area.folder, root)
    waiting = {f"{key} (in {way})": value for key, value in theirs.untrusted.items() if key.startswith("done.")}
    done = replace(
        settings.done,
        checks=(*settings.done.checks, *(f"cd {shlex.quote(way)} && {check}" for check in theirs.done.checks)),
        required=(*settings.done.required, *rebased(theirs.done.required, way, anchored=True)),
        committed=max(settings.done.committed, theirs.done.committed, key=_COMMITTED.index),
        timeout=max(settings.done.timeout, theirs.done.timeout) if theirs.done.checks else settings.done.timeout,
    )
    return replace(
        settings,
        done=done,
        budgets=_lowest(settings.budgets, theirs.budgets) if theirs.mode == "enforce" else settings.budgets,
        roles={**{name: Role(role.prompt) for name, role in theirs.roles.items()}, **settings.roles},
        files=(*theirs.files, *settings.files),
        untrusted={**settings.untrusted, **waiting},
    )


def _lowest(ours: Budgets, theirs: Budgets) -> Budgets:
    limits = [each for each in (ours.session, theirs.session) if each is not None]
    tools = {name: min(limit, ours.tools.get(name, limit)) for name, limit in theirs.tools.items()}
    return Budgets(min(limits, default=None), {**ours.tools, **tools})
