"""Take the job on an arm's belt from step to step."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from beltsort import clock
from beltsort.drivers import ArmOffline
from beltsort.errors import Refusal
from beltsort.jobs import deadlines, findings, hosting, seeing, steps
from beltsort.jobs.changes import Change, job_change
from beltsort.jobs.findings import Finding, Memory, Outcome
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import Arm, Job, Phase, ReasonCode
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.passes import Pass
from beltsort.jobs.progress import NewPlan, PlanRequest, request_for_the_rest
from beltsort.jobs.seeing import Sighting
from beltsort.jobs.steps import Situation, Step
from beltsort.jobs.stops import Permit
from beltsort.jobs.vouching import vouched_for
from beltsort.runner.calls import perform
from beltsort.runner.host_record import RecordKeeper
from beltsort.runner.link import Link
from beltsort.runner.stop_keeper import READ_AGAIN_SECONDS, StopKeeper
from beltsort.store import Claim, Store, Writer

Decision = Callable[[Job, Arm], Change]
# The job and the id of the latest event, for which the host's mark was last raised.
Marked = tuple[Job | None, int]

_HALT_SECONDS = 10
# The wait before workers that are busy are asked again.
_BUSY_SECONDS = 1


class Tasks(Protocol):
    """Work that grows with the belt, and so is done away from the event loop."""

    async def plan_rest(
        self, job: Job, batch: PackedBatch, plan: PackedPlan, request: PlanRequest
    ) -> NewPlan: ...

    async def judge(
        self, job: Job, batch: PackedBatch, plan: PackedPlan, request: PlanRequest, read: Pass,
        vouched: Sequence[str],
    ) -> Sighting: ...  # fmt: skip


@dataclass(frozen=True)
class OnBelt:
    """The job on the belt as it was last read, with its plan."""

    job: Job
    plan: PackedPlan
    longest_move: int
    unturnable: bool


class JobRunner:
    """Runs an arm's jobs for one term of this host.

    It asks `jobs.steps` what to do, does it, and stores what `jobs.findings` makes of the outcome.
    Each step begins only after the commit that records the one before.
    """

    def __init__(
        self, arm: Arm, link: Link, stops: StopKeeper, record: RecordKeeper, store: Store,
        tasks: Tasks, on_move: Callable[[float], None], settled: asyncio.Event,
    ) -> None:  # fmt: skip
        self.arm = arm
        self.on_belt: OnBelt | None = None
        self.leaving = False
        # Set once the store shows the first try to reach the arm, and what came of it for the job.
        self._settled = settled
        self._link = link
        self._stops = stops
        self._record = record
        self._changes = store.changes
        self._tasks = tasks
        self._on_move = on_move
        self._memory = Memory()
        # The reading that the arm is taking. One that is broken off is begun anew.
        self._pass: Pass | None = None
        self._marked: Marked | None = None
        # The session of the link in which the job was last compared with the arm's record.
        self._compared_in: int | None = None
        self._permit: Permit | None = None
        self._extended_at = 0.0
        self._news = asyncio.Event()

    async def run(self, claim: Claim) -> None:
        """Return once the service is leaving and the job is at rest."""
        await self._change_job(claim, lambda job, arm: steps.after_outage(job))
        while True:
            step = self._next_step()
            if step is not Step.ASK_RECORD and (self.arm.online or self.arm.offline_cause):
                self._settled.set()
            if step not in (Step.READ, Step.RENEW):
                self._pass = None
            match step:
                case Step.WAIT if self.leaving:
                    return
                case Step.WAIT:
                    await self._changes.wait(self._news, READ_AGAIN_SECONDS)
                    await self._store(claim)
                case Step.RENEW:
                    await self._store(claim)
                case Step.WIND_UP:
                    await self._wind_up(claim)
                case _:
                    assert self.on_belt is not None
                    await self._work(claim, step, self.on_belt)

    def extend_permit(self, asked_at: float, arm: Arm) -> None:
        """The claim still held and `arm` was read, some time after `asked_at`."""
        if not arm.stopped and arm.stop_count == self.arm.stop_count:
            self._extended_at = asked_at

    def _situation(self) -> Situation:
        link = self._link
        return Situation(
            online=link.state.online,
            stopped=link.latch.holds,
            leaving=self.leaving,
            permitted=link.latch.allows_motion(self._permit, clock.uptime()),
            reconnected=self._compared_in != link.session,
            longest_move=self.on_belt.longest_move if self.on_belt else 0,
            unturnable=self.on_belt is not None and self.on_belt.unturnable,
        )

    def _next_step(self) -> Step:
        if self.on_belt is None:
            return Step.WAIT
        return steps.next_step(self.on_belt.job, self.arm, self._situation())

    def _still_permitted(self) -> bool:
        permit = self._permit
        extended = permit and replace(permit, asked_at=max(permit.asked_at, self._extended_at))
        return self._link.latch.allows_motion(extended, clock.uptime())

    async def _work(self, claim: Claim, step: Step, on_belt: OnBelt) -> None:
        if step is Step.PLAN_ANEW:
            await self._plan_anew(claim, on_belt)
        elif step is Step.READ and self._pass is None:
            await self._begin_pass(claim, on_belt)
        elif step is Step.READ and self._pass and self._pass.over:
            await self._judge_pass(claim, on_belt, self._pass)
        elif finding := await self._call_arm(step, on_belt):
            await self._store_finding(claim, finding, on_belt)

    async def _call_arm(self, step: Step, on_belt: OnBelt) -> Finding | None:
        link, job, plan = self._link, on_belt.job, on_belt.plan
        async with link.turn:
            if self._next_step() is not step:
                return None
            report = await perform(link, step, job, plan, self._pass, self._still_permitted)
            finding = findings.interpret(job, report, self._memory)
            self._memory = finding.memory
            if step is Step.ASK_RECORD:
                self._compared_in = link.session
            if report.seconds is not None:
                self._on_move(report.seconds)
            if finding.halt:
                link.stop(finding.halt, finding.detail)
                if not await link.halt_confirmed(_HALT_SECONDS):
                    link.drop(ArmOffline("it does not confirm the stop"))
                    finding = finding.unconfirmed()
        if link.latch.holds:
            # The log reads best with the stop and its confirmation ahead of what it did to the job.
            await self._stops.stored_within(deadlines.STOP_WAIT_SECONDS)
        return finding

    async def _store_finding(self, claim: Claim, finding: Finding, on_belt: OnBelt) -> None:
        report, plan = finding.report, on_belt.plan
        if report.step is Step.MOVE and report.outcome is Outcome.DONE:
            after = findings.apply(finding, on_belt.job, self.arm, plan)
            permit = self._link.latch.permit(clock.uptime())
            if after.phase is Phase.MOVING and await self._advance(claim, after):
                self.on_belt, self._permit = replace(on_belt, job=after), permit
                return
        await self._change_job(claim, lambda job, arm: findings.apply(finding, job, arm, plan))

    async def _advance(self, claim: Claim, job: Job) -> bool:
        """Store a move, unless a stored stop, pause or cancel has marked the job."""

        def commit(writer: Writer) -> tuple[int, bool]:
            # A simulator's belt is the store's, so its moves need not wait for the record.
            mark = self._record.raise_mark(writer) if self.arm.setup.hardware else 0
            return mark, writer.advance(job)

        mark, advanced = await claim.write(commit)
        await self._record.save(mark)
        return advanced

    async def _wind_up(self, claim: Claim) -> None:
        situation = self._situation()
        await self._change_job(claim, lambda job, arm: steps.wind_up(job, arm, situation))

    async def _plan_anew(self, claim: Claim, on_belt: OnBelt) -> None:
        known, request = on_belt.job, request_for_the_rest(on_belt.job, self.arm)
        batch = await claim.write(lambda writer: writer.batch(known))
        try:
            plan = await self._tasks.plan_rest(known, batch, on_belt.plan, request)
        except Refusal as refusal:
            if refusal.code != "out_of_reach":
                return await asyncio.sleep(_BUSY_SECONDS)
            why = refusal.detail
            return await self._change_job(
                claim, lambda job, arm: follow(job, Trigger.FAIL, ReasonCode.OUT_OF_REACH, why)
            )
        return await self._store(
            claim, lambda job, arm: steps.within_reach(job, arm, plan, clock.now())
        )

    async def _begin_pass(self, claim: Claim, on_belt: OnBelt) -> None:
        assert self._link.sensors is not None
        batch = await claim.write(lambda writer: writer.batch(on_belt.job))
        self._pass = await self._link.sensors.begin_pass(on_belt.job, self.arm, batch, on_belt.plan)

    async def _judge_pass(self, claim: Claim, on_belt: OnBelt, read: Pass) -> None:
        known = on_belt.job
        batch, readings = await claim.write(
            lambda writer: (writer.batch(known), writer.readings_of_this_belt(known))
        )
        request, vouched = request_for_the_rest(known, self.arm), vouched_for(known, readings)
        try:
            sighting = await self._tasks.judge(known, batch, on_belt.plan, request, read, vouched)
        except Refusal:
            await asyncio.sleep(_BUSY_SECONDS)
            return await self._store(claim)
        self._pass = None
        return await self._store(
            claim, lambda job, arm: seeing.conclude(known, job, arm, sighting, clock.now())
        )

    async def _change_job(self, claim: Claim, decide: Callable[[Job, Arm], Job]) -> None:
        await self._store(
            claim, lambda job, arm: job_change(arm, job, decide(job, arm), clock.now())
        )

    async def _store(self, claim: Claim, decide: Decision | None = None) -> None:
        """Store the link's state and a decision on the job, and read both as they then stand."""
        name, known, situation = self.arm.name, self.on_belt, self._situation()
        link, permit = self._link.state_with_sensors, self._link.latch.permit(clock.uptime())
        self._news = self._changes.signal(name)

        def commit(writer: Writer) -> tuple[Arm, OnBelt | None]:
            arm, job = writer.lock_belt(name)

            def store(change: Change) -> None:
                nonlocal arm, job
                writer.apply(change)
                arm, job = change.arm or arm, change.job or job

            store(hosting.note_link(arm, link, writer.clock()))
            if job and decide:
                store(decide(job, arm))
            if job is None or job.state.final:
                job = writer.first_to_start(arm) if steps.may_start_a_job(arm, situation) else None
                if job is None:
                    return arm, None
                store(job_change(arm, job, follow(job, Trigger.START), clock.now()))
            if known and (known.job.id, known.job.plan_revision) == (job.id, job.plan_revision):
                return arm, replace(known, job=job)
            plan = writer.plan(job)
            unturnable = not arm.setup.turns_gaps and writer.batch(job).has_gaps(plan)
            return arm, OnBelt(job, plan, plan.all_moves()[job.moves_done :].longest, unturnable)

        def commit_and_mark(writer: Writer) -> tuple[Arm, OnBelt | None, Marked, int]:
            arm, on_belt = commit(writer)
            news = (on_belt.job if on_belt else None, writer.last_event_id())
            mark = 0 if news == self._marked else self._record.raise_mark(writer)
            return arm, on_belt, news, mark

        self._permit = None
        self.arm, self.on_belt, self._marked, mark = await claim.write(commit_and_mark)
        await self._record.save(mark)
        self._permit = permit
