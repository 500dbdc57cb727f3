import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reprkit.compiled import compile_seconds, kernel

DOUBLE = """
from reprkit import kernel
@kernel
def double(x):
    return 2 * x
print(double(2), double(2.5))
"""
CALLER = """
from reprkit import kernel
from callee import base
from constants import STEP
@kernel
def answer():
    return base() + STEP
print(answer())
"""
ALLOCATING = """
import numpy as np
from reprkit import kernel
@kernel(allocates=True)
def total(size):
    return np.ones(size).sum()
@kernel
def answer(size):
    return total(size)
print(answer(3))
"""


@pytest.fixture
def run(tmp_path):
    """Runs a script. Gives what it prints, and how often it says that it is compiling."""
    script = tmp_path / "script.py"
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(tmp_path)}

    def run(source):
        if not script.exists():  # numba looks at the file's time
            script.write_text(source)
        line = [sys.executable, script]
        done = subprocess.run(line, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split()), done.stderr.count("compiling")

    return run


def test_kernels_are_cached_until_an_import_changes(run, tmp_path):
    def answer(base, step=1):
        source = f"from reprkit import kernel\n@kernel\ndef base():\n    return {base}\n"
        (tmp_path / "callee.py").write_text(source)
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        return run(CALLER)

    answers = [answer(1), answer(1), answer(5), answer(5, 2)]
    assert answers == [("2", 1), ("2", 0), ("6", 1), ("7", 1)]


def test_a_cached_kernel_may_call_one_that_allocates(run):
    assert [run(ALLOCATING), run(ALLOCATING)] == [("3.0", 1), ("3.0", 0)]


def test_a_users_own_numba_code_is_left_alone(run):
    own = """
import numba
@numba.njit
def own():
    with numba.objmode(size="int64"):
        size = len(repr(10))
    return size
print(own(), numba.njit(nogil=True)(lambda: 3)())
"""
    assert [run(DOUBLE + own), run(DOUBLE + own)] == [("4 5.0 2 3", 1), ("4 5.0 2 3", 0)]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path, files):
    run(DOUBLE)
    for share in (0, 0.5):
        for file in tmp_path.rglob(files):
            os.truncate(file, int(share * file.stat().st_size))
        assert run(DOUBLE) == ("4 5.0", 1)
    assert run(DOUBLE) == ("4 5.0", 0)


def test_a_cache_that_cannot_be_written_is_done_without(run, tmp_path):
    run(DOUBLE)
    for file in list(tmp_path.rglob("*.nbc")):
        file.unlink()
        file.mkdir()  # unlike permissions, this also stops root
    assert run(DOUBLE) == ("4 5.0", 1)


def test_numbas_usual_loader_takes_over_from_a_private_one_that_has_changed(run):
    changed = """
from numba.core.caching import Cache
Cache.load_overload = Cache._load_overload
del Cache._load_overload
"""
    source = changed + DOUBLE.replace("@kernel", "__name__ = 'reprkit.double'\n@kernel")
    source = "import sys; sys.modules['reprkit.double'] = sys.modules[__name__]" + source
    assert [run(source), run(source)] == [("4 5.0", 1), ("4 5.0", 0)]


def test_compiling_is_timed_for_the_thread_that_waits_for_it():
    namespace = {}
    exec("def triple(x): return 3 * x", namespace)  # without a file, it is never cached
    triple = kernel(namespace["triple"])

    def seconds_after(values):
        return [compile_seconds() for value in values if triple(value)]

    before, start = compile_seconds(), time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        first, again, other_type = pool.submit(seconds_after, [1, 2, 0.5]).result()
    assert 0 < first == again < other_type < time.perf_counter() - start
    assert compile_seconds() == before
