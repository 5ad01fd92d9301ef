"""`artjury train aansps`: from a table of scores to a checkpoint and its report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from pydantic import JsonValue
from torch import Tensor

from artjury.aansps.backbone import Backbone
from artjury.aansps.network import Branches, Trunk, pretrained_weights
from artjury.aansps.scorer import SCORES, Heads
from artjury.training import charts, paper
from artjury.training.agreement import agreement
from artjury.training.classes import Examples, fit_classes
from artjury.training.features import CONSOLE, View
from artjury.training.labels import FEWEST_LABELS, LabelledWork, describe_source
from artjury.training.ridge import fit_scores
from artjury.training.run import Run
from artjury.training.splits import keep_back_a_tenth
from artjury.vision.checkpoint import EMBEDDING, Checkpoint, Head, Provenance, load_checkpoint
from artjury.vision.hardware import choose_device
from artjury_contracts.categories import Category
from artjury_contracts.evaluation import Basis
from artjury_contracts.failures import BadItem

Recipe = Literal["frozen", "paper", "fine-tune"]


class Data(NamedTuple):
    works: list[LabelledWork]
    features: Tensor
    scores: Tensor
    categories: Tensor
    """-1 where the table gives none."""

    def part(self, name: str) -> Tensor:
        return torch.tensor([work.part == name for work in self.works])


def train_aansps(
    run: Run, table: Path, works: Sequence[LabelledWork], recipe: Recipe, epochs: int, basis: Basis
) -> None:
    shipped, data = load_checkpoint("aansps"), _look(run, works)
    trained = [name for name, column in zip(SCORES, data.scores.T, strict=True) if _any(column)]
    provenance = Provenance(
        kind="aansps",
        recipe=recipe,
        sources=[describe_source(table, data.works)],
        basis={"total": shipped.provenance.basis["total"], **dict.fromkeys(trained, basis)},
        branches=[] if recipe == "frozen" else trained,
    )
    train, tensors = data.part("train"), {}
    if recipe == "frozen":
        head = fit_scores(data.features[train], data.scores[train], shipped.tensors["prompts"])
    else:
        head = Head.linear(torch.zeros(1, len(SCORES)), torch.zeros(len(SCORES)))
        tensors = _by_the_paper(run, data, provenance, epochs)
    if "total" not in trained:
        run.say("The table has no total, so the checkpoint keeps the shipped one.")
        head = _with_total(head, shipped.head("scores"))
    tensors |= head.tensors("scores") | _category_head(run, data, shipped).tensors("category")
    provenance.measured = _measure(run, data, Heads(Checkpoint("", tensors, provenance)), trained)
    run.finish(tensors, provenance)


def _any(column: Tensor) -> bool:
    return not column.isnan().all()


def _look(run: Run, listed: Sequence[LabelledWork]) -> Data:
    found = run.usable(listed)
    features = run.extractor.features([View(work.path) for work in found if work.path])
    works, order = run.usable(found), list(Category)
    if not any(work.part for work in works):
        works = keep_back_a_tenth(works)
        run.say("Split: a seeded 9 to 1, as far as the labels can be spared.")
    data = Data(
        works,
        features[~features.isnan().any(1)],
        torch.tensor([work.scores for work in works]),
        torch.tensor([order.index(work.category) if work.category else -1 for work in works]),
    )
    train = data.part("train")
    run.say(f"{len(works)} of {len(listed)} rows have a picture. {int(train.sum())} are to train.")
    if train.all():
        run.say("No picture is kept back, so the fit is not measured.")
    given = {name for work in listed for name in work.labelled}
    for name, column in zip(SCORES, data.scores.T, strict=True):
        if name in given and (count := int(column[train].isfinite().sum())) < FEWEST_LABELS:
            run.say(f"Left out {name}: only {count} of the pictures to train on have it.")
            column.fill_(torch.nan)
    if not _any(data.scores):
        raise BadItem(f"No score is given for {FEWEST_LABELS} or more of the pictures to train on.")
    return data


def _by_the_paper(run: Run, data: Data, provenance: Provenance, epochs: int) -> dict[str, Tensor]:
    """The total first. Each attribute's branch then starts as a copy of the total's."""
    first, *others = map(SCORES.index, provenance.branches)
    torch.manual_seed(0)
    branches, tensors, histories = Branches(), {}, {}
    train, pooled = data.part("train"), data.features[:, EMBEDDING:]
    # The paper starts from a pretrained scorer that is not public. Ours starts at the mean.
    branches.biases[-1].data[first] = data.scores[train, first].nanmean()
    with CONSOLE.status("Training") as status:

        def schedule(index: int) -> paper.Schedule:
            def tell(epoch: paper.Epoch) -> None:
                status.update(f"{SCORES[index]}: MSE {epoch.valid:.3f} at rate {epoch.rate:.1e}")

            return paper.Schedule(data.scores[:, index], train, data.part("valid"), epochs, tell)

        if provenance.recipe == "fine-tune":
            trunk, paths = Trunk(pretrained_weights()), [w.path for w in data.works if w.path]
            settings = run.extractor.settings
            progress = run.extractor.folder / f"{provenance.sources[0].sha256}.pt"
            histories[SCORES[first]] = paper.fine_tune(
                trunk, branches, first, paths, schedule(first), choose_device(settings), progress
            )
            tensors = {f"trunk.{name}": value for name, value in trunk.net.state_dict().items()}
            tuned = Backbone.load(settings, trunk.net.state_dict())
            for start in range(0, len(paths), paper.BATCH):
                jpegs = [View(path).jpeg() for path in paths[start : start + paper.BATCH]]
                pooled[start : start + paper.BATCH] = tuned.features(jpegs)
            progress.unlink()
        else:
            histories[SCORES[first]] = paper.train_branch(branches, first, pooled, schedule(first))
        for index in others:
            paper.copy_branch(branches, first, branches, index)
            histories[SCORES[index]] = paper.train_branch(branches, index, pooled, schedule(index))
    run.report.figure(charts.losses(histories), "The loss of each branch.")
    watched = "validation" if data.part("valid").any() else "training"
    run.say(f"The loss on the {watched} part set the learning rate and chose the best epoch.")
    return tensors | dict(branches.state_dict(prefix="branches."))


def _with_total(head: Head, shipped: Head) -> Head:
    is_total = torch.arange(len(SCORES)) == 0
    weight = shipped.weight * is_total
    weight[: len(head.weight)] += head.weight
    return shipped._replace(
        weight=weight,
        bias=shipped.bias * is_total + head.bias,
        corrections=shipped.corrections * is_total,
    )


def _category_head(run: Run, data: Data, shipped: Checkpoint) -> Head:
    known = data.part("train") & (data.categories >= 0)
    if known.sum() < FEWEST_LABELS:
        run.say(f"Only {int(known.sum())} have an AANSPS category, so the shipped head infers it.")
        return shipped.head("category")
    examples = Examples(
        data.features[:, None, :EMBEDDING], data.categories, torch.arange(len(known))
    )
    return fit_classes(examples.where(known), shipped.head("category"))


def _measure(run: Run, data: Data, heads: Heads, trained: list[str]) -> dict[str, JsonValue]:
    measured: dict[str, JsonValue] = {}
    scores = heads.scores(data.features)
    right = heads.category(data.features).argmax(1) == data.categories
    for name, title in (("valid", "Validation part"), ("test", "Test part")):
        if not (part := data.part(name)).any():
            continue
        pairs = {
            score: (scores[part, index], data.scores[part, index])
            for index, score in enumerate(SCORES)
            if score in trained
        }
        figures = {score: agreement(*pair) for score, pair in pairs.items()}
        rows = [(score, *row) for score, row in figures.items()]
        run.table(title, ["Score", "Pictures", "MSE", "MAE", "SROCC", "PLCC"], rows)
        run.report.figure(charts.scatters(pairs), f"{title}: scores against labels, out of 10.")
        measured[name] = {score: row._asdict() for score, row in figures.items()}
        if (known := part & (data.categories >= 0)).any():
            measured[f"{name} category"] = share = float(right[known].float().mean())
            run.say(f"The category is right for {share:.1%} of {int(known.sum())} pictures.")
    return measured
