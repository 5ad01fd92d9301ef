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
) -> None:
    """Fit the total, the attributes and the category. Run it again to go on after a stop.

    Parameters
    ----------
    table
        CSV or XLSX: an APDD table, or your own with a file column and any of the scores.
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
    """
    if scale and not scale[0] < scale[1]:
        raise Misconfigured("--scale takes the lowest score, then the highest: --scale 1 9.")
    from artjury.training.datasets import read_scores
    from artjury.training.run import Run
    from artjury.training.train_aansps import train_aansps

    run = Run(f"AANSPS, fitted to {table.name}", out, _extractor())
    works = read_scores(table, images, total, scale, run.say)
    train_aansps(run, table, works, recipe, epochs, basis)


@app.command
def style(
    source: Path, /, *, images: Path | None = None, out: Path = Path("style.safetensors")
) -> None:
    """Adapt the shipped style head to a collection, and calibrate its confidence.

    Parameters
    ----------
    source
        A folder with a folder for each style, or a table with file, style and perhaps artist.
    images
        The folder of a table's pictures, if they are not beside or below it.
    out
        The checkpoint. The report goes beside it. Serve it with ARTJURY_MODELS__STYLE_CHECKPOINT.
    """
    from artjury.training.datasets import read_styles
    from artjury.training.run import Run
    from artjury.training.train_style import train_style
    from artjury.vision.checkpoint import load_checkpoint

    run = Run(f"Style, fitted to {source.name}", out, _extractor())
    works, prior = read_styles(source, images, run.say), load_checkpoint("style").head("style")
    train_style(run, source, works, prior)


@app.command
def shipped(
    ratings: Path, styles: Path, gallery: Path, wikiart: Path, /, *, out: Path = Path()
) -> None:
    """Rebuild the shipped checkpoints, and measure all that the model card says of them.

    Parameters
    ----------
    ratings
        A folder with `ratings.csv`: file, category, and beauty from 1 to 9.
    styles
        A folder with `labels.csv`: file, style and artist.
    gallery
        A folder of other paintings, used only to measure.
    wikiart
        A folder of `Style/artist_title.jpg`. Only the artists of `labels.csv` are read.
    out
        The folder for the two checkpoints and their reports.
    """
    from artjury.training.train_shipped import train_shipped

    train_shipped(ratings, styles, gallery, wikiart, out, _extractor())


def _extractor() -> "Extractor":
    from artjury.settings.load import load_settings
    from artjury.training.features import Extractor

    settings = load_settings()
    return Extractor(settings.models, settings.data_dir)
