"""Pages for people to read. Each is one file that works from disk."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from masktween.storage import write_text


def render(template: str, out: Path, **values: object) -> None:
    pages = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    write_text(out, pages.get_template(f"{template}.jinja").render(values))
