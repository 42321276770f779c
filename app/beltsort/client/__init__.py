"""A synchronous client for the service. Only the names here are public."""

from beltsort.client.calls import Client
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.tracing import Trace, TracedSample

__all__ = ["ApiError", "Client", "Trace", "TracedSample", "Unreachable"]
