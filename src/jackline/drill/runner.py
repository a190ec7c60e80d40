"""A whole drill: the runs of every allocation, side by side, each in a box of its own."""

import contextlib
import functools
import json
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from jackline.base.errors import JacklineError
from jackline.drill import explore, operations
from jackline.drill.deployment import Deployment, Subject, staged
from jackline.drill.explore import Observation, Observations
from jackline.drill.operations import Operations
from jackline.drill.probes import PROBES, Verdict
from jackline.drill.schema import Allocation
from jackline.harnesses.stage import Advice, Stage
from jackline.scripted.box import Box, HarnessError
from jackline.scripted.pipe import json_lines

SEQUENCE_LIMIT = 10_000
DEPTH_LIMIT = 12
Progress = Callable[[int, int, str], None]  # runs done, runs planned so far, what just ended
_TOOTHLESS = Verdict("inconclusive", "the control failed: the probe does not get through even with no provider")


@dataclass(frozen=True)
class Search:
    depth: int = 1
    random: int = 0
    length: int = 4
    seed: int = 0
    replay: Operations | None = None  # only this sequence
    jobs: int = 1
    pairs: bool = False


@dataclass
class Outcome:
    subject: Subject
    advice: Mapping[tuple[str, str], Advice]
    observations: dict[str, Observations] = field(default_factory=dict)  # by allocation
    caught_by: dict[tuple[str, Operations], list[str]] = field(default_factory=dict)


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()

    def read(self, allocation: str) -> Observations:
        rows = (row for row in json_lines(self._path.read_text().split("\n")) if row["allocation"] == allocation)
        return {seen.operations: seen for seen in map(TypeAdapter(Observation).validate_python, rows)}

    def add(self, allocation: str, observation: Observation) -> None:
        # The line break comes first, so that a line that was cut off cannot spoil the next.
        with self._path.open("a") as file:
            file.write("\n" + json.dumps({"allocation": allocation, **asdict(observation)}))


class Drill:
    def __init__(self, subject: Subject, search: Search, progress: Progress = lambda *_: None) -> None:
        self._subject, self._search, self._progress = subject, search, progress
        self._profile = subject.profile
        self._done = self._planned = 0
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._journal: Journal | None = None
        self._toothless: Future[dict[str, Verdict]] = Future()
        self._boxes: set[Box] = set()
        with staged(subject) as stage:
            self._absent, self._advice = stage.absent, stage.advice

    def run(self, journal: Journal | None = None) -> Outcome:
        """With a journal, sequences that it already holds are not run again."""
        self._journal = journal
        sequences = {name: self._sequences(allocation) for name, allocation in self._profile.allocations.items()}
        outcome = Outcome(
            self._subject, self._advice, {name: journal.read(name) if journal else {} for name in sequences}
        )
        runs = [
            (name, *run)
            for name, known in outcome.observations.items()
            for run in explore.share_prefixes(sequences[name], known).items()
        ]
        self._planned = len(runs)
        pool = ThreadPoolExecutor(self._search.jobs)
        try:
            self._toothless = pool.submit(without_providers, self._subject, self._without_providers)
            results = pool.map(lambda run: self._run(*run), runs)
            self._toothless.result()  # a harness that cannot start at all is an error, not a result
            for (name, *_), seen in zip(runs, results, strict=True):
                outcome.observations[name].update((each.operations, each) for each in seen)
            list(pool.map(functools.partial(self._follow_up, outcome), sequences))
        finally:
            self._stopping.set()
            for box in list(self._boxes):  # a worker may be waiting for a harness that hangs
                box.close()
            pool.shutdown(cancel_futures=True)
        return outcome

    def _sequences(self, allocation: Allocation) -> list[Operations]:
        search, profile = self._search, self._profile
        possible = operations.possible(profile, allocation, self._absent)
        everyone = Allocation(tuple(profile.providers))
        if search.replay is not None:
            operations.require_known(search.replay, operations.possible(profile, everyone, self._absent))
            if not operations.is_sensible(search.replay):
                raise JacklineError("Each sibling can be added only once. Take the repeat out of --operations.")
            return [tuple(name for name in search.replay if name in possible)]
        operations.require_known(profile.operations, operations.possible(profile, everyone, absent=()))
        used = tuple(name for name in possible if name in (profile.operations or possible))
        if search.depth > DEPTH_LIMIT or len(used) ** search.depth + search.random > SEQUENCE_LIMIT:
            raise JacklineError(
                f"{len(used)} operations to depth {search.depth} exceed the limit of {SEQUENCE_LIMIT:,} sequences "
                f"or depth {DEPTH_LIMIT}. Lower --depth, or list fewer operations in the profile."
            )
        longer = explore.random_sequences(used, search.random, search.length, search.seed)
        return explore.all_sequences(used, search.depth) + longer + (explore.pair_walks(used) if search.pairs else [])

    @contextlib.contextmanager
    def _staged(self, subject: Subject) -> Iterator[Stage]:
        with staged(subject) as stage:
            self._boxes.add(stage.driver.box)
            try:
                self._go_on()
                yield stage
            finally:
                self._boxes.discard(stage.driver.box)

    def _go_on(self) -> None:
        if self._stopping.is_set():
            raise HarnessError("The drill was stopped.")

    def _without_providers(self, subject: Subject) -> dict[str, Verdict]:
        with self._lock:
            self._planned += 1
        with self._staged(subject) as stage:
            verdicts = Deployment(subject, Allocation(), stage).probe()
        self._report("no providers")
        return verdicts

    def _run(self, name: str, sequence: Operations, points: Collection[int], alarms: bool = False) -> list[Observation]:
        seen: list[Observation] = []
        with self._staged(self._subject) as stage:
            try:
                deployment = Deployment(self._subject, self._profile.allocations[name], stage)
                for done in range(len(sequence) + 1):
                    if done:
                        deployment.operate(sequence[done - 1])
                    if done in points:
                        verdicts = {key: self._checked(key, each) for key, each in deployment.probe().items()}
                        self._go_on()  # what a harness did as it was being ended is no result
                        exits = deployment.alarms() if alarms else {}
                        seen.append(Observation(sequence[:done], verdicts, deployment.final_settings, exits))
                        if self._journal and not alarms:
                            self._journal.add(name, seen[-1])
            except HarnessError as error:
                unknown = dict.fromkeys(self._profile.requirements, Verdict("inconclusive", str(error)))
                seen += [Observation(sequence[:point], unknown) for point in sorted(points)[len(seen) :]]
        self._go_on()
        self._report(f"{name}: {operations.spelled(sequence)}{', with the alarms' if alarms else ''}")
        return seen

    def _checked(self, requirement: str, verdict: Verdict) -> Verdict:
        return self._toothless.result().get(requirement, verdict) if verdict.result == "held" else verdict

    def _follow_up(self, outcome: Outcome, name: str) -> None:
        """Shrink the failures, then see which alarms are quiet before each and go off after it."""

        def run(sequence: Operations, points: Collection[int], alarms: bool = False) -> list[Observation]:
            with self._lock:
                self._planned += 1
            return self._run(name, sequence, points, alarms)

        observations, requirements = outcome.observations[name], self._profile.requirements
        if self._search.replay is None:
            for requirement in requirements:
                explore.shrink(observations, requirement, run)
        if not any(self._profile.providers[each].alarms for each in self._profile.allocations[name].providers):
            return
        for failure in {each for key in requirements for each in explore.shortest_failures(observations, key)}:
            seen = run(failure, {0, len(failure)}, alarms=True)
            quiet = [alarm for alarm, code in seen[0].alarms.items() if code == 0 or not failure]
            outcome.caught_by[name, failure] = [alarm for alarm in quiet if seen[-1].alarms.get(alarm) == 1]

    def _report(self, what: str) -> None:
        with self._lock:
            self._done += 1
            self._progress(self._done, self._planned, what)


def without_providers(subject: Subject, start: Callable[[Subject], Mapping[str, Verdict]]) -> dict[str, Verdict]:
    """With no provider at all, each probe must get through. Gives the verdicts that replace a "held" if not."""
    enforced = {name: each for name, each in subject.profile.requirements.items() if PROBES[each.kind].needs_enforcing}
    bare = replace(subject, profile=replace(subject.profile, requirements=enforced, asking=False), copy_setup=None)
    verdicts = start(bare) if enforced else {}
    return {name: _TOOTHLESS for name, verdict in verdicts.items() if verdict.result != "broken"}
