"""divescore clips"""

import click


@click.command(hidden=True)
def clips() -> None:
    raise click.UsageError("this command is not built yet")
