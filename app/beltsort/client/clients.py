"""The two clients. They add only the sending and the sleeping to the calls that they share."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator
from typing import Self

import httpx

from beltsort.client.calls import Calls
from beltsort.client.steps import Item, Items, Pause, T


class Client(Calls):
    """Talks to one service, and blocks until it answers. Threads may share a client."""

    _HTTP = httpx.Client, httpx.HTTPTransport
    _http: httpx.Client

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, steps: Items[T]) -> Generator[T, None, None]:
        outcome: httpx.Response | httpx.RequestError | None = None
        while step := _next_step(steps, outcome):
            outcome = None
            if isinstance(step, Item):
                yield step.value
            elif isinstance(step, Pause):
                time.sleep(step.seconds)
            else:
                try:
                    outcome = self._http.send(step)
                except httpx.RequestError as error:
                    outcome = error


class AsyncClient(Calls):
    """Has the calls of `Client`, for asyncio. The tasks of one event loop may share a client.

    Await a call, or use `async for` where `Client` gives an iterator.
    """

    _HTTP = httpx.AsyncClient, httpx.AsyncHTTPTransport
    _http: httpx.AsyncClient

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, steps: Items[T]) -> AsyncGenerator[T, None]:
        outcome: httpx.Response | httpx.RequestError | None = None
        while step := _next_step(steps, outcome):
            outcome = None
            if isinstance(step, Item):
                yield step.value
            elif isinstance(step, Pause):
                await asyncio.sleep(step.seconds)
            else:
                try:
                    outcome = await self._http.send(step)
                except httpx.RequestError as error:
                    outcome = error


def _next_step(steps: Items[T], outcome: object) -> httpx.Request | Pause | Item[T] | None:
    try:
        return steps.send(outcome)
    except StopIteration:
        return None
