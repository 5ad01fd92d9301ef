"""The study's report. A section appears when the study has the data for it."""

import math
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from artjury.display.report import Report
from artjury.study.findings import confusion, correlation, scores
from artjury.study.record import Condition, StudiedWork, StudyRecord
from artjury.study.sheet import DIMENSIONS, Marks
from artjury_contracts.styles import Principle, Style

_ASSEMBLED = (
    "The local provider's AEKI verdicts are assembled in code. They are always well formed, "
    "which says nothing of the model, so they are not counted here. Its raw replies are cut "
    "off at a fixed length, and one that is cut off is invalid."
)


def write_report(record: StudyRecord, marks: Marks, folder: Path) -> Path:
    report, works = Report("AEKI study"), record.works
    models = ", ".join(record.models) or "not asked"
    report.text(f"{len(works)} works. Provider: {record.provider}. Model: {models}.")
    if any(work.verdicts for work in works):
        _conditions(report, works)
        _ratings(report, [work for work in works if work.rating is not None])
        _compliance(report, record)
        _alignment(report, marks)
    _styles(report, works)
    if faults := [(work.source, fault) for work in works for fault in dict.fromkeys(work.faults)]:
        report.heading("Left out")
        report.table(["StudiedWork", "Cause"], faults)
    report.write(path := folder / "report.html")
    return path


def _conditions(report: Report, works: list[StudiedWork]) -> None:
    report.heading("The four conditions")
    uncertain = sum(work.anchor.uncertain for work in works if work.anchor)
    report.text(f"{uncertain} works had an uncertain style, and so no anchor in any condition.")
    rows = []
    for condition in Condition:
        answered = sum(condition in work.verdicts for work in works)
        given = (all_scores := scores(works, condition))[~np.isnan(all_scores)]
        spread = (given.mean(), given.std()) if len(given) else (None, None)
        rows.append([condition, answered, len(given), *spread])
    report.table(["Condition", "Answered", "With a score", "Mean", "Standard deviation"], rows)
    full = [work.verdicts[Condition.FULL] for work in works if Condition.FULL in work.verdicts]
    table = np.array([[v.sub_scores[p] for p in Principle] for v in full if v.sub_scores])
    if len(table) > 2 and table.std(0).all():
        report.text("The sub-scores under full AEKI, and how they correlate with each other:")
        names = [principle.caption for principle in Principle]
        figures = zip(names, table.mean(0), table.std(0), *np.corrcoef(table.T), strict=True)
        report.table(["Principle", "Mean", "Standard deviation", *names], figures)


def _ratings(report: Report, works: list[StudiedWork]) -> None:
    if not works:
        return
    report.heading("Correlation with human ratings")
    report.text(
        "Intervals hold 95% of bootstrap resamples. The gain is the SROCC of full AEKI less the "
        "condition's own, on the works that both scored."
    )
    groups = [("all", works)] + [
        (name, [work for work in works if work.group == name])
        for name in sorted({work.group for work in works if work.group})
    ]
    found = [(name, c, correlation(members, c)) for name, members in groups for c in Condition]
    report.table(
        ["Group", "Condition", "Works", "PLCC", "SROCC", "Interval", "Gain", "Interval"],
        [
            [name, c, r.works, r.plcc, r.srocc, _span(r.interval)]
            + ([None, None] if c == Condition.FULL else [r.gain, _span(r.gain_interval)])
            for name, c, r in found
        ],
    )
    figure = Figure(figsize=(12, 3.2))
    for axes, condition in zip(figure.subplots(1, 4, sharey=True), Condition, strict=True):
        axes.scatter([work.rating for work in works], scores(works, condition), s=10, alpha=0.7)
        axes.set(title=condition, xlabel="human rating", ylim=(-3, 103))
    figure.axes[0].set_ylabel("score")
    report.figure(figure, "Each work's score against its human rating.")


def _span(interval: tuple[float, float]) -> str | None:
    return None if math.isnan(interval[0]) else "{:.2f} to {:.2f}".format(*interval)


def _compliance(report: Report, record: StudyRecord) -> None:
    report.heading("Format compliance (equation 14)")
    report.text(
        "Raw first replies, asked for with no schema. Only bare JSON of the requested shape is "
        "valid; the same in a fence or prose is recoverable. Refusals are left out."
    )
    if record.provider == "local":
        report.text(_ASSEMBLED)
    rows = []
    for condition in Condition.NAIVE, Condition.FULL:
        replies = [work.first_replies.get(condition) for work in record.works]
        counts = Counter(reply.format for reply in replies if reply)
        rate = f"{counts['valid'] / counts.total():.1%}" if counts else None
        rows.append([condition, counts["valid"], counts["recoverable"], counts["invalid"], rate])
    report.table(["Prompt, asking for JSON", "Valid", "Recoverable", "Invalid", "Rate"], rows)


def _alignment(report: Report, marks: Marks) -> None:
    report.heading("Human alignment score (equation 13)")
    if not marks:
        report.text("Not measured: it needs people. See `artjury study sheet`.")
        return
    given = {c: [marks.get((c, dimension), []) for dimension in DIMENSIONS] for c in Condition}
    has = {c: [fmean(each) if each else math.nan for each in both] for c, both in given.items()}
    header = ["Condition", *(f"HAS, {name}" for name in DIMENSIONS), "Marks, in that order"]
    report.table(header, [[c, *has[c], " and ".join(str(len(m)) for m in given[c])] for c in has])
    axes = (figure := Figure(figsize=(9, 3.2))).subplots()
    for index, dimension in enumerate(DIMENSIONS):
        places = np.arange(len(has)) + 0.4 * index - 0.2
        axes.bar(places, [both[index] for both in has.values()], 0.4, label=dimension)
    axes.set(xticks=range(len(has)), xticklabels=list(has), ylim=(-1, 1), ylabel="HAS")
    axes.legend()
    report.figure(figure, "The mean of the raters' marks, from -1 to 1.")


def _styles(report: Report, works: list[StudiedWork]) -> None:
    if not (counts := confusion(works)).any():
        return
    anchors = [work.anchor for work in works if work.anchor and work.style]
    right, totals = counts.diagonal(), counts.sum(1)
    report.heading("Style accuracy")
    report.text(
        f"{anchors[0].model} named the reference style for {right.sum()} of {totals.sum()} works "
        f"({right.sum() / totals.sum():.1%}). It was uncertain of "
        f"{sum(anchor.uncertain for anchor in anchors)}."
    )
    names = [style.caption for style in Style]
    rows = zip(names, totals.tolist(), right.tolist(), strict=True)
    report.table(["Style", "Works", "Right", "Accuracy"], [[*r, r[2] / r[1]] for r in rows if r[1]])
    axes = (figure := Figure(figsize=(8, 8))).subplots()
    shares = counts / np.maximum(totals, 1)[:, None]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=ink)
    axes.set_xticks(range(len(names) + 1), [*names, "no valid label"], rotation=90)
    axes.set(yticks=range(len(names)), yticklabels=names, xlabel="anchor", ylabel="reference")
    report.figure(figure, "The confusion matrix, shaded by each row's shares.")
