"""A service with an arm that sees, and what the tests of such arms ask of both."""

HEIGHTS = [30, 40, 50, 10, 60, 20]
IDS = ["S1", "S2", "S3", "S4", "S5", "S6"]
SORTED = ["S4", "S6", "S1", "S2", "S3", "S5"]


class Lab:
    """A service and its arm, which the tests of this module share."""

    def __init__(self, server, bench):
        self.server, self.bench, self.belt = server, bench, bench.arm.belt
        self.moves_before = 0

    def clear(self):
        self.bench.release()
        arm = self.server.get("/v1/arms/bench")
        if arm["stopped"]:
            self.server.post("/v1/arms/bench/reset", stop=arm["stopped"]["id"])
        if arm["job"]:
            self.server.act(arm["job"]["id"], "cancel")
        self.server.until_arm("bench", "idle")
        self.moves_before = len(self.bench.moves())
        return self

    def submit(self, heights=HEIGHTS, ids=IDS, **options):
        samples = [{"id": id, "height": height} for id, height in zip(ids, heights, strict=True)]
        return self.server.post("/v1/jobs", 202, samples=samples, **options)["id"]

    def start(self, heights=HEIGHTS, ids=IDS, shuffle=None):
        self.bench.load(heights, ids, shuffle)
        self.server.act(job := self.submit(heights, ids), "start")
        return job

    def start_into_move(self, number, heights=HEIGHTS, ids=IDS):
        self.bench.hold()
        job = self.start(heights, ids)
        self.bench.step_into(self.moves_before + number)
        return job

    def settled(self, job):
        return self.server.get(f"/v1/jobs/{job}", wait=60)

    def waits(self, job, code):
        status = self.settled(job)
        assert (status["state"], status["reason"]["code"]) == ("needs_attention", code), status
        return status

    def ends_right(self, job, order=SORTED, verified="end"):
        status = self.settled(job)
        assert (status["state"], status["verified"]) == ("succeeded", verified), status
        assert [seen.id for seen in self.bench.lying(len(order))] == order
        return status

    def events(self, job):
        return [event["event"] for event in self.server.get("/v1/events", job=job)["items"]]

    @property
    def moves(self):
        return len(self.bench.moves()) - self.moves_before
