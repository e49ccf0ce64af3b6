"""What a route needs of the server: the catalog, and a worker thread to query it on.

@router.get("/example")
async def get_example(text: str, backend: BackendDependency) -> Response:
    answer = await backend.run(lambda catalog: catalog.search(text), field="text")
    return JsonResponse(answer.to_dict())
"""

import asyncio
import logging
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

import msgspec
from fastapi import Depends, Request
from fastapi.responses import JSONResponse

from playrec_db.catalog import Catalog
from playrec_db.errors import PlayrecError
from playrec_db.server.errors import convert_error

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_WATCH_INTERVAL_SECONDS = 1


class Backend:
    """The catalog and its thread pool. `limits.py` bounds the number of requests that wait."""

    def __init__(self, catalog: Catalog, thread_count: int) -> None:
        self.catalog = catalog
        self._pool = ThreadPoolExecutor(thread_count, "requests")
        self.is_catalog_readable = True
        catalog.warm_up()
        # Weak, so that a replaced catalog is freed when its last request ends.
        self._warm_index = weakref.ref(catalog.index)
        self._stop_event = threading.Event()
        self._watcher = threading.Thread(target=self._watch_catalog, name="watcher", daemon=True)
        self._watcher.start()

    async def run(self, job: Callable[[Catalog], Result], field: str | None = None) -> Result:
        """Call `job` with the catalog on a worker thread; attribute a PlayrecError to `field`."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, job, self.catalog)
        except PlayrecError as error:
            raise convert_error(error, field) from error

    def close(self) -> None:
        """Cancel the queued jobs, and wait for the running ones."""
        self._stop_event.set()
        self._pool.shutdown(cancel_futures=True)
        self._watcher.join()

    def _watch_catalog(self) -> None:
        """Open a replaced catalog and load its models before a request needs them."""
        while not self._stop_event.wait(_WATCH_INTERVAL_SECONDS):
            try:
                if self._warm_index() is not self.catalog.index:
                    self._warm_index = weakref.ref(self.catalog.index)
                    self.catalog.warm_up()
                    log.info("Loaded the new catalog.")
                self.is_catalog_readable = True
            except Exception as error:
                if self.is_catalog_readable:
                    log.error("The catalog cannot be read: %s", error)
                self.is_catalog_readable = False


class JsonResponse(JSONResponse):
    """A response that msgspec encodes. Returning one skips FastAPI's slower conversion."""

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


# A coroutine, since FastAPI would run a plain function on another thread.
async def get_backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDependency = Annotated[Backend, Depends(get_backend)]
