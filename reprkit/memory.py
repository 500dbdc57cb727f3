"""Refusing work that cannot fit in memory."""

import contextlib
import ctypes
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from reprkit.errors import ReprkitError

_ALWAYS_FITS = 128 << 20
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # cgroup v2 and v1


def require_memory(size: float, what: str, advice: str) -> None:
    """Raise an error that names `what` unless `size` more bytes are available."""
    if size > _ALWAYS_FITS and size > (free := available_memory()):
        raise ReprkitError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are "
            f"available. {advice}"
        )


def release_memory() -> None:
    """Hand freed pages back to the system, if the process is near its peak.

    glibc keeps what a thread frees for that thread. Well below the peak that does no harm, and
    spares faulting the pages in again.
    """
    with contextlib.suppress(AttributeError, OSError, ValueError):  # not Linux with glibc
        status = Path("/proc/self/status").read_bytes()
        peak, now = map(int, re.findall(rb"Vm(?:HWM|RSS):\s*(\d+)", status))
        if now > 0.9 * peak:
            ctypes.CDLL(None).malloc_trim(0)


def available_memory() -> int:
    """Free bytes, within the limits of this process and of its container."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    limits = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        limits += [] if cap == psutil.RLIM_INFINITY else [cap - used.vms]
    limits += [limit - used.rss for limit in _cgroup_limits()]
    return max(0, int(min(limits)))


def _cgroup_limits() -> Iterator[int]:
    """The limits of this process's control group and of those above it. psutil sees none."""
    with contextlib.suppress(OSError):  # not Linux
        for line in os.fsdecode(_OWN_CGROUPS.read_bytes()).splitlines():
            _, controller, group = line.split(":", 2)
            if file := _LIMIT_FILES.get(controller):
                own = Path(group.lstrip("/"))
                for folder in own, *own.parents:
                    with contextlib.suppress(OSError, ValueError):  # hidden, or "max"
                        yield int((_CGROUPS / controller / folder / file).read_bytes())
