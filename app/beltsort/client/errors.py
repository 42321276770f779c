"""The two ways in which a call fails: the service refuses it, or does not answer."""

from beltsort.schemas import Problem


class ApiError(Exception):
    """The service answered with an error. `problem.code` is stable."""

    def __init__(self, problem: Problem, retry_after: float | None = None) -> None:
        super().__init__(problem, retry_after)
        self.problem = problem
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.problem.detail


class Unreachable(Exception):
    """No answer came. If the request `may_have_arrived`, look before sending it again."""

    def __init__(self, message: str, may_have_arrived: bool) -> None:
        super().__init__(message, may_have_arrived)
        self.may_have_arrived = may_have_arrived

    def __str__(self) -> str:
        return str(self.args[0]) + " The request may have arrived." * self.may_have_arrived
