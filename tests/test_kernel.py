import os
import subprocess
import sys

CALLER = """
from reprkit import kernel
from callee import base
from constants import STEP
@kernel
def answer():
    return base() + STEP
print(answer())
"""


def test_kernels_are_cached_until_an_import_changes(tmp_path):
    def run(base, step=1):
        source = f"from reprkit import kernel\n@kernel\ndef base():\n    return {base}\n"
        (tmp_path / "callee.py").write_text(source)
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        line = [sys.executable, tmp_path / "caller.py"]
        done = subprocess.run(line, capture_output=True, text=True, env=environment, check=True)
        return done.stdout.strip(), done.stderr.count("compiling")

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(5), run(5, 2)] == [("2", 1), ("2", 0), ("6", 1), ("7", 1)]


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


def test_a_cached_kernel_may_call_one_that_allocates(tmp_path):
    (tmp_path / "plugin.py").write_text(ALLOCATING)
    line = [sys.executable, tmp_path / "plugin.py"]
    runs = [subprocess.run(line, capture_output=True, text=True) for _ in range(2)]
    assert [(run.returncode, run.stdout.strip()) for run in runs] == [(0, "3.0")] * 2
    assert "compiling" not in runs[1].stderr
