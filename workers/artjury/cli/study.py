"""`artjury study`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from artjury.cli.options import Flag
from artjury.settings.lvlm import ProviderName

app = App(name="study", help="Run the AEKI paper's experiments, with any provider.")

Limit = Annotated[int | None, Parameter(validator=validators.Number(gte=1))]


@app.command
async def run(
    source: str,
    /,
    *more: str,
    out: Path,
    lvlm: ProviderName | None = None,
    model: str | None = None,
    anchor: Literal["model", "lvlm"] | None = None,
    rating: str | None = None,
    group: str | None = None,
    limit: Limit = None,
    seed: int = 0,
    style_only: Flag = False,
) -> int:
    """Judge each work under the four conditions, and write the report. Run it again to resume.

    Parameters
    ----------
    source
        Pictures, a folder, or a catalogue. Its `style` column holds the reference styles.
    more
        More sources.
    out
        The study's folder.
    lvlm
        The provider that is studied.
    model
        The LVLM's name or folder.
    anchor
        Who names the style. `lvlm` is the paper's way.
    rating
        The catalogue's column of human ratings. Unset, `rating` if there is one.
    group
        A column within whose values the correlations are also given.
    limit
        Take a random sample of this many works.
    seed
        Of that sample.
    style_only
        Measure style accuracy and nothing else.
    """
    from rich.console import Console
    from rich.progress import Progress

    from artjury.runtime.logs import configure_logs
    from artjury.settings.load import load_settings
    from artjury.study.report import write_report
    from artjury.study.run import run_study
    from artjury.study.sample import sample

    settings = load_settings(lvlm={"provider": lvlm, "model": model}, aeki={"anchor": anchor})
    works = sample([source, *more], rating, group, limit, seed)
    configure_logs("text", logging.ERROR)
    with Progress(console=Console(stderr=True), speed_estimate_period=900) as progress:
        task = progress.add_task("Studying", total=len(works))
        record = await run_study(
            works, out, settings, style_only=style_only, advance=lambda n: progress.advance(task, n)
        )
    print(write_report(record, {}, out))
    if faulty := sum(bool(work.faults) for work in works):
        progress.console.print(f"{faulty} work(s) lack some results. The report gives the causes.")
    return 1 if faulty else 0


@app.command
def sheet(folder: Path, file: Path, /) -> None:
    """Write a blinded, shuffled rating sheet for one rater.

    Parameters
    ----------
    folder
        The study's folder.
    file
        A new .xlsx file. Each name gives another order.
    """
    from artjury.study.record import StudyRecord
    from artjury.study.sheet import write_sheet

    write_sheet(StudyRecord.load(folder), folder, file)
    print(file)


@app.command
def report(folder: Path, /, *sheets: Path) -> None:
    """Write the report again, with the human alignment score from filled sheets.

    Parameters
    ----------
    folder
        The study's folder.
    sheets
        One filled sheet for each rater, as XLSX or CSV.
    """
    from artjury.study.record import StudyRecord
    from artjury.study.report import write_report
    from artjury.study.sheet import read_marks

    record = StudyRecord.load(folder)
    print(write_report(record, read_marks(record, sheets), folder))


@app.command
def norms(
    source: str, /, *more: str, model: str | None = None, limit: Limit = 100, seed: int = 0
) -> None:
    """Print a local model's norms: how its ratings are spread over a varied set of paintings.

    Parameters
    ----------
    source
        Pictures, a folder or a catalogue. No ratings are used.
    more
        More sources.
    model
        The model's name or folder. Save the output in its folder, as `artjury-norms.json`.
    limit
        Take a random sample of this many works.
    seed
        Of that sample.
    """
    from artjury.settings.load import load_settings
    from artjury.study.norms import fit_norms
    from artjury.study.sample import sample

    works = sample([source, *more], None, None, limit, seed)
    print(fit_norms(works, load_settings(lvlm={"model": model})).model_dump_json())


@app.command
def references(source: str, /, *more: str) -> None:
    """Print the reference figures with which a picture's tone, colour and detail are compared.

    Parameters
    ----------
    source
        Pictures, a folder or a catalogue. Its `style` column groups them.
    more
        More sources.
    """
    from artjury.study.references import build_references
    from artjury.study.sample import sample

    print(build_references(sample([source, *more], None, None, None, None)))


@app.command
def feedback(
    source: str,
    /,
    *more: str,
    warmth: tuple[str, str] | None = None,
    busyness: tuple[str, str] | None = None,
    limit: Limit = 40,
    seed: int = 0,
) -> None:
    """Print how fast and how true the evidence is, and whether the advice follows the picture.

    Parameters
    ----------
    source
        Paintings, a folder or a catalogue. Each is also flattened, drained, pushed and mirrored.
    more
        More sources.
    warmth
        A catalogue, and its column of people's ratings of colour warmth.
    busyness
        A catalogue, and its column of people's ratings of complexity.
    limit
        Take a random sample of this many paintings.
    seed
        Of that sample.
    """
    from artjury.settings.load import load_settings
    from artjury.study.feedback import advice, agreement, mirroring, speed
    from artjury.study.sample import rendition_of, sample

    jpegs = list(map(rendition_of, sample([source, *more], None, None, limit, seed)))
    print(speed(jpegs))
    if warmth:
        rated = sample([warmth[0]], warmth[1], None, None, seed=None)
        print(agreement("Warmth", rated, lambda evidence: evidence.color.warmth))
    if busyness:
        rated = sample([busyness[0]], busyness[1], None, None, seed=None)
        print(agreement("Busyness", rated, lambda evidence: evidence.detail.busyness))
    print(mirroring(jpegs))
    for line in advice(jpegs, load_settings()):
        print(line, flush=True)
