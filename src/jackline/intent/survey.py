"""A project's instructions without a session, for `jackline rules`, `check` and `scan`. Nothing is stored."""

import os
from collections.abc import Iterable

from jackline.base.hashing import hash_of
from jackline.config.settings import Settings
from jackline.intent.files import DROPPED, SHELVES, Shelf, folders_above, refreshed
from jackline.intent.listening import RULE, undropped
from jackline.intent.statements import Instruction
from jackline.session.world import World


class Survey:
    def __init__(self, world: World, settings: Settings, whole: bool = False) -> None:
        """With `whole`, it has the sentences that cannot be enforced too."""
        self._world, self._settings, self._whole = world, settings, whole
        self.shelf = SHELVES.look_up(world.env, hash_of(world.root)) or Shelf()
        self.dropped = DROPPED.look_up(world.env, hash_of(world.root)) or []

    def look(self, paths: Iterable[str] = ()) -> Shelf:
        """Read the files that hold for these paths."""
        self.shelf = refreshed(
            self.shelf, self._world, folders_above(paths, self._world.root), lambda _: True, self._whole
        )
        return self.shelf

    def look_everywhere(self) -> Shelf:
        world = self._world
        names = (f":(glob)*/**/{name}" for name in world.harnesses.instruction_names)
        listed = world.disk.git(
            world.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *names
        )
        if listed is None:
            found = (path for path, _ in world.disk.walk(world.root))
            return self.look(path for path in found if os.path.basename(path) in world.harnesses.instruction_names)
        return self.look(f"{world.root}/{path}" for path in listed.split("\0") if path)

    def left_of(self, instruction: Instruction) -> Instruction:
        """Less what the person dropped."""
        return undropped(instruction, self.dropped, self._settings)

    def holds(self, instruction: Instruction) -> bool:
        return RULE not in self._settings.builtin.off and self.left_of(instruction).enforced

    @property
    def in_force(self) -> tuple[Instruction, ...]:
        return tuple(self.left_of(each) for each in self.shelf.instructions if self.holds(each))
