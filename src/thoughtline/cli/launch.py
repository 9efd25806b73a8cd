"""The command line that starts a server."""

import shutil
import sys
import sysconfig

from thoughtline.settings import SWITCHES, flag


def launch_command(**settings: object) -> list[str]:
    """Spell `thoughtline serve` with these settings. Its path is absolute, since clients have a minimal PATH."""
    script = shutil.which("thoughtline", path=sysconfig.get_path("scripts"))
    words = [script, "serve"] if script else [sys.executable, "-P", "-m", "thoughtline", "serve"]
    for name, value in settings.items():
        if value:
            words += [flag(name)] if name in SWITCHES else [flag(name), str(value)]
    return words
