"""Every decision about a job and its arm's stop, as pure code with no I/O and no clock.

What is known and what just happened go in. A `Change` comes out, which holds the new state and
the events, and the store keeps it. Read the modules in this order:

- `model`: a job, an arm and a stop, as they are stored.
- `lifecycle`: the phases of a job, and the legal steps between them.
- `roles`, `actions`, `obstacles`: who may ask what of a job, and when.
- `steps`: what the runner does next.
- `findings`: what came of it, with the recovery table.
- `stops`, `deadlines`: a stop as it is stored and as the arm's host holds it, and its times.
- `hosting`, `restores`: a host takes an arm over, loses it, or finds that the store went back.
- `readings`, `comparing`, `misreads`, `checks`: what a person saw, and what that does to a job.
- `identifying`, `corrections`: a belt that a person gives, by a scan in any order or by origin.
- `seeing`, `passes`, `pointing`: what a job does on an arm that sees, and its way along the belt.
- `recognizing`, `vouching`, `judgments`: what the arm's own reading shows.
- `changes`, `reasons`: the events that a change causes, and the words for a wait.
- `progress`, `packed`, `sample_index`: a job's counts, its blobs, and the index of its ids.
"""
