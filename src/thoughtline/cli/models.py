"""thoughtline models pull"""

import argparse
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TextColumn

from thoughtline.models.catalogue import models_for
from thoughtline.models.download import fetch
from thoughtline.settings import Settings


def fetch_models(settings: Settings) -> None:
    columns = SpinnerColumn(finished_text="+"), TextColumn("{task.description}"), BarColumn(), DownloadColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        for model in models_for(settings.language):
            size = sum(file.size for file in model.files)
            # The spinner goes on while a downloaded model is being prepared.
            task = progress.add_task(f"{model.role}: {model.repository}", total=size + 1)
            fetch(model, settings.models, partial(progress.advance, task))
            progress.update(task, completed=size + 1)


def pull(settings: Settings, _: argparse.Namespace) -> None:
    fetch_models(settings)
    print(f"The models are ready in {settings.models}")
