"""Runs jobs on threads, each as soon as those it waits for have finished."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from graphlib import TopologicalSorter
from queue import Empty, SimpleQueue

Graph = Mapping[str, Collection[str]]
"""For each job, the jobs that it waits for."""


def walk(graph: Graph, job: Callable[[str], None], parallelism: int, lane: Callable[[str], str] = str) -> Iterator[int]:
    """Jobs of one `lane` run one at a time. Yields the number finished, on each finish and at least every second."""
    sorter = TopologicalSorter(graph)
    sorter.prepare()
    lanes: defaultdict[str, deque[str]] = defaultdict(deque)
    finished: SimpleQueue[tuple[str, Future[None]]] = SimpleQueue()
    pool = ThreadPoolExecutor(parallelism)

    def start(name: str) -> None:
        pool.submit(job, name).add_done_callback(lambda future: finished.put((name, future)))

    count = 0
    try:
        while sorter.is_active():
            for name in sorter.get_ready():
                lanes[lane(name)].append(name)
                if len(lanes[lane(name)]) == 1:
                    start(name)
            try:
                name, future = finished.get(timeout=1)
            except Empty:
                yield count
                continue
            future.result()
            sorter.done(name)
            queued = lanes[lane(name)]
            queued.popleft()
            if queued:
                start(queued[0])
            count += 1
            yield count
    finally:
        pool.shutdown(cancel_futures=True)  # After an interrupt, nothing new starts.
