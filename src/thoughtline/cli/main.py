"""The thoughtline command. Each subcommand's module is imported only when it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from thoughtline.cli.parser import build_parser
from thoughtline.errors import InputError, ThoughtlineError
from thoughtline.settings import Settings, load_settings
from thoughtline.text.terminal import printable


def serve(settings: Settings, arguments: argparse.Namespace) -> None:
    if getattr(arguments, "http", False):
        from thoughtline.cli import web

        web.serve(settings, arguments)
        return
    if getattr(arguments, "host", None) or getattr(arguments, "port", None) is not None:
        raise InputError("--host and --port are for HTTP. Add --http, or leave them out.")
    # Importing the SDK makes much that is kept and little garbage; not collecting meanwhile speeds the handshake.
    gc.disable()
    from thoughtline.server import stdio

    gc.freeze()
    gc.enable()
    stdio.serve(settings)


def run(arguments: argparse.Namespace) -> NoReturn:
    # Our matrices are small, and BLAS threads would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    module, _, function = arguments.run.partition(":")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        command = getattr(import_module(f"thoughtline.cli.{module}"), function)
        status = command(load_settings(vars(arguments)), arguments) or 0
        sys.stdout.flush()
    except ThoughtlineError as error:
        print(f"thoughtline: {printable(str(error))}", file=sys.stderr)
        status = 2 if isinstance(error, InputError) else getattr(arguments, "failure_status", 1)
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except UnicodeEncodeError:
        print("thoughtline: An argument is not valid text. Give it as UTF-8.", file=sys.stderr)
        status = 2
    except OSError as error:
        print(f"thoughtline: {printable(str(error))}", file=sys.stderr, flush=True)
        os._exit(getattr(arguments, "failure_status", 1))
    sys.stderr.flush()
    if status == 141 or "onnxruntime" in sys.modules:
        # Python would flush the closed pipe again, or abort on a model that is running in another thread.
        os._exit(status)
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    run(build_parser().parse_args(argv))
