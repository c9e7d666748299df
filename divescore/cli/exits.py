"""How every command ends: a message in place of a traceback, and an exit code."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from divescore.errors import DivescoreError
from divescore.output.table import printable
from divescore.rows import Row

UNREADABLE = 1
WRONG_USAGE = 2
# What a shell reports for a program ended by SIGINT or SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Say(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("divescore").handlers = [_Say()]
        try:
            return super().invoke(ctx)
        except DivescoreError as error:
            say(f"Error: {error}")
            ctx.exit(WRONG_USAGE)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output as it exits, which would fail aloud.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(PIPE_CLOSED)


def say(message: str) -> None:
    """Tell the user something on standard error, apart from the results."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def report_unreadable(rows: Sequence[Row]) -> None:
    """Name the files that could not be read, and exit if there are any."""
    for row in rows:
        say(f"Could not read {row.file}: {row.note}")
    if rows:
        sys.exit(UNREADABLE)
