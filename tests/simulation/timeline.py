"""Virtual time, and an event loop for each process that one seeded scheduler steps."""

import asyncio
import contextvars
import heapq
import itertools
import math
from collections import Counter, deque

# Every callback takes this long, so that no two things happen at the same instant.
_TICK = 1e-5
_MOST_STEPS = 300_000


class Breach(AssertionError):
    """A promise of the service was broken. `rule` names it."""

    def __init__(self, rule, words):
        super().__init__(f"{rule}: {words}")
        self.rule = rule


class Timeline:
    """The true time, the trace of what happened, and the choice of which loop runs next."""

    def __init__(self, chance):
        self.now = 0.0
        self.chance = chance
        self.loops = []
        # What belongs to no process, such as the arm and its cable, runs on this loop.
        self.world = Loop(self)
        self.running = self.world
        self.trace = []
        # How often each phase, fault and action was reached.
        self.reached = Counter()
        self.after_each_step = lambda: None
        self.steps_left = _MOST_STEPS
        self._breach = None

    def note(self, who, words):
        self.trace.append((self.now, who, words))

    def reach(self, who, what, detail=""):
        self.reached[what] += 1
        self.note(who, f"{what} {detail}")

    def require(self, holds, rule, words):
        """It is raised after the step, since the service would handle an exception."""
        if not holds and self._breach is None:
            self._breach = Breach(rule, words)
            self.note("BREACH", str(self._breach))

    def after(self, seconds, callback, *arguments):
        return self.world.call_later(seconds, callback, *arguments)

    def run(self, seconds, until=None):
        """Let that much time pass. Return True as soon as `until` holds."""
        end = self.now + seconds
        try:
            while True:
                if self._breach:
                    raise self._breach
                if until and until():
                    return True
                soonest, ready = math.inf, []
                for loop in self.loops:
                    if (due := loop.due()) < soonest:
                        soonest, ready = due, [loop]
                    elif due == soonest:
                        ready.append(loop)
                if soonest > end:
                    self.now = max(self.now, end)
                    return False
                self.now = soonest
                self.enter(ready[0] if len(ready) == 1 else self.chance.choice(ready)).turn()
                self.after_each_step()
        finally:
            self.running = self.world
            asyncio._set_running_loop(None)

    def enter(self, loop):
        self.running = loop
        asyncio._set_running_loop(loop)
        return loop

    def text(self):
        return "\n".join(f"{at:9.4f} {who:8} {words}" for at, who, words in self.trace)


class Loop(asyncio.AbstractEventLoop):
    """One process's event loop, which can be frozen between any two callbacks."""

    def __init__(self, timeline, process=None):
        self.process = process
        self.frozen = False
        self.thawed_at = 0.0
        # In the order in which they were made, so that ending them replays exactly.
        self.tasks = {}
        self._timeline = timeline
        self._ready = deque()
        self._timers = []
        self._numbers = itertools.count()
        # The loop's clock is behind by the time for which its machine was suspended.
        self._slept = 0.0
        self._suspended_at = None
        self._fuse, self._blow = math.inf, None
        timeline.loops.append(self)

    def freeze(self, *, suspend=False):
        self.frozen = True
        self._suspended_at = self._timeline.now if suspend else None

    def thaw(self):
        self.frozen, self.thawed_at = False, self._timeline.now
        if self._suspended_at is not None:
            self._slept += self._timeline.now - self._suspended_at

    def due(self):
        """The true time at which it next has work."""
        if self.frozen:
            return math.inf
        now, timers = self._timeline.now, self._timers
        if self._ready:
            return now
        while timers and timers[0][2].callback is None:
            heapq.heappop(timers)
        due = timers[0][0] + self._slept if timers else math.inf
        return due if due > now else now

    def turn(self):
        """Run until it has to wait. As in asyncio, due timers go behind what is ready."""
        timeline, ready, timers = self._timeline, self._ready, self._timers
        while timeline.steps_left > 0:
            while timers and timers[0][0] + self._slept <= timeline.now:
                ready.append(heapq.heappop(timers)[2])
            if not ready:
                return
            for _ in range(len(ready)):
                if self.frozen:
                    return
                call = ready.popleft()
                if call.callback is not None:
                    timeline.now += _TICK
                    timeline.steps_left -= 1
                    call.context.run(call.callback, *call.arguments)
                    self._fuse -= 1
                    if self._fuse == 0:
                        self._blow(self.process)
        raise Breach("progress", "something spins")

    def strike_after(self, callbacks, blow):
        """Call `blow` with the process after that many more callbacks."""
        self._fuse, self._blow = callbacks, blow

    def close(self):
        """Unwind the tasks of a process that can't reach anything any more."""
        timeline, self.frozen = self._timeline, False
        timeline.loops.remove(self)
        timeline.steps_left, self._fuse = _MOST_STEPS, math.inf
        outer, running = asyncio._get_running_loop(), timeline.running
        timeline.enter(self)
        while self.tasks:
            for task in list(self.tasks):
                task.cancel()
            self.turn()
        timeline.running = running
        asyncio._set_running_loop(outer)

    def time(self):
        return self._timeline.now - self._slept

    def call_soon(self, callback, *arguments, context=None):
        self._ready.append(call := _Call(callback, arguments, context))
        return call

    def call_later(self, delay, callback, *arguments, context=None):
        return self.call_at(self.time() + delay, callback, *arguments, context=context)

    def call_at(self, when, callback, *arguments, context=None):
        call = _Call(callback, arguments, context)
        heapq.heappush(self._timers, (when, next(self._numbers), call))
        return call

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coroutine, **options):
        task = asyncio.Task(coroutine, loop=self, **options)
        self.tasks[task] = None
        task.add_done_callback(self._ended)
        return task

    def get_debug(self):
        return False

    def call_exception_handler(self, context):
        """`_ended` has seen it already, at a time that does not depend on the collector."""

    def _ended(self, task):
        del self.tasks[task]
        if not task.cancelled() and (error := task.exception()):
            self.process.report(error)


class _Call:
    __slots__ = ("arguments", "callback", "context")

    def __init__(self, callback, arguments, context):
        self.callback, self.arguments = callback, arguments
        self.context = contextvars.copy_context() if context is None else context

    def cancel(self):
        self.callback = None
