"""Runs an installed command in a process that has already imported Thoughtline, on the fake models if asked.

tests/processes.py forks its processes from one that has called `warm_up`. Where it cannot fork, it runs
`python -m tests.launcher COMMAND ARGUMENT...`, which always uses the fakes.
"""

import gc
import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import distribution

import thoughtline

COMMANDS = distribution("thoughtline").entry_points

# Their libraries start threads or read the environment when imported, and a fork renews neither.
_LEFT_COLD = ("__main__", "models.build", "models.onnx.embedder", "models.onnx.judge", "store.migrations")
# What the libraries put off importing until a first call.
_IMPORTED_LATE = ["anyio._backends._asyncio", "sqlalchemy.dialects.sqlite", "uvicorn.protocols.http.auto"]


def warm_up():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    for module in pkgutil.walk_packages(thoughtline.__path__, "thoughtline."):
        if not module.name.removeprefix("thoughtline.").startswith(_LEFT_COLD):
            import_module(module.name)
    for name in ("tests.fakes", *_IMPORTED_LATE):
        import_module(name)
    # A collection in a fork would copy every page that it looks at.
    gc.freeze()
    gc.enable()


def run(command, fakes):
    if fakes:
        from tests.fakes import use_fakes

        use_fakes(setattr)
    sys.argv = command
    sys.exit(COMMANDS[command[0]].load()())


def run_forked(command, fakes, env, cwd, streams):
    for descriptor, stream in enumerate(streams):
        os.dup2(stream.fileno(), descriptor)
        stream.close()
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    run(command, fakes)


if __name__ == "__main__":
    run(sys.argv[1:], fakes=True)
