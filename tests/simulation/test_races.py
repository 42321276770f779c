"""Orders of events that matter enough not to be left to chance. The rules watch each of them."""

from dataclasses import replace

import pytest

from beltsort.drivers.serial.frames import Mode
from beltsort.jobs.model import Phase, ReasonCode
from tests.simulation.bench import Bench
from tests.simulation.database import SILENCE_SECONDS
from tests.simulation.rules import PERMIT_SECONDS

TWO_HOSTS = "a second host with no arm"
RIVALS = "a second host with the same arm"


def answered(bench, request):
    bench.until(lambda: request.over)
    return request


def submitted(bench, host):
    return answered(bench, bench.people.submit(host, [3, 4, 5, 1, 6, 2])).answer.job


def until_moving(bench, host):
    bench.people.start(host, submitted(bench, host))
    bench.until(lambda: bench.cable.arm.moving)


def until_paused(bench, host):
    until_moving(bench, host)
    bench.people.act(host, bench.holder, "pause")
    bench.until(lambda: bench.holder.phase is Phase.PAUSED)


def finish(bench, host):
    """Resume the job, and see the arm's own belt sorted."""
    job = bench.holder
    assert answered(bench, bench.people.act(host, job, "resume")).refusal is None
    bench.until(lambda: bench.holder is None)
    assert bench.database.tables.jobs[job.id].phase is Phase.SUCCEEDED
    belt = bench.cable.arm.belt.samples
    assert belt == sorted(belt, key=bench.people.sort_keys.get)


def test_a_stop_in_mid_move_has_halted_the_arm_when_it_is_answered():
    with Bench(move_seconds=5).running() as bench:
        [host] = bench.hosts
        until_moving(bench, host)
        answer = answered(bench, bench.people.stop(host)).answer
        assert (answer.confirmed, answer.stored, bench.cable.arm.mode) == (True, True, Mode.HALTED)


def test_a_stop_through_another_host_halts_the_arm_though_no_notification_comes():
    with Bench(layout=TWO_HOSTS, move_seconds=5).running() as bench:
        own, other = bench.hosts
        until_moving(bench, own)
        bench.database.notices_to_lose = 1000
        answer = answered(bench, bench.people.stop(other)).answer
        assert (answer.confirmed, bench.cable.arm.mode) == (True, Mode.HALTED)


@pytest.mark.parametrize(("rival", "phase"), [(True, Phase.IN_DOUBT), (False, Phase.PAUSED)])
def test_what_a_runner_saw_outlasts_an_outage_but_not_a_rival(rival, phase):
    with Bench(layout=RIVALS, keeps_record=False).running() as bench:
        first, second = bench.hosts
        second.restart_seconds = 1000
        until_paused(bench, first)
        first.process.cut_off_until = 1000
        if rival:
            bench.cable.unplug()
            bench.until(lambda: bench.rules.leader is second.process)
            first.process.freeze(1000)
            bench.cable.plug_in()
            bench.until(lambda: bench.arm.online)
            bench.people.act(second, bench.holder, "resume")
            bench.until(lambda: bench.cable.arm.moving)
        second.process.kill()
        bench.run(SILENCE_SECONDS + 2)
        first.process.cut_off_until = 0
        first.process.thaw()
        bench.run(5)
        assert (bench.rules.leader, bench.holder.phase) == (first.process, phase)


def test_a_move_that_ends_in_an_outage_is_known_to_be_done_without_a_record():
    with Bench(keeps_record=False).running() as bench:
        [host] = bench.hosts
        until_moving(bench, host)
        bench.database.go_down(2)
        bench.run(1)
        status = answered(bench, bench.people.look(host)).answer
        assert status.job.reason.code == ReasonCode.STORE_UNAVAILABLE
        bench.until(lambda: bench.holder.phase is Phase.INTERRUPTED)
        shown = answered(bench, bench.people.read_belt(host, bench.holder)).answer
        assert (shown["moves_done"], shown["certain"]) == (1, True)
        assert [sample["id"] for sample in shown["samples"]] == bench.cable.arm.belt.samples
        finish(bench, host)


def test_a_start_and_a_reset_whose_commits_were_reported_as_failed_are_not_left_lying():
    with Bench().running() as bench:
        [host], database = bench.hosts, bench.database
        job = submitted(bench, host)
        bench.run(0.1)
        database.chance_of_loss, database.answers_to_lose = 1, 1
        assert answered(bench, bench.people.start(host, job)).refusal == "store_unavailable"
        bench.until(lambda: bench.holder is None)

        answered(bench, bench.people.stop(host))
        bench.run(0.1)
        database.answers_to_lose = 1
        assert answered(bench, bench.people.reset(host)).refusal == "store_unavailable"
        assert bench.arm.reset
        bench.until(lambda: bench.arm.reset is None)


def test_a_claim_that_its_own_old_session_holds_is_no_rival():
    with Bench(layout="one host on a server").running() as bench:
        [host] = bench.hosts
        old_claim = bench.database.claim
        host.process.cut_off_until = bench.timeline.now + 1.5
        bench.run(3.5)
        assert bench.database.claim is old_claim
        assert answered(bench, bench.people.stop(host)).answer.confirmed
        assert bench.cable.arm.mode is Mode.HALTED


@pytest.mark.parametrize("milliseconds", range(0, 40, 4))
def test_a_reset_releases_the_arm_though_a_stop_came_while_its_host_was_reading(milliseconds):
    with Bench(milliseconds, TWO_HOSTS).running() as bench:
        own, other = bench.hosts
        for _ in range(2):
            bench.people.stop(own)
            bench.run(milliseconds / 1000)
        bench.until(lambda: bench.arm.stop_count == 2)
        assert answered(bench, bench.people.reset(other)).answer.confirmed
        bench.run(5)
        assert (bench.arm.stop, bench.cable.arm.mode) == (None, Mode.UNHOMED)


def test_a_reset_is_not_answered_as_unconfirmed_because_the_store_blinked():
    with Bench(layout=TWO_HOSTS).running() as bench:
        own, other = bench.hosts
        answered(bench, bench.people.stop(own))
        own.process.freeze(2)
        reset = bench.people.reset(other)
        bench.until(lambda: bench.arm.reset)
        other.process.cut_off_until = bench.timeline.now + 1.5
        bench.run(4)
        assert reset.answer.confirmed


def test_a_reset_that_a_stop_overtook_is_answered_only_once_it_cannot_be_written():
    with Bench(layout=TWO_HOSTS).running() as bench:
        own, other = bench.hosts
        # The arm's host has read the reset, and waits for its last STOP to be answered.
        bench.cable.mute_until = 1000
        bench.people.stop(own)
        bench.run(0.1)
        reset = bench.people.reset(other)
        bench.run(0.2)
        bench.people.stop(other)
        bench.run(0.1)
        bench.cable.mend()
        bench.run(PERMIT_SECONDS + 2)
        assert not reset.answer.confirmed
        assert (bench.arm.stop.confirmed, bench.cable.arm.mode) == (True, Mode.HALTED)


def test_a_wrong_tray_moves_nothing_and_a_shuffled_one_is_sorted():
    with Bench().running() as bench:
        [host] = bench.hosts
        job = submitted(bench, host)
        assert answered(bench, bench.people.start(host, job, "wrong")).refusal == "belt_mismatch"
        bench.run(3)
        assert not bench.cable.arm.motions
        answered(bench, bench.people.start(host, job, "shuffled"))
        finish(bench, host)


def test_a_sample_that_was_swapped_in_a_pause_is_caught_before_resume():
    with Bench().running() as bench:
        [host], people = bench.hosts, bench.people
        until_paused(bench, host)
        people.swap(bench.holder)
        assert not answered(bench, people.check(host, bench.holder)).answer.matches
        assert answered(bench, people.act(host, bench.holder, "resume")).refusal == "wrong_state"
        people.put_right(bench.holder)
        assert answered(bench, people.check(host, bench.holder)).answer.matches
        finish(bench, host)


@pytest.mark.parametrize("seed", range(4))
def test_a_jam_is_recovered_from_by_scanning_alone(seed):
    with Bench(seed).running() as bench:
        [host] = bench.hosts
        until_moving(bench, host)
        bench.cable.befall("jam")
        bench.until(lambda: bench.holder.in_doubt)
        answered(bench, bench.people.reset(host))
        answered(bench, bench.people.resolve(host, bench.holder, "ids"))
        finish(bench, host)


def test_a_host_that_loses_the_store_as_it_starts_still_knows_its_arm():
    with Bench().running() as bench:
        [host] = bench.hosts
        term = bench.arm.term
        host.process.kill()
        bench.until(lambda: bench.arm.term > term)
        bench.database.go_down(20)
        bench.until(lambda: host.serving)
        stop = answered(bench, bench.people.stop(host))
        assert (stop.refusal, stop.answer.confirmed) == (None, True)


def test_a_stop_is_not_confirmed_by_an_answer_from_before_a_freeze():
    with Bench().running() as bench:
        [host] = bench.hosts
        bench.until(lambda: bench.arm.online)
        bench.people.stop(host)
        bench.until(lambda: bench.cable.arm.mode is Mode.HALTED)
        host.process.freeze(5)
        bench.run(1)
        bench.cable.befall("reboot")
        later = answered(bench, bench.people.stop(host, lock=True))
        assert (later.answer.confirmed, bench.cable.arm.mode) == (True, Mode.HALTED)


def test_an_arm_that_reboots_under_a_stop_is_unconfirmed_until_it_is_halted_again():
    with Bench().running() as bench:
        [host] = bench.hosts
        answered(bench, bench.people.stop(host, lock=True))
        bench.cable.befall("reboot")
        assert bench.run(2, lambda: bench.cable.arm.mode is Mode.HALTED)
        bench.run(2)

        receive = bench.cable.arm.receive
        bench.cable.arm.receive = lambda data, now: b"" if b"STOP" in data else receive(data, now)
        bench.cable.befall("reboot")
        assert bench.run(3, lambda: not bench.arm.stop.confirmed)
        bench.cable.arm.receive = receive
        bench.until(lambda: bench.arm.stop.confirmed)
        assert bench.cable.arm.mode is Mode.HALTED


@pytest.mark.parametrize("late_seconds", [0.15, 3])
def test_a_lock_out_that_a_restore_lost_comes_back_though_a_rival_took_the_arm(late_seconds):
    with Bench(layout=RIVALS).running() as bench:
        (first, second), backup = bench.hosts, bench.database.tables
        second.restart_seconds = 1000
        second.process.kill()
        bench.run(0.05)
        answered(bench, bench.people.stop(first, lock=True))
        first.restart_seconds = late_seconds
        first.process.kill()
        bench.rules.go_back(backup)
        bench.database.tables = replace(backup, restored=True)
        second.start()
        bench.run(5)
        assert (bench.rules.leader, bench.arm.stop.locked_by) == (second.process, ("first",))


def test_a_scan_that_came_with_a_refused_start_vouches_for_nothing_later():
    with Bench(sensors=("scanner",)).running() as bench:
        [host], people = bench.hosts, bench.people
        job = submitted(bench, host)
        people.smudged.update(people.trays[job.id][:2])
        answered(bench, people.stop(host))
        assert answered(bench, people.start(host, job, "right")).refusal == "wrong_state"
        answered(bench, people.reset(host))
        people.start(host, job)
        bench.until(lambda: bench.holder and bench.holder.phase is Phase.MISREAD)
        assert (bench.holder.failed_positions, bench.cable.arm.belt.moves) == (((1, 2),), [])


def test_a_reset_is_not_sent_again_because_the_store_has_gone_back():
    with Bench(layout="one host on a server").running() as bench:
        [host] = bench.hosts
        answered(bench, bench.people.stop(host))
        reset = bench.people.reset(host)
        bench.until(lambda: bench.arm.reset)
        replica = bench.database.tables
        answered(bench, reset)
        bench.rules.go_back(replica)
        bench.database.tables = replica
        bench.run(3)
        assert bench.timeline.reached["RESET is written"] == 1


def test_a_stop_that_is_owed_goes_out_soon_after_the_cable_is_back():
    with Bench().running() as bench:
        [host] = bench.hosts
        bench.cable.unplug()
        bench.run(30)
        assert not answered(bench, bench.people.stop(host)).answer.confirmed
        bench.cable.plug_in()
        assert bench.run(1, lambda: bench.cable.arm.mode is Mode.HALTED)
