"""The search, against a model of a deployment in which "b" after "a" breaks the guard until "c"."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from jackline.drill import explore
from jackline.drill.explore import Observation
from jackline.drill.probes import Verdict
from jackline.drill.runner import Journal

OPERATIONS = ("a", "b", "c", "d")


def is_broken(sequence):
    since_repair = "".join(sequence).rpartition("c")[2]
    return "b" in since_repair.partition("a")[2]


def run(sequence, points):
    return [
        Observation(sequence[:n], {"safe": Verdict("broken" if is_broken(sequence[:n]) else "held")}, str(n > 1))
        for n in points
    ]


def observe(sequences):
    return {seen.operations: seen for each in explore.share_prefixes(sequences).items() for seen in run(*each)}


def test_runs_share_prefixes_and_probe_each_sequence_once():
    sequences = explore.all_sequences(OPERATIONS, 2)
    runs = explore.share_prefixes(sequences)
    assert (len(sequences), len(runs)) == (21, 16)
    assert sorted(sequence[:n] for sequence, points in runs.items() for n in points) == sorted(sequences)


def test_a_sibling_is_added_only_once():
    assert explore.all_sequences(("sibling-after",), 3) == [(), ("sibling-after",)]
    assert explore.random_sequences(("sibling-after",), 1, 5, seed=0) == [("sibling-after",)]


@given(st.integers(0, 12), st.integers(2, 30))
def test_walks_hold_every_ordered_pair_once(number, length):
    names = tuple(f"operation-{n}" for n in range(number))
    walks = explore.pair_walks((*names, "sibling-after"), length)
    pairs = [pair for walk in walks for pair in itertools.pairwise(walk)]
    assert sorted(pairs) == sorted(itertools.product(names, repeat=2))


def test_random_sequences_depend_on_the_seed_alone():
    first, again, other = (explore.random_sequences(OPERATIONS, 3, 6, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert list(map(len, first)) == [6, 6, 6]


@given(st.lists(st.sampled_from(OPERATIONS), max_size=10).map(tuple))
def test_every_failure_shrinks_to_its_cause(sequence):
    observations = observe([sequence])
    explore.shrink(observations, "safe", run)
    ever_broken = any(is_broken(sequence[:n]) for n in range(len(sequence) + 1))
    assert explore.shortest_failures(observations, "safe") == [("a", "b")] * ever_broken


def test_history_dependence_needs_equal_settings():
    assert explore.history_dependence(observe([("a", "b")]), "safe") == {}
    assert explore.history_dependence(observe([("a", "b"), ("b", "a")]), "safe") == {("a", "b"): ("b", "a")}


def test_a_journal_spares_the_runs_that_it_holds(tmp_path):
    journal, observations = Journal(tmp_path / "journal"), observe([("a", "b")])
    for seen in observations.values():
        journal.add("deployed", seen)
        with (tmp_path / "journal").open("a") as file:
            file.write('\n{"allocation": "cut o')
    assert (journal.read("deployed"), journal.read("other")) == (observations, {})
    assert explore.share_prefixes([("a", "b"), ("a", "c")], journal.read("deployed")) == {("a", "c"): [2]}
