"""The tasks that run an arm. They perform what `jobs` decides, and report what came of it.

- `link` keeps the driver connected and delivers halts. It needs no store.
- `stop_keeper` carries stops and resets between the store and the link.
- `job_runner` takes the job on the belt from step to step, with `calls` for the arm's part.
- `arm_runner` holds this host's claim on the arm, and keeps the other three going.
"""
