"""Generated requests get no server error, and responses match the OpenAPI document."""

import copy
import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from playrec_db.server.routes import router

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
SETTINGS = settings(
    max_examples=int(os.environ.get("PLAYREC_FUZZ_EXAMPLES", "15")),
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
EXTREME_VALUES = [None, -1, 10**30, "\0'", [], [10**30, -1]]


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_dict(server.get("/openapi.json").json())


@pytest.mark.parametrize("route", router.routes, ids=lambda route: route.path)
def test_route_conforms_to_openapi(server, schema, route):
    [method] = route.methods
    operation = schema[route.path][method]
    strategies = [
        operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
    ]

    # Generated names match nothing, so the document's examples provide successful responses.
    for strategy in (st.one_of(strategies), *operation.get_strategies_from_examples()):

        @SETTINGS
        @given(strategy)
        def check_case(case):
            case.call_and_validate(base_url=server.url, checks=CHECKS)

        check_case()


def list_paths(value, path=()):
    """Yield the keys that lead to each value within `value`, and to each list's first item."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield (*path, key)
            yield from list_paths(value[key], (*path, key))


def test_forged_context_causes_no_server_error(server):
    options = {"n": 2, "features": "energy>0.1", "method": "item-knn"}
    context = server.post("/api/recommend", seeds="Toto - Africa", **options).json()["context"]
    failures = []
    for *parent_keys, key in list_paths(context):
        for value in EXTREME_VALUES:
            parent = forged = copy.deepcopy(context)
            for parent_key in parent_keys:
                parent = parent[parent_key]
            parent[key] = value
            text = "more like #1" if "tracks" in parent_keys else "more"
            if server.post("/api/recommend", seeds=text, previous=forged).status_code >= 500:
                failures.append((*parent_keys, key, value))
    assert failures == []
