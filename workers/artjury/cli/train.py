"""`artjury train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter, validators

from artjury_contracts.evaluation import Basis
from artjury_contracts.failures import Misconfigured

if TYPE_CHECKING:
    from artjury.training.features import Extractor

app = App(name="train", help="Fit the scores or the style to labelled pictures.")


@app.command
def aansps(
    table: Path,
    /,
    *,
    images: Path | None = None,
    out: Path = Path("aansps.safetensors"),
    recipe: Literal["frozen", "paper", "fine-tune"] = "frozen",
    total: str | None = None,
    scale: tuple[float, float] | None = None,
    basis: Basis = "human-rated",
    epochs: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 200,
    encoding: str | None = None,
) -> None:
    """Fit the total, the attributes and the category. Run it again to go on after a stop.

    Parameters
    ----------
    table
        A spreadsheet: an APDD table, or your own with a file column and any of the scores.
    images
        The folder of the pictures, if they are not beside or below the table.
    out
        The checkpoint. The report goes beside it. Serve it with ARTJURY_MODELS__AANSPS_CHECKPOINT.
    recipe
        `frozen` is quickest and the best on few pictures. `paper` trains the paper's branches
        with its optimiser, and `fine-tune` trains its backbone too, which wants a GPU.
    total
        The column of the total, if it has an unusual name.
    scale
        The lowest and the highest score that could be given, if not 0 and 10.
    basis
        Who gave the scores. Every evaluation repeats it.
    epochs
        The most for each branch, in the paper's recipes.
    encoding
        The table's code page, such as cp1251, if it is text and not UTF-8.
    """
    if scale and not scale[0] < scale[1]:
        raise Misconfigured("--scale takes the lowest score, then the highest: --scale 1 9.")
    from artjury.training.datasets import read_scores
    from artjury.training.run import Run
    from artjury.training.train_aansps import train_aansps

    run = Run(f"AANSPS, fitted to {table.name}", out, _extractor())
    works = read_scores(table, images, total, scale, run.say, encoding)
    train_aansps(run, table, works, recipe, epochs, basis)


@app.command
def style(
    source: Path,
    /,
    *,
    images: Path | None = None,
    out: Path = Path("style.safetensors"),
    encoding: str | None = None,
) -> None:
    """Adapt the shipped style head to a collection, and calibrate its confidence.

    Parameters
    ----------
    source
        A folder with a folder for each style, or a table with file, style and perhaps artist.
        The style `other` teaches what is in none of the 16.
    images
        The folder of a table's pictures, if they are not beside or below it.
    out
        The checkpoint. The report goes beside it. Serve it with ARTJURY_MODELS__STYLE_CHECKPOINT.
    encoding
        The table's code page, such as cp1251, if it is text and not UTF-8.
    """
    from artjury.training.run import Run
    from artjury.training.style_labels import read_styles
    from artjury.training.train_style import train_style

    run = Run(f"Style, fitted to {source.name}", out, _extractor())
    train_style(run, source, read_styles(source, images, run.say, encoding))


@app.command
def shipped(ratings: Path, styles: Path, test: Path, /, *marks: Path, out: Path = Path()) -> None:
    """Rebuild the shipped checkpoints, and print all that the model card says of them.

    Parameters
    ----------
    ratings
        A table of file, category, and beauty from 1 to 9.
    styles
        A table of file, style (or `other`), artist and source.
    test
        A table of file, style and liking. It is only measured.
    marks
        Tables of file and mark, from other audiences. They choose the total's mix.
    out
        The folder for the two checkpoints and their reports.
    """
    from artjury.training.run import Run
    from artjury.training.shipped_scores import train_scores
    from artjury.training.shipped_style import train_styles

    extractor = _extractor()
    style_run = Run("The shipped style head", out / "style.safetensors", extractor)
    score_run = Run("The shipped AANSPS scores", out / "aansps.safetensors", extractor)
    train_scores(score_run, ratings, train_styles(style_run, styles, test), test, marks)


@app.command
def screening(folder: Path, /, *, out: Path = Path("heads.safetensors")) -> None:
    """Rebuild the shipped weights of the flags not_artwork, blank, blurred and framed.

    Parameters
    ----------
    folder
        Holds art, drawings, photographs and graphics, each with a folder for each source.
    out
        The weights. They belong in the package `artjury.screening`.
    """
    from artjury.training.screening.fit import train_screening

    train_screening(folder, out, _extractor())


def _extractor() -> "Extractor":
    from artjury.settings.load import load_settings
    from artjury.training.features import Extractor

    settings = load_settings()
    return Extractor(settings.models, settings.data_dir)
