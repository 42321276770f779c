import random
from array import array
from itertools import permutations

import pytest

from beltsort.errors import Refusal
from beltsort.jobs.comparing import compare
from beltsort.jobs.identifying import identify
from beltsort.jobs.packed import PackedBatch
from beltsort.jobs.readings import Reading, Samples


def samples_of(heights, ids=None):
    texts = ["null" if height is None else height for height in heights]
    return Samples(PackedBatch.of(array("i", range(1, len(heights) + 1)), texts, ids))


def compared(heights, batch_ids, in_doubt=None, any_order=False, /, **reading):
    belt = range(1, len(heights) + 1)
    samples = samples_of(heights, batch_ids)
    return compare(Reading.of(**reading), samples, belt, in_doubt, any_order=any_order)


def kinds(found):
    return {each["position"]: each["kind"] for each in found.details["mismatches"]}


def test_each_position_says_what_is_wrong_with_it():
    found = compared(
        [1, 2, 3, 4, 5, 6], "abcdef", ids=["b", "X", "c", None, None, "f", "a"],
        heights=[2, 2, 9, None, None, None, 1], unread=[5],
    )  # fmt: skip
    assert kinds(found) == {
        1: "misplaced", 2: "foreign", 3: "height", 4: "empty", 5: "unread", 7: "stray"
    }  # fmt: skip
    assert (found.details["foreign_ids"], found.details["missing_ids"]) == (["X"], ["d", "e"])
    assert not found.details["another_tray"]


def test_in_any_order_only_foreign_and_repeated_scans_are_wrong():
    found = compared([1, 2, 3, 4], "abcc", None, True, ids=["c", "b", "b", "X"])
    assert kinds(found) == {3: "repeated", 4: "foreign"}
    assert found.details["missing_ids"] == ["a", "c"]
    assert compared([1, 2, 3, 4], "abcc", None, True, ids=[]).details["repeated_ids"] == ["c"]


@pytest.mark.parametrize(
    ("ids", "outcomes", "fits"),
    [("a", ["done", "not_done"], None), ("ad", ["done"], None), ("adcb", ["done"], "done")],
)
def test_a_scan_narrows_a_doubt_as_it_grows(ids, outcomes, fits):
    found = compared([1, 2, 3, 4], "abcd", (2, 4), ids=list(ids))
    assert (found.details["agrees_with"], found.fits) == (outcomes, fits)


def test_ids_prove_no_order_of_samples_that_share_one_unless_heights_come_too():
    assert compared([1, 2, 3], "aab", ids=list("aab")).proven == ()
    assert compared([1, 1, 3], "aab", ids=list("aab")).proven == ((1, 3),)
    assert compared([1, 2, 3], "aab", ids=list("aab"), heights=[1, 2, 3]).proven == ((1, 3),)
    assert compared([1, 2, 3], "aab", ids=list("aab"), heights=[None, None, 3]).proven == ()


def test_a_tolerance_is_too_wide_just_when_most_other_orders_would_pass():
    chance, wide = random.Random(0), 0
    for _ in range(300):
        heights = [chance.randint(1, 8) for _ in range(chance.randint(1, 5))]
        tolerance = chance.randint(0, 7)
        others = set(permutations(heights)) - {tuple(heights)}
        passing = sum(
            all(abs(a - b) <= tolerance for a, b in zip(order, heights, strict=True))
            for order in others
        )
        too_wide = compared(heights, None, heights=heights, tolerance=tolerance).too_wide
        wide += too_wide
        assert too_wide or 2 * passing <= len(others), (heights, tolerance)
        assert 2 * passing > len(others) or not too_wide, (heights, tolerance)
    assert wide


@pytest.mark.parametrize(
    ("tolerance", "too_wide", "verifies"),
    [
        (0.05, False, True),
        (0.2, False, True),
        (0.5, False, True),
        (2, False, False),
        (10, True, False),
    ],
)
def test_a_tolerance_for_a_full_belt_of_close_heights(tolerance, too_wide, verifies):
    chance = random.Random(1)
    heights = [round(chance.gauss(300, 1), 2) for _ in range(96)]
    found = compared(heights, None, heights=heights, tolerance=tolerance)
    assert (found.too_wide, bool(found.proven)) == (too_wide, verifies)
    others = (chance.sample(heights, 96) for _ in range(20))
    passing = sum(compared(heights, None, heights=o, tolerance=tolerance).matches for o in others)
    assert (passing > 10) == too_wide


def test_a_tolerance_matters_only_among_samples_that_share_an_id():
    found = compared([1, 2, 3, 4], "aabc", ids=list("aabc"), heights=[1, 2, 3, 4], tolerance=9)
    assert not found.too_wide


def test_a_batchs_empty_slots_are_read_as_empty_or_not_at_all():
    heights, ids = [2, None, 1, None], ["a", None, "b", None]
    for reading in ({"ids": ids[:3]}, {"heights": heights}, {"ids": ids, "empty": [2, 4]}):
        found = compared(heights, ids, **reading)
        assert (found.matches, found.complete, found.proven) == (True, True, ((1, 4),))
    assert kinds(compared(heights, ids, ids=["a", "b"], unread=[4])) == {2: "stray", 4: "unread"}

    def identified(**reading):
        return list(identify(samples_of(heights, ids), range(1, 5), Reading.of(**reading)))

    assert identified(ids=["b", "a"]) == [3, 1, 2, 4]
    assert identified(ids=[None, "b", "a"], empty=[1]) == [2, 3, 1, 4]
    with pytest.raises(Refusal, match="Position 2 was not read"):
        identified(ids=["b", None, "a"], unread=[2])
    # It is not filled in by elimination.
    with pytest.raises(Refusal):
        identified(ids=["b", None], unread=[2])
