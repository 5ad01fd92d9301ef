"""A report in plain words."""

from artjury.display.captions import counted
from artjury.jury.report import FEWEST_WORKS, HeldBack, Report, report_on
from artjury.jury.verdict import Verdict

_NOTHING = "Nothing learnt yet"


def explained(verdict: Verdict) -> Report:
    report = report_on(verdict)
    return report.model_copy(update={"findings": _findings(report)})


def _findings(report: Report) -> list[str]:
    if not report.marks:
        return [f"{_NOTHING}: no work has been marked. About 40 marks are a good start."]
    return [
        f"{counted(len(report.jurors), 'juror')} gave {counted(report.marks, 'mark')} to "
        f"{report.marked:,} of {counted(report.works, 'eligible work')}.",
        *_learning(report, report.held_back),
        _agreement(report),
    ]


def _learning(report: Report, held: HeldBack | None) -> list[str]:
    if not held:
        return [
            f"{_NOTHING} that can be shown: it takes {FEWEST_WORKS} marked works to test the "
            "prediction, and about 40 for a useful one."
        ]
    if not report.learnt:
        return [
            f"{_NOTHING}: marks that were held back are predicted no better than chance could "
            f"explain. The rank correlation is {held.srocc:.2f}, and the AANSPS total alone has "
            f"{held.total_srocc:.2f}. Do not choose by the prediction. More marks may change that."
        ]
    how = "well" if held.srocc >= 0.7 else "fairly well" if held.srocc >= 0.5 else "only roughly"
    gain = "" if held.srocc > held.total_srocc else " So far the marks have not improved on it."
    return [
        f"Marks that were held back are predicted {how}: the rank correlation is "
        f"{held.srocc:.2f}, where 1 is the jury's own order and 0 is chance. "
        f"The AANSPS total alone has {held.total_srocc:.2f}.{gain}",
        f"A prediction misses the mark by {held.error:.3g} on average, and always guessing the "
        f"average would miss by {held.error_of_average:.3g}. "
        f"The 80% interval held {held.covered:.0%} of the marks.",
    ]


def _agreement(report: Report) -> str:
    if len(report.jurors) == 1:
        return "With one juror, there is no agreement to measure."
    if (agreement := report.agreement) is None:
        return "The jurors have too few works in common to tell how far they agree."
    how = "agree closely" if agreement >= 0.7 else "agree in part" if agreement >= 0.3 else None
    advice = "" if how else " More marks for each work would steady the jury's mark."
    return (
        f"The jurors {how or 'hardly agree'}: on average, a juror's order has a rank correlation "
        f"of {agreement:.2f} with that of the others.{advice}"
    )
