# SPDX-License-Identifier: LGPL-2.1-or-later
"""concurrent_map(), whose calls are tasks of the consumer's event loop."""

import asyncio
import inspect
from typing import Any, AsyncIterator, Optional

from ._functions import Function

# While results wait for an earlier one or for the consumer, so many are held for each job.
_HELD_FOR_A_JOB = 4


class _Jobs:
    def __init__(self, function: Function, max_jobs: int, is_ordered: bool) -> None:
        self.function = function
        self.is_ordered = is_ordered
        self.running = asyncio.Semaphore(max_jobs)
        self.held = asyncio.Semaphore(_HELD_FOR_A_JOB * max_jobs)
        self.tasks: set[asyncio.Future[Any]] = set()  # whose results have not been given
        self.results: asyncio.Queue[Optional[asyncio.Future[Any]]] = asyncio.Queue()
        self.has_failed = False

    async def call(self, element: Any) -> Any:
        awaitable = self.function(element)
        if not inspect.isawaitable(awaitable):
            raise TypeError(f"concurrent_map() got {awaitable!r}, which cannot be awaited; "
                            "see map() and parallel_map()")
        return await awaitable

    def on_done(self, task: "asyncio.Future[Any]") -> None:
        self.has_failed = self.has_failed or task.cancelled() or task.exception() is not None
        self.running.release()
        if not self.is_ordered:
            self.results.put_nowait(task)

    async def start_all(self, elements: AsyncIterator[Any]) -> None:
        try:
            while await self.held.acquire() and await self.running.acquire():
                if self.has_failed:
                    return
                task = asyncio.ensure_future(self.call(await anext(elements)))
                task.add_done_callback(self.on_done)
                self.tasks.add(task)
                if self.is_ordered:
                    self.results.put_nowait(task)
        except StopAsyncIteration:
            pass
        finally:
            self.results.put_nowait(None)


async def map_concurrently(source: Any, function: Function, max_jobs: int,
                           is_ordered: bool) -> AsyncIterator[Any]:
    jobs = _Jobs(function, max_jobs, is_ordered)
    starter = asyncio.ensure_future(jobs.start_all(aiter(source)))
    has_started_all = False
    try:
        while not has_started_all or jobs.tasks:
            task = await jobs.results.get()
            if task is None:
                has_started_all = True
                continue
            result = await task
            jobs.tasks.remove(task)
            jobs.held.release()
            yield result
        await starter
    finally:
        for task in starter, *jobs.tasks:
            task.cancel()
        await asyncio.gather(starter, *jobs.tasks, return_exceptions=True)
