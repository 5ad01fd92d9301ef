"""`artjury train`, with the real models, on plain pictures whose labels follow their colour."""

import shutil

import pytest
import torch
from PIL import Image, ImageDraw

from artjury.aansps.scorer import Scorer
from artjury.aeki.anchor import StyleHead
from artjury.cli import train
from artjury.settings.models import ModelSettings
from artjury.training.features import Extractor, View
from artjury.vision.checkpoint import load_checkpoint
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_contracts.messages import Embedding
from artjury_contracts.styles import Style

COUNT = 14
CATEGORIES = (Category.OIL_CLASSICISM_LANDSCAPE, Category.CHINESE_METICULOUS_FLORAL_AND_AVIAN)


@pytest.fixture(autouse=True)
def loaded_models(monkeypatch, extractor):
    monkeypatch.setattr("artjury.training.features.Extractor", lambda *_: extractor)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Even numbers are red discs, and odd ones blue squares."""
    folder = tmp_path_factory.mktemp("pictures")
    for number in range(COUNT):
        picture = Image.new("RGB", (160, 120), "ivory")
        pen, box = ImageDraw.Draw(picture), (10 + 3 * number, 20, 110, 110 - number)
        pen.rectangle(box, "navy") if number % 2 else pen.ellipse(box, "red")
        picture.save(folder / f"{number}.png")
    (folder / "broken.png").write_text("no picture")
    return folder


def table(folder, header, cells, more=""):
    rows = (f"{n}.png,{'test' if n >= 12 else 'train'},{cells[n % 2]}\n" for n in range(COUNT))
    (folder / "table.csv").write_text(f"file,split,{header}\n{''.join(rows)}{more}")
    return folder / "table.csv"


def served(checkpoint, extractor, pictures, category=None):
    """The two pictures that were kept back: a disc and a square."""
    jpegs = [View(pictures / f"{number}.png").jpeg() for number in (12, 13)]
    embeddings = [
        Embedding(model=extractor.embedder.name, vector=vector.tobytes())
        for vector in extractor.embedder.embed(jpegs).astype("<f2")
    ]
    scorer = Scorer(load_checkpoint("aansps", checkpoint), extractor.backbone)
    return scorer.score(jpegs, embeddings, [category] * 2)


def test_scores_and_categories_are_learnt_served_and_reported(tmp_path, pictures, extractor):
    cells = [f"3,8,{CATEGORIES[0]}", f"7,2,{CATEGORIES[1]}"]
    lost = "gone.png,train,5,5,\nbroken.png,train,5,5,\n"
    out = tmp_path / "own.safetensors"
    train.aansps(table(tmp_path, "score,colour,category", cells, lost), images=pictures, out=out)
    disc, square = served(out, extractor, pictures)
    assert (disc.total, square.total) == pytest.approx((3, 7), abs=0.7)
    assert (disc.attributes["color"], square.attributes["color"]) == pytest.approx((8, 2), abs=1)
    assert (disc.category, square.category) == CATEGORIES
    assert disc.attributes["mood"] is None
    assert disc.basis == {"total": "human-rated", "color": "human-rated"}
    assert disc.checkpoint.startswith("own@")
    (source,) = load_checkpoint("aansps", out).provenance.sources
    assert (source.name, source.pictures) == ("table.csv", COUNT)
    report = out.with_suffix(".html").read_text("utf-8")
    assert all(text in report for text in ("SROCC", "<img", "gone.png", "broken.png"))


def test_the_papers_recipe_serves_and_a_missing_total_is_the_shipped_one(
    tmp_path, pictures, extractor
):
    out, labels = tmp_path / "paper.safetensors", table(tmp_path, "colour,mood", ["8,6", "2,5"])
    train.aansps(labels, images=pictures, out=out, recipe="paper", basis="model-labelled")
    disc, square = served(out, extractor, pictures, CATEGORIES[0])
    scores = [work.attributes[name] for work in (disc, square) for name in ("color", "mood")]
    assert scores == pytest.approx([8, 6, 2, 5], abs=1)
    assert disc.total == served(None, extractor, pictures)[0].total
    assert (disc.basis["total"], disc.basis["mood"]) == ("human-rated", "model-labelled")


def test_ten_labels_are_enough_and_every_lost_picture_is_named(tmp_path, pictures, capsys):
    lost = [f"gone-{number}.png" for number in range(12)]
    names = [*(f"{number}.png" for number in range(10)), "broken.png", *lost]
    rows = "".join(f"{name},{3 + 4 * (row % 2)}\n" for row, name in enumerate(names))
    (tmp_path / "ten.csv").write_text(f"file,mark\n{rows}")
    train.aansps(tmp_path / "ten.csv", images=pictures, out=tmp_path / "ten.safetensors")
    assert (
        load_checkpoint("aansps", tmp_path / "ten.safetensors").provenance.sources[0].pictures == 10
    )
    said = capsys.readouterr().err
    assert all(f"Left out {name}: " in said for name in names[10:])


def test_a_gallery_can_teach_its_own_styles(tmp_path, pictures, extractor):
    for number in range(12):
        folder = tmp_path / ("Baroque", "watercolour")[number % 2]
        folder.mkdir(exist_ok=True)
        shutil.copy(pictures / f"{number}.png", folder)
    train.style(tmp_path, out=tmp_path / "own.safetensors")
    head = StyleHead.load(ModelSettings(style_checkpoint=tmp_path / "own.safetensors"))
    later = extractor.embeddings([View(pictures / f"{number}.png") for number in (12, 13)])
    assert [best.label for best, *_ in head.rank(later.numpy())] == [
        Style.BAROQUE,
        Style.WATERCOLOR,
    ]


def test_a_second_run_computes_only_what_changed(tmp_path, pictures, extractor, monkeypatch):
    views = [View(pictures / "0.png"), View(tmp_path / "moved.png")]
    shutil.copy(pictures / "1.png", views[1].path)
    known = extractor.features([views[0], View(pictures / "1.png")])
    again = Extractor(extractor.settings, extractor.folder.parent)
    assert torch.equal(again.features(views), known)
    assert not {"embedder", "backbone"} & vars(again).keys()
    Image.new("RGB", (9, 9)).save(views[1].path)
    assert (extractor.features(views) == known).all(1).tolist() == [True, False]


def test_pictures_in_the_wrong_folder_or_a_bad_destination_stop_it_early(tmp_path):
    labels = table(tmp_path, "score", "37")
    with pytest.raises(BadItem, match=r"Only 0 of the 14 pictures.*--images"):
        train.aansps(labels, out=tmp_path / "own.safetensors")
    for out in (labels, tmp_path / "absent/own.safetensors"):
        with pytest.raises(Misconfigured):
            train.aansps(labels, out=out)
