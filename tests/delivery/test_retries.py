import math

import pytest

from beltsort.delivery.alerts import Alerts
from beltsort.delivery.endpoint import NotDelivered
from beltsort.delivery.retries import Retries
from beltsort.delivery.webhooks import Webhook

FAILED = NotDelivered("500")
OVERLOADED = NotDelivered("429", status=429)


def after(*failures):
    retries = Retries(Webhook.rests)
    for failure in failures:
        retries.put_off(failure, now=0)
    return retries


def jittered(seconds):
    return pytest.approx(1.05 * seconds, abs=0.051 * seconds)


def test_webhooks_keep_to_the_specification_and_then_try_daily():
    expected = [5, 300, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24, 24, 24))]
    retries = after()
    assert [retries.put_off(FAILED, 0) for _ in expected] == list(map(jittered, expected))
    assert len({after(FAILED).due for _ in range(10)}) > 1


def test_an_alert_never_rests_long():
    retries = Retries(Alerts.rests)
    rests = [retries.put_off(FAILED, 0) for _ in range(1000)]
    assert (rests[0], max(rests)) == (jittered(5), jittered(60))


def test_a_new_event_starts_the_schedule_afresh():
    retries = after(*[FAILED] * 8)
    retries.start_afresh()
    assert retries.due == jittered(5)
    assert [retries.put_off(FAILED, 0) for _ in range(2)] == [jittered(5), jittered(300)]


@pytest.mark.parametrize(("failures", "soonest"), [(1, 5), (2, 300), (8, 300)])
def test_new_events_do_not_hurry_an_overloaded_receiver(failures, soonest):
    assert after(*[OVERLOADED] * failures).soonest == jittered(soonest)


@pytest.mark.parametrize(("asked", "rest"), [(1, 5), (90, 90), (9000, 9000), (math.inf, math.inf)])
def test_the_rest_that_a_receiver_asks_for_takes_the_place_of_the_schedule(asked, rest):
    retries = after(FAILED, FAILED, NotDelivered("503", asked))
    assert (retries.soonest, retries.due) == (rest, rest)


@pytest.mark.parametrize("status", [400, 413, 422])
def test_the_third_refusal_sets_an_event_aside_and_its_schedule_begins(status):
    refused = NotDelivered("no", status=status)
    assert (after(refused, refused).set_aside, after(refused, refused).due) == (False, 1)
    retries = after(refused, refused, refused)
    assert (retries.set_aside, retries.due) == (True, jittered(5))
    assert retries.put_off(refused, 0) == jittered(300)


@pytest.mark.parametrize(("status", "wait"), [(401, 0), (404, 0), (503, 0), (None, 0), (413, 60)])
def test_an_outage_sets_nothing_aside(status, wait):
    assert not after(*[NotDelivered("no", wait, status=status)] * 20).set_aside
