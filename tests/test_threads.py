import _thread
import contextlib
import threading
import time

import joblib
import pytest

from reprkit import threads
from reprkit.threads import in_threads, thread_count


def test_results_come_in_order_and_no_thread_outlives_the_call():
    before = set(threading.enumerate())
    assert list(in_threads(lambda n: (n, thread_count(8)), range(50), 3)) == [
        (n, 1) for n in range(50)
    ]
    assert set(threading.enumerate()) <= before


def test_the_default_count_is_what_a_containers_quota_allows(monkeypatch):
    monkeypatch.delenv("REPRKIT_THREADS", raising=False)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 37)
    assert (thread_count(), thread_count(2)) == (37, 2)


@pytest.mark.parametrize("inner", [1, None])
def test_ctrl_c_ends_the_work_nested_in_each_worker(inner):
    both, ended, finished = threading.Barrier(2, _thread.interrupt_main, 30), [], []
    submitted = threading.Event()

    def jobs():
        yield from range(2)
        submitted.set()
        yield from range(2, 9)

    def train(job):
        try:
            submitted.wait(30)
            both.wait()
            with contextlib.suppress(Exception):  # as a trial that notes its errors does
                list(in_threads(time.sleep, [0.01] * 1000, inner))
            finished.append(job)
        finally:
            ended.append(job)

    with pytest.raises(KeyboardInterrupt):
        list(in_threads(train, jobs(), 2))
    assert (sorted(ended), finished) == ([0, 1], [])
    assert list(in_threads(abs, [-1, -2], inner)) == [1, 2]


def test_ctrl_c_does_not_wait_for_a_worker_that_cannot_be_stopped(monkeypatch):
    monkeypatch.setattr(threads, "_PATIENCE", 0.05)
    both, release, ended = threading.Barrier(2, _thread.interrupt_main, 30), threading.Event(), []
    with pytest.raises(KeyboardInterrupt):
        list(in_threads(lambda _: ended.append((both.wait(), release.wait(30))), range(2), 2))
    assert ended == []
    release.set()
