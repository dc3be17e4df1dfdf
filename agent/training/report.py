"""An evaluation's tables and plots, in the terminal or as one self-contained HTML page."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import rich.console
import rich.table
import rich.text

from agent.files import write_whole
from agent.tables import clean

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe & Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#1b1f24}
table{border-collapse:collapse}th,td{padding:.3rem .8rem;border-bottom:1px solid #d0d7de;text-align:right}
th:first-child,td:first-child{text-align:left}img{max-width:100%}p{color:#57606a}"""


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass
class Plot:
    title: str
    figure: "Figure"
    note: str = ""


def print_tables(tables: Iterable[Table]) -> None:
    console = rich.console.Console(markup=False, emoji=False, highlight=False)
    for table in tables:
        drawn = rich.table.Table(*(rich.table.Column(rich.text.Text(name), overflow="fold") for name in table.header))
        for row in table.rows:
            drawn.add_row(*map(rich.text.Text, row))
        console.print(rich.text.Text(table.title, "bold"), drawn, table.note and table.note + "\n")


def write_page(path: Path, title: str, sections: Iterable[Table | Plot]) -> None:
    body = "".join(
        f"<h2>{escape(section.title)}</h2>"
        + (_table_html(section) if isinstance(section, Table) else _plot_html(section))
        + f"<p>{escape(section.note)}</p>"
        for section in sections
    )
    heading = escape(clean(title))  # it holds a file's name
    head = f'<meta charset="utf-8"><title>{heading}</title><style>{STYLE}</style>'
    write_whole(path, f'<!doctype html><html lang="en">{head}<h1>{heading}</h1>{body}</html>'.encode())


def _table_html(table: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "<table>" + row("th", table.header) + "".join(row("td", cells) for cells in table.rows) + "</table>"


def _plot_html(plot: Plot) -> str:
    from matplotlib.text import Text

    for text in plot.figure.findobj(Text):
        text.set_parse_math(False)  # a `$` in a user's label is not a formula
    image = io.BytesIO()
    plot.figure.savefig(image, format="png", dpi=110, bbox_inches="tight")
    return f'<img alt="{escape(plot.title)}" src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}">'
