"""This process's resident peak, in MB, as Linux counts it."""

import ctypes
import re
from pathlib import Path


def resident_peak():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def reset_peak():
    """Lower the peak to what is in use now, and return that."""
    ctypes.CDLL(None).malloc_trim(0)  # freed pages would be used again without a rise
    Path("/proc/self/clear_refs").write_text("5")
    return resident_peak()
