"""Lets the tests of `Client` drive an `AsyncClient`, whose event loop runs in a thread."""

import asyncio
import inspect
import threading

from beltsort.client import AsyncClient


class BlockingAsyncClient:
    def __init__(self, *args, **options):
        self._client = AsyncClient(*args, **options)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __enter__(self):
        assert self._await(self._client.__aenter__()) is self._client
        return self

    def __exit__(self, *failure):
        self._await(self._client.__aexit__(*failure))
        self._await(self._loop.shutdown_asyncgens())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __getattr__(self, name):
        def call(*args, **options):
            result = getattr(self._client, name)(*args, **options)
            return self._each(result) if inspect.isasyncgen(result) else self._await(result)

        return call

    def _await(self, awaitable):
        async def run():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()

    def _each(self, items):
        while (item := self._await(anext(items, None))) is not None:
            yield item
