"""The app needs no particular server."""

import asyncio
from contextlib import closing

import httpx
import pytest

from beltsort.api.app import create_app
from beltsort.config import Settings
from beltsort.drivers.registry import build_drivers
from beltsort.service.service import Service
from beltsort.store import open_store
from tests.support.belts import EXAMPLE


@pytest.fixture
async def http(tmp_path):
    driver = build_drivers({"sim": {"driver": "simulated", "move_seconds": 0}})["sim"]
    with closing(open_store(f"sqlite:///{tmp_path / 'beltsort.db'}")) as store:
        service = Service(store, {"sim": ("simulated", driver)}, tmp_path / "state")
        await service.start()
        transport = httpx.ASGITransport(create_app(service, Settings()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            yield client
        await service.close()


@pytest.mark.anyio
async def test_the_app_runs_under_the_asgi_transport_of_httpx(http):
    assert (await http.post("/v1/arms/sim/stop")).json()["state"] == "stopped"
    job = (await http.post("/v1/jobs", json={"heights": EXAMPLE})).headers["location"]
    ended = asyncio.create_task(http.get(job, params={"wait": 60, "until": "final"}))
    assert (await http.post("/v1/arms/sim/reset")).status_code == 200
    assert (await ended).json()["state"] == "succeeded"
    belt = (await http.get(f"{job}/belt")).json()["samples"]
    assert [sample["height"] for sample in belt] == sorted(EXAMPLE)
