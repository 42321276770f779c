"""How a call is written once, with no I/O, for both clients.

A call is a generator of steps. It yields a request and is sent the response or httpx's error, or it
yields a pause, or an item for its caller. `Client` and `AsyncClient` only carry those steps out.
"""

import inspect
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, overload

import httpx

if TYPE_CHECKING:
    from beltsort.client.clients import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Item(Generic[T]):
    value: T


# Steps that end with a result, and steps that give items as they go.
Steps = Generator[httpx.Request | Pause, Any, T]
Items = Generator[httpx.Request | Pause | Item[T], Any, None]


class call(Generic[P, T]):
    """Makes steps a method of `Client` that blocks, and a coroutine of `AsyncClient`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        def blocking(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
            [result] = client._run(_result_of(steps(client, *args, **kwargs)))
            return result

        async def awaitable(client: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
            items = client._run(_result_of(steps(client, *args, **kwargs)))
            [result] = [item async for item in items]
            return result

        result = get_args(steps.__annotations__["return"])[-1]
        self._methods = [_described(method, steps, result) for method in (blocking, awaitable)]

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: object, owner: Any) -> Any:
        return self._methods[inspect.isasyncgenfunction(owner._run)].__get__(client, owner)


class listing(Generic[P, T]):
    """Makes items a method that gives an iterator, which is asynchronous on `AsyncClient`."""

    def __init__(self, items: Callable[Concatenate[Any, P], Items[T]]) -> None:
        def method(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return client._run(items(client, *args, **kwargs))

        self._method = _described(method, items, inspect.Signature.empty)

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, Generator[T, None, None]]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, AsyncGenerator[T, None]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return self._method.__get__(client, owner)


def _result_of(steps: Steps[T]) -> Items[T]:
    yield Item((yield from steps))


def _described(method: Callable[..., Any], steps: Callable[..., Any], result: object) -> Any:
    """Give `help` and `inspect` the call's own name, docstring and parameters."""
    described: Any = wraps(steps)(method)
    described.__signature__ = inspect.signature(steps).replace(return_annotation=result)
    return described
