"""The figures of reports, and how a notebook shows them."""

import base64
import html
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import _core
from ._jobs import Path, perform


@dataclass(frozen=True)
class Figure:
    """A figure of a report. A notebook draws it."""

    file_name: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        """Writes it as an SVG file that stands alone."""
        pathlib.Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


def figures_of(answer: _core.Answer) -> list[Figure]:
    return [Figure(one.file_name, one.caption, one.svg) for one in perform(answer.figures())]


def notebook_html(text: str, figures: Iterable[Figure]) -> str:
    """Each figure is an image, so that its styles and names cannot meet those of the notebook."""
    parts = [f"<pre>{html.escape(text)}</pre>"]
    for figure in figures:
        source = base64.b64encode(figure.svg.encode()).decode()
        caption = html.escape(figure.caption)
        parts.append(
            f'<figure style="max-width:720px;margin:1em 0"><img style="width:100%" alt="{caption}" '
            f'src="data:image/svg+xml;base64,{source}"><figcaption>{caption}</figcaption></figure>'
        )
    return "\n".join(parts)
