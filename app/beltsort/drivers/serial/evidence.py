"""What the arm's record proves about a move."""

from beltsort.drivers.interface import Recall
from beltsort.drivers.serial.frames import Outcome, Record


def accepted(record: Record, run: str, number: int) -> bool:
    return (record.run, record.move) == (run, number)


def judge(first: Record, last: Record, run: str, number: int) -> Recall:
    """Judge move `number` by the first record seen and by one taken when the arm was at rest."""
    before = Record(run, number - 1, Outcome.DONE)
    # A record only goes forward. One that went back, or came from elsewhere, proves nothing.
    if first == last == before:
        return Recall.NOT_STARTED
    on_course = first == before or accepted(first, run, number)
    if not (on_course and accepted(last, run, number)):
        return Recall.ELSEWHERE
    return Recall.DONE if last.outcome is Outcome.DONE else Recall.IN_DOUBT


def explain_doubt(record: Record, run: str, number: int) -> str:
    if accepted(record, run, number) and record.outcome is not Outcome.DONE:
        return f"move {number} was broken off by a stop, a jam or a restart of the arm"
    return (
        f"the arm's record ({record}) does not fit move {number} of run {run}; "
        "its board was swapped or wiped, or another program used it"
    )
