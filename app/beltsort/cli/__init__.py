"""The `beltsort` command."""

import sys


def main() -> None:
    # `solve` is timed as a whole process, so it does without the command framework.
    if sys.argv[1:2] == ["solve"] and not any(word.startswith("--") for word in sys.argv[2:]):
        from beltsort.cli.solve import run

        sys.exit(run(sys.argv[2:]))

    if sys.argv[1:2] == ["serve"] and sys.platform != "win32":
        import signal

        # It asks for the settings to be read, which is yet to come. By default it would end us.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    from beltsort.cli import running

    sys.exit(running.run(sys.argv[1:]))
