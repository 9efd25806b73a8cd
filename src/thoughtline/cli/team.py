"""thoughtline token and thoughtline migrate"""

from contextlib import closing

from thoughtline.cli.console import plain, print_json, progress, require_store, say, terminal
from thoughtline.errors import InputError
from thoughtline.graph.model import iso_time
from thoughtline.sessions import tokens
from thoughtline.settings import MEMORY_STORE, Settings, is_postgres_url
from thoughtline.store.copying import copy_store
from thoughtline.store.store import Store


def create_token(settings: Settings, workspace: str) -> None:
    with closing(Store(settings.store)) as store:
        token, secret = tokens.create_token(store, workspace)
    say(f"Token {token.id} for the workspace {token.workspace}. Keep it now: only its hash is stored.")
    print(secret)


def list_tokens(settings: Settings, as_json: bool) -> None:
    with closing(Store(settings.store)) as store:
        rows = [
            {
                "id": token.id,
                "workspace": token.workspace,
                "created": iso_time(token.created_at),
                "revoked": iso_time(token.revoked_at) if token.revoked_at else None,
            }
            for token in tokens.list_tokens(store)
        ]
    if as_json:
        print_json({"tokens": rows})
        return
    for row in rows:
        state = "revoked" if row["revoked"] else "active "
        terminal().print(plain(f"{row['id']}  {state}  {str(row['created'])[:10]}  {row['workspace']}"), soft_wrap=True)
    if not rows:
        say("No tokens. `thoughtline token create --workspace NAME` makes one.")


def revoke_token(settings: Settings, token: str) -> None:
    with closing(Store(settings.store)) as store:
        say(f"Token {tokens.revoke_token(store, token)} is revoked.")


def migrate(settings: Settings, url: str) -> None:
    if not is_postgres_url(url):
        raise InputError("--to needs a URL like postgresql://USER:PASSWORD@HOST/NAME.")
    if is_postgres_url(settings.store) or settings.store == MEMORY_STORE:
        raise InputError("The store to move must be a SQLite file. Name it with --store.")
    require_store(settings)
    with closing(Store(settings.store)) as source, closing(Store(url)) as target, progress("Copying") as update:
        counts = copy_store(source.database, target.database, lambda done, total: update(completed=done, total=total))
        name = target.database.name
    say(
        f"Copied and verified {counts['sessions']:,} sessions and {counts['thoughts']:,} thoughts. "
        f"Point THOUGHTLINE_STORE at {name}. The SQLite file was left as it is."
    )
