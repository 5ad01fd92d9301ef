"""Evaluations in a terminal: a card for one, a table for many."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.bar import Bar
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from artjury.display.captions import BASES, attributes_basis, title_of
from artjury.display.terminal import printable
from artjury_contracts.evaluation import Aansps, Aeki, Evaluation, StyleAnchor
from artjury_contracts.evidence import Feedback, Swatch


def card(evaluation: Evaluation) -> Panel:
    parts = Group(*_parts(evaluation))
    return Panel(parts, title=Text(_name(evaluation), "bold"), title_align="left", width=88)


def table(evaluations: Sequence[Evaluation]) -> Table:
    bases = {BASES[each.aansps.basis["total"]] for each in evaluations if each.aansps}
    notes = [
        "AEKI is out of 100 and best compared within a style.",
        f"AANSPS is out of 10, from a {' or '.join(sorted(bases))}." if bases else "",
        "A style with ? is uncertain. For the critiques: --out report.html, or artjury serve.",
    ]
    rows = Table(box=box.SIMPLE_HEAD, caption=" ".join(notes), caption_justify="left")
    for heading in ("Work", "Style", "AEKI", "AANSPS", "Category"):
        rows.add_column(heading, justify="right" if heading.isupper() else "left", overflow="fold")
    for each in evaluations:
        style, aeki, aansps = each.style, each.aeki, each.aansps
        rows.add_row(
            Text(_name(each)),
            style.label.caption + "?" * style.uncertain if style and style.label else "",
            f"{aeki.overall:.1f}" if aeki else "",
            f"{aansps.total:.1f}" if aansps else "",
            aansps.category.caption if aansps else each.status,
            style=None if each.status == "complete" else "red",
        )
    return rows


def _name(evaluation: Evaluation) -> str:
    return printable(title_of(evaluation))


def _parts(evaluation: Evaluation) -> Iterator[RenderableType]:
    if evaluation.style:
        yield _style(evaluation.style)
    for flag in evaluation.flags:
        yield Text(printable(f"Check ({flag.kind.replace('_', ' ')}): {flag.detail}"), "yellow")
    if evaluation.evidence:
        yield _palette(evaluation.evidence.palette)
    if evaluation.feedback:
        yield from _feedback(evaluation.feedback)
    if evaluation.aeki:
        yield from _aeki(evaluation.aeki)
    if evaluation.aansps:
        yield from _aansps(evaluation.aansps)
    for error in evaluation.errors:
        yield Text(printable(f"{error.stage} failed: {error.cause}"), "red")


def _style(style: StyleAnchor) -> Text:
    sureness = "as given" if style.chosen_by == "upload" else f"{style.confidence:.0%}"
    others = [
        f"{g.label.caption} {g.confidence:.0%}" for g in style.runners_up if g.confidence > 0.05
    ]
    return Text.assemble(
        (style.label.caption if style.label else "No style", "bold"),
        f" ({sureness}{', uncertain' * style.uncertain})",
        (f"  or {', '.join(others)}" if others else "", "dim"),
    )


def _palette(swatches: Sequence[Swatch]) -> Text:
    """The codes are written out too, for a terminal or a file that has no colour."""
    bar = [("█" * max(round(76 * each.share), 1), each.color) for each in swatches]
    codes = "  ".join(f"{each.color} {each.share:.0%}" for each in swatches)
    return Text.assemble("\n", *bar, "\n", (codes, "dim"))


def _feedback(feedback: Feedback) -> Iterator[RenderableType]:
    for heading, remark in ("Strength", feedback.strength), ("Next step", feedback.next_step):
        if remark:
            yield Text.assemble((f"\n{heading}: ", "bold"), printable(remark.text))


def _aeki(aeki: Aeki) -> Iterator[RenderableType]:
    yield Text(f"\nAEKI {aeki.overall:.1f} / 100", "bold")
    rows = [
        (p.caption, score, f"weight {aeki.weights[p]:.2f}") for p, score in aeki.sub_scores.items()
    ]
    yield _bars(rows, out_of=100)
    yield Text("\n" + printable(aeki.critique))


def _aansps(aansps: Aansps) -> Iterator[RenderableType]:
    yield Text.assemble(
        (f"\nAANSPS {aansps.total:.1f} / 10", "bold"),
        (f"  {BASES[aansps.basis['total']]}\n{aansps.category.caption}", "dim"),
    )
    scored = {name: score for name, score in aansps.attributes.items() if score is not None}
    yield _bars([(a.caption, score, "") for a, score in scored.items()], out_of=10)
    if scored:
        yield Text(f"Attributes: {attributes_basis(aansps)}", "dim")


def _bars(rows: Sequence[tuple[str, float, str]], out_of: int) -> Table:
    grid = Table.grid(padding=(0, 2))
    for caption, score, note in rows:
        bar = Bar(out_of, 0, score, width=24, color="cyan")
        grid.add_row(f"{caption:22}", f"{score:5.1f}", bar, Text(note, "dim"))
    return grid
