"""Health checks for `playrec doctor`: one real request per route."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from playrec_db.errors import PlayrecError
from playrec_db.sources.environment import Identity
from playrec_db.sources.http.client import MissingContactError
from playrec_db.sources.services.protocol import Probe, Service


@dataclass(frozen=True, slots=True)
class RouteCheck:
    """The result of one route's health check."""

    name: str
    # None if the route is not configured, which is not a failure.
    ok: bool | None
    detail: str


async def check_routes(services: Iterable[Service], timeout: float) -> list[RouteCheck]:
    """Run the probes of `services` concurrently, each limited to `timeout` seconds."""
    probes = [probe for service in services for probe in service.get_probes()]
    return [
        *await asyncio.gather(*(_run_probe(probe, timeout) for probe in probes)),
        _check_contact(),
    ]


async def _run_probe(probe: Probe, timeout: float) -> RouteCheck:
    if probe.setup_advice:
        return RouteCheck(probe.name, None, f"{probe.setup_advice}.")
    try:
        await asyncio.wait_for(probe.send_request(), timeout)
    except TimeoutError:
        return RouteCheck(probe.name, False, f"No response in {timeout:g} seconds.")
    except MissingContactError as error:
        return RouteCheck(probe.name, None, f"{error}.")
    except PlayrecError as error:
        return RouteCheck(probe.name, False, f"{str(error).removesuffix('.')}.")
    return RouteCheck(probe.name, True, probe.detail)


def _check_contact() -> RouteCheck:
    identity = Identity()
    if identity.contact:
        return RouteCheck("contact", True, f"Requests are signed `{identity.user_agent}`.")
    advice = "Set PLAYREC_CONTACT to an e-mail address or a page: ListenBrainz requires one."
    return RouteCheck("contact", None, advice)
