"""Keeping within memory: refusing work that cannot fit, and letting go of what is done with."""

import contextlib
import ctypes
import re
from pathlib import Path

from reprkit.errors import ReprkitError

_ALWAYS_FITS = 128 << 20


def require_memory(size: float, what: str, advice: str) -> None:
    """Raise an error that names `what` unless `size` more bytes are available."""
    if size > _ALWAYS_FITS and size > (free := available_memory()):
        raise ReprkitError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are "
            f"available. {advice}"
        )


def release_memory() -> None:
    """Give freed pages back to the system, if the process is near its peak.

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
    if hasattr(psutil, "RLIMIT_AS"):
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        limits += [] if cap == psutil.RLIM_INFINITY else [cap - used.vms]
    with contextlib.suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, int(min(limits)))
