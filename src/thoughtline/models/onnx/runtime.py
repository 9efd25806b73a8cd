"""One way to run an ONNX model, and to give its memory back."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

# The server shares the machine with the agent's own work.
THREADS = min(4, os.cpu_count() or 1)

_M_ARENA_MAX = -8


def open_session(path: Path, threads: int) -> Any:
    # The official builds report usage over the network unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    # An idle server must use no CPU.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    # Every length of text would get a plan of its own, kept for good.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def begin(threads: ThreadPoolExecutor, work: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Submit work to the pool, or do it here once the main thread has ended and the pool takes no more."""
    try:
        return threads.submit(work, *arguments)
    except RuntimeError:
        done: Future[Result] = Future()
        done.set_result(work(*arguments))
        return done


def return_freed_memory() -> None:
    """Make glibc return what loading or dropping a model has freed: about 200 MB in an idle server."""
    gc.collect()
    _ask_glibc("malloc_trim", 0)


def keep_memory_compact() -> None:
    """Make all threads share one heap, which saves about 150 MB with the models at work."""
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
