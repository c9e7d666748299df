"""divescore review"""

import click


@click.command(hidden=True)
def review() -> None:
    raise click.UsageError("this command is not built yet")
