"""A tray of barcoded samples on the emulator, whose own belt judges what the dashboard did."""

from tests.support.belts import EXAMPLE
from tests.support.tools import eventually

IDS = "ABCDEF"
SAMPLES = [{"id": id, "height": height} for id, height in zip(IDS, EXAMPLE, strict=True)]
SORTED = "DFABCE"


class Tray:
    """The arm `bench` and its service, `lab`."""

    def __init__(self, lab, bench):
        self.lab, self.bench = lab, bench

    def clear(self):
        """Leave the arm idle, with no jobs and the samples back in their first order."""
        self.bench.release()
        for job in self.lab.get("/v1/jobs")["items"]:
            path = f"/v1/jobs/{job['id']}"
            self.lab.http.post(f"{path}/cancel")
            eventually(lambda path=path: self.lab.http.delete(path).status_code == 204)
        stopped = self.lab.get("/v1/arms/bench")["stopped"]
        self.lab.post("/v1/arms/bench/reset", stop=stopped and stopped["id"])
        self.lab.until_arm("bench", "idle")
        self.bench.do(self.bench.arm.belt.load)

    def submit(self, label="Tray 1", samples=SAMPLES):
        return self.lab.post("/v1/jobs", 202, samples=samples, label=label)["id"]

    def hold_in_move(self, job, number, action="start"):
        """Set the job going, and hold the arm in the middle of its `number`-th move from here."""
        before = len(self.bench.moves())
        self.bench.hold()
        self.lab.act(job, action)
        self.bench.step_into(before + number)

    def jam(self, job, number, action="start"):
        self.hold_in_move(job, number, action)
        self.bench.befall("jam")
        self.bench.release()
        self.lab.until(job, "needs_attention", reason="move_in_doubt")

    def paused(self):
        """A job that is paused after its first move, with the belt as DCBAEF."""
        job = self.submit()
        self.hold_in_move(job, 1)
        self.lab.act(job, "pause")
        self.bench.release()
        self.lab.until(job, "paused")
        return job

    def jammed(self):
        """A job whose second move is in doubt. Not done is DCBAEF, and done is DFEABC."""
        job = self.submit()
        self.jam(job, 2)
        self.lab.post("/v1/arms/bench/reset")
        return job

    def ids(self):
        return "".join(IDS[origin - 1] for origin in self.bench.samples())

    def lay(self, ids):
        """Rearrange the belt by hand. Samples that are left out go behind the others."""
        origins = [IDS.index(id) + 1 for id in dict.fromkeys(ids + IDS)]
        self.bench.do(setattr, self.bench.arm.belt, "samples", origins)

    def events(self, job):
        return [event["event"] for event in self.lab.get(f"/v1/jobs/{job}/events")["items"]]
