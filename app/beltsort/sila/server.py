"""Serve the features over gRPC: bind each call to the gateway, with its token and its errors."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import Any, Self

from pydantic.alias_generators import to_snake
from sila import server as sila

from beltsort import __version__
from beltsort.client import ApiError, AsyncClient, Unreachable
from beltsort.errors import SetupError
from beltsort.sila.gateway import Gateway
from beltsort.sila.sorting import Fault

log = logging.getLogger(__name__)

# Enough for one Retry-After. A job that is followed outlasts any outage.
_RETRY_SECONDS = 3
_RESULT_KEPT_SECONDS = 24 * 3600


class Features:
    """The gateway's features for the service at `url`. A `public` one serves other machines."""

    def __init__(self, url: str, public: bool) -> None:
        self._url = url
        # A service with no tokens refuses what comes through a proxy, even if it lost them later.
        self._headers = {"Via": "2 beltsort-sila"} if public else {}
        self._gateway = Gateway()
        factories = {
            "unobservable_command_factory": sila.UnobservableCommand,
            "observable_command_factory": sila.ObservableCommand,
            "observable_property_factory": sila.ObservableProperty,
            "metadata_factory": _optional_metadata(self.serves_without_token),
        }
        self.by_name: dict[str, Any] = {
            file.name.removesuffix(".sila.xml"): sila.Feature.from_definition(
                file.read_text("utf-8"), factories
            )
            for file in (files("beltsort.sila") / "features").iterdir()
        }
        self._authorization = self.by_name["AuthorizationService"]
        for feature in self.by_name.values():
            for call in (*feature.commands.values(), *feature.properties.values()):
                self._bind(call)
        self._authorization.metadata["AccessToken"].affects = [
            feature.fully_qualified_identifier
            for feature in self.by_name.values()
            if feature is not self._authorization
        ]

    async def serves_without_token(self) -> bool:
        async with AsyncClient(self._url, timeout=_RETRY_SECONDS, retry_seconds=0) as client:
            with suppress(ApiError, Unreachable):
                return bool(await client.me())
        return False

    def _bind(self, call: Any) -> None:
        method = getattr(self._gateway, to_snake(call.identifier))

        async def subscribe(metadata: dict[str, str]) -> AsyncIterator[object]:
            async with self._client(call, metadata) as client:
                async for value in method(client):
                    yield value

        async def execute(metadata: dict[str, str], **given: Any) -> object:
            execution = given.pop("command_execution", None)
            parameters = {to_snake(name): value for name, value in given.items()}
            try:
                async with self._client(call, metadata) as client:
                    return await method(client, *filter(None, [execution]), **parameters) or {}
            finally:
                # The library's own lifetime would also end a command that waits for a person.
                if execution:
                    forget = call.feature.context.remove_command_execution
                    asyncio.get_running_loop().call_later(_RESULT_KEPT_SECONDS, forget, execution)

        async def admit(metadata: dict[str, str], **_: object) -> None:
            async with self._client(call, metadata) as client:
                await client.me()

        call.function = subscribe if isinstance(call, sila.ObservableProperty) else execute
        if isinstance(call, sila.ObservableCommand):
            call.validate = admit

    @asynccontextmanager
    async def _client(self, call: Any, metadata: dict[str, str]) -> AsyncIterator[AsyncClient]:
        """Give a client with the caller's token, and turn what goes wrong into a defined error."""
        [token] = metadata.values()
        invalid_token = self._authorization.errors["InvalidAccessToken"]
        if not (token.isascii() and token.strip().isprintable()):
            raise invalid_token()
        try:
            async with AsyncClient(
                self._url, token.strip(), retry_seconds=_RETRY_SECONDS, headers=self._headers
            ) as client:
                yield client
        except (Fault, ApiError, Unreachable, ValueError) as error:
            message = " ".join([str(error), *getattr(error, "__notes__", ())])
            if isinstance(error, ApiError) and error.problem.status == 401:
                if not token:
                    raise sila.InvalidMetadata(
                        "Send a token as the metadata AccessToken."
                    ) from None
                raise invalid_token(message) from None
            declared = [call.errors[name] for name in _identifiers(error) if name in call.errors]
            raise [*declared, sila.UndefinedExecutionError][0](message) from None


def _identifiers(error: Exception) -> tuple[str, ...]:
    """Return the defined errors that fit, best first, since each feature has its own."""
    if isinstance(error, Fault):
        return (error.identifier,)
    if isinstance(error, ValueError):
        return ("InvalidInput",)
    if not isinstance(error, ApiError) or error.problem.status >= 500:
        return ("ServiceUnavailable",)
    if error.problem.status in (404, 413, 422):
        return ("InvalidInput", "InvalidCommandExecutionUUID")
    state = ("InvalidCommandState",) if error.problem.status == 409 else ()
    return (*state, "Refused", "OperationNotSupported")


def _optional_metadata(not_needed: Callable[[], Any]) -> type:
    """The library demands all metadata, but only the service knows whether it wants a token."""

    class OptionalMetadata(sila.Metadata[str]):
        @classmethod
        async def from_buffer(
            cls, context: sila.Handler, metadata: dict[str, bytes] | None = None, /
        ) -> Self:
            given = (metadata or {}).get(cls.rpc_header())
            return await super().from_buffer(context, metadata) if given else cls()

        @classmethod
        async def rpc_handler(cls, request: bytes, context: Any) -> bytes:
            """Answer which calls need it."""
            return b"" if await not_needed() else cls.encode()

    return OptionalMetadata


async def serve(
    url: str,
    host: str,
    port: int,
    *,
    public: bool,
    uuid: str,
    chain: bytes,
    key: bytes,
    announce: bool,
) -> None:
    """Serve until the process ends."""
    features = Features(url, public)
    if await features.serves_without_token() and public:
        raise SetupError(
            f"the service has no tokens, so the gateway serves only this machine, not {host}. "
            "Make a token with `beltsort token`, or leave --host out."
        )
    address = f"[{host}]" if ":" in host else host
    server = sila.Server(
        sila.ServerConfig(
            hostname=address,
            port=port,
            tls=True,
            certificate_chain=chain,
            private_key=key,
            # Otherwise a second gateway on this port would quietly get half of the calls.
            options={"grpc.so_reuseport": False},
            uuid=uuid,
            name="beltsort",
            type="BeltSorter",
            description="Sorts a belt of laboratory samples with a robot arm.",
            version=__version__,
        )
    )
    for feature in features.by_name.values():
        server.register_feature(feature)
    try:
        await server.start()
    except RuntimeError:
        raise SetupError(f"cannot listen on {address}:{port}. Is the port in use?") from None
    log.info("serving SiLA 2 on %s as %s", server._address, uuid)
    discovery = sila.Discovery(server)
    if announce:
        await discovery.start()
    await server.wait_for_termination()
