"""The four original servers' commands. Each serves its own tool under its original name."""

import argparse
import sys
from typing import NoReturn

from thoughtline import __version__
from thoughtline.cli.main import main, run
from thoughtline.cli.parser import serve_flags


def _serve(tool: str) -> NoReturn:
    parser = argparse.ArgumentParser(
        description=f"Serve Thoughtline's {tool} tool over MCP on stdin and stdout.",
        parents=[serve_flags()],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"thoughtline {__version__}")
    # What is left over is what the client's config still passes for npx, such as "-y" and a package name.
    arguments, leftovers = parser.parse_known_args()
    if "demo" in leftovers:
        main(["demo", *sys.argv[sys.argv.index("demo") + 1 :]])
    arguments.tools = arguments.tools or tool
    arguments.run = "main:serve"
    run(arguments)


def sequential() -> NoReturn:
    _serve("sequentialthinking")


def rat() -> NoReturn:
    _serve("rat")


def recursive() -> NoReturn:
    _serve("recursive_thinking")


def branch() -> NoReturn:
    _serve("branch-thinking")
