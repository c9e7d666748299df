"""The one place where templates are found and filled."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from divescore.output.table import clock


def asset(name: str) -> Markup:
    """One of our own scripts or style sheets, whole, to go inside a page or to be served."""
    return Markup((files("divescore.pages") / name).read_text("utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("divescore.pages", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["asset"] = asset
    environment.filters["clock"] = clock
    return environment


def render(template: str, /, **values: object) -> str:
    """`template` is a path under this folder. Every value is escaped, so users' text stays text."""
    return _environment().get_template(template).render(values)
