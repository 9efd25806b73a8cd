"""Running a tool by name. The engine opens on the first call, so that listing tools costs nothing."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from thoughtline.engine import Engine
from thoughtline.errors import InputError, ThoughtlineError, join_reprs, short_repr
from thoughtline.graph.model import Caller
from thoughtline.settings import Settings
from thoughtline.tools import branch, rat, recall, recursive, sequential
from thoughtline.tools.arguments import check_size
from thoughtline.tools.definitions import find_definition, select_tools
from thoughtline.tools.replies.base import Call, Finish, Show
from thoughtline.tools.replies.paging import encode

_HANDLERS: dict[str, Callable[[Call, Any], Finish]] = {
    "sequential": sequential.begin,
    "rat": rat.begin,
    "recursive": recursive.begin,
    "branch": branch.begin,
    "recall": recall.begin,
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    failed: bool = False


class Toolbox:
    def __init__(self, settings: Settings, show: Show = lambda *_: None) -> None:
        self._settings = settings
        self._show = show
        self._listed = select_tools(settings.tools)
        self._engine: Engine | None = None
        self._opening = threading.Lock()

    @property
    def engine(self) -> Engine:
        """A store that cannot be opened fails this call only: it may be mended before the next."""
        with self._opening:
            self._engine = self._engine or Engine(self._settings)
            return self._engine

    def begin(
        self, caller: Caller, name: str | None, raw: Mapping[str, Any], cancelled: threading.Event | None = None
    ) -> Callable[[], Result]:
        """Make the call's changes now. The function returned waits for checks and gives the reply.

        The name None is recall, even if it is not listed: resources are read through it.
        """
        arrived = time.monotonic()
        try:
            definition = find_definition("recall" if name is None else name)
            if definition is None or (name and definition not in self._listed.values()):
                raise InputError(f"There is no tool {short_repr(name)} here. Use {join_reprs(self._listed)}.")
            check_size(raw)
            arguments = definition.arguments.parse(raw, masking=self._settings.masking)
            finish = _HANDLERS[definition.kind](
                Call(self.engine, caller, self._show, arrived, cancelled or threading.Event()), arguments
            )
            self.engine.indexer.wake()
        except Exception as error:  # noqa: BLE001 - every failure becomes a reply
            failure = _failure(error)
            return lambda: failure

        def result() -> Result:
            try:
                return Result(encode(finish()))
            except Exception as error:  # noqa: BLE001
                return _failure(error)

        return result

    def close(self) -> None:
        if self._engine:
            self._engine.close()


def _failure(error: Exception) -> Result:
    if isinstance(error, ThoughtlineError):
        return Result(encode({"error": str(error), "status": "failed", **error.details}), failed=True)
    _log.error("A call failed", exc_info=error)
    message = (
        f"Thoughtline hit a bug ({type(error).__name__}); its log on stderr has the details. Earlier thoughts are safe."
    )
    return Result(encode({"error": message, "status": "failed"}), failed=True)
