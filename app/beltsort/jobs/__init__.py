"""Every decision about a job and its arm's stop, as pure code with no I/O and no clock.

What is known and what just happened go in. A `Change` comes out, which holds the new state and
the events, and the store keeps it. Read the modules in this order:

- `model`: a job, an arm and a stop, as they are stored.
- `lifecycle`: the phases of a job, and the legal steps between them.
- `roles`, `actions`, `obstacles`: who may ask what of a job, and when.
- `readings`, `comparing`, `identifying`, `checks`: what was seen, and what that does to a job.
- `steps`: what the runner does next.
- `findings`: what came of it, with the recovery table.
- `stops`: a stop as it is stored, and as the arm's own host holds it.
- `hosting`: what happens when a host takes an arm over or loses it.
- `changes`, `reasons`: the events that a change causes, and the words for a wait.
"""
