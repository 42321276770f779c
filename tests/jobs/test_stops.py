from beltsort.jobs import deadlines, stops
from beltsort.jobs.model import Actor, Arm, ArmSetup, StopCause
from beltsort.runner.link import stop_order


def order(name, *, lock=False):
    return stop_order(StopCause.BY_REQUEST, "Stopped.", Actor(name=name), lock=lock)


def test_a_permit_ends_before_a_stop_is_answered_and_that_before_a_host_loses_its_arm():
    assert 0 < deadlines.PERMIT_SECONDS < deadlines.STOP_WAIT_SECONDS
    assert deadlines.STOP_WAIT_SECONDS < deadlines.RESET_SECONDS < deadlines.CLAIM_SILENCE_SECONDS


def test_only_the_store_frees_an_arm_and_every_stop_has_it_halted_anew():
    for state, ways in stops.HOLDS.items():
        assert ways.get(stops.News.STOP, state) is stops.Hold.HALTING
        freeing = [news for news, after in ways.items() if after is stops.Hold.FREE]
        assert freeing in ([], [stops.News.STORE_SHOWS_NO_STOP])


def test_a_flood_of_stops_stays_small_and_costs_nobody_their_lock():
    stop = stops.folded(stops.folded(None, first := order("a")), lock := order("b", lock=True))
    ids = set()
    for number in range(300):
        stop = stops.folded(stop, order("c", lock=number % 2 == 0))
        ids.add(stop.id)
    assert (len(stop.orders), stop.orders[:2], len(ids)) == (100, (first, lock), 300)


def test_a_host_that_has_missed_a_stop_shows_another_id():
    first, missed, last = order("a"), order("b", lock=True), order("c")
    whole = stops.folded(stops.folded(stops.folded(None, first), missed), last)
    assert whole.id != stops.folded(stops.folded(None, first), last).id


def test_a_clock_that_was_put_back_keeps_no_arm_from_moving():
    arm = Arm(name="arm", setup=ArmSetup(driver="serial"), stop_arrived=5000)
    assert stops.stopped_after(arm, arrived=4999, clock=5001)
    assert not stops.stopped_after(arm, arrived=1400, clock=1401)
    arm = stops.stop_arm(arm, None, order("a"), arrived=1402, clock=1403, now="").arm
    assert stops.stopped_after(arm, arrived=1401, clock=1404)
