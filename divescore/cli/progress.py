"""divescore progress"""

import click


@click.command(hidden=True)
def progress() -> None:
    raise click.UsageError("this command is not built yet")
