"""A report as one HTML page that needs no other file and no network."""

import base64
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment
from matplotlib.figure import Figure

from artjury.display.table import show

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
       color: #1d1d1f; background: #fff; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d8d8dc; text-align: left; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
figure { margin: 1rem 0; }
figcaption { color: #55555a; }
img { max-width: 100%; }
</style>
<h1>{{ title }}</h1>
{% for block in blocks %}
{% if block.heading is defined %}
<h2>{{ block.heading }}</h2>
{% elif block.text is defined %}
<p>{{ block.text }}</p>
{% elif block.png is defined %}
<figure><img alt="{{ block.caption }}" src="data:image/png;base64,{{ block.png }}">
<figcaption>{{ block.caption }}</figcaption></figure>
{% else %}
<div class="table"><table>
<tr>{% for name in block.header %}<th scope="col"
{%- if block.numeric[loop.index0] %} class="number"{% endif %}>{{ name }}</th>{% endfor %}</tr>
{% for row in block.rows %}
<tr>{% for cell in row %}<td
{%- if block.numeric[loop.index0] %} class="number"{% endif %}>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}
</table></div>
{% endif %}
{% endfor %}
</html>
"""


class Report:
    """Blocks appear in the order in which they are added. All text is escaped."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._blocks: list[dict[str, object]] = []

    def heading(self, text: str) -> None:
        self._blocks.append({"heading": text})

    def text(self, text: str) -> None:
        self._blocks.append({"text": text})

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        body = list(rows)
        numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]
        shown = [[show(cell) for cell in row] for row in body]
        self._blocks.append({"header": header, "rows": shown, "numeric": numeric})

    def figure(self, figure: Figure, caption: str) -> None:
        """Take a bare `Figure`: pyplot would look for a display."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110, bbox_inches="tight")
        self._blocks.append({"png": base64.b64encode(png.getvalue()).decode(), "caption": caption})

    def write(self, path: Path) -> None:
        page = Environment(autoescape=True, trim_blocks=True).from_string(_PAGE)
        html = page.render(title=self._title, blocks=self._blocks)
        path.write_text(html, "utf-8", errors="replace")
