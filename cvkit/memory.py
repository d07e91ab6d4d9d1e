"""Hand freed memory back to the system."""

import ctypes
import platform

import pyarrow as pa


def release_memory() -> None:
    """A match is gathered in small pieces and then held in large ones, which cannot reuse their space."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
