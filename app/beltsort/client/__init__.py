"""Clients for the service: one that blocks, and one for asyncio. Only the names here are public."""

from beltsort.client.clients import AsyncClient, Client
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.tracing import Trace, TracedSample

__all__ = ["ApiError", "AsyncClient", "Client", "Trace", "TracedSample", "Unreachable"]
