"""The shipped style head. It is chosen, calibrated and measured by leaving out whole sources."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from artjury.aeki.style_logits import StyleLogits
from artjury.training.classes import (
    Examples,
    Learner,
    calibrate,
    cross_validate,
    fit_classes,
    share_right,
)
from artjury.training.labels import describe_source, paths_of
from artjury.training.run import Run
from artjury.training.style_labels import read_styles
from artjury.training.style_measurements import Trial, measure_styles, measure_uncertain
from artjury.training.style_prompts import style_prior, two_plain_prompts
from artjury.training.train_style import examples_of
from artjury.vision.checkpoint import Provenance
from artjury_contracts.styles import Style

_PENALTIES = (1.0, 4.0, 16.0)
# Labels add little to the prompts of the 16 styles, but only they can show what lies outside.
_OTHER_PENALTY = 0.02
# Thumbnails teach, but are not what people upload.
_THUMBNAIL_SIDE = 256


def train_styles(run: Run, table: Path, test: Path) -> list[Path]:
    """Returns the table's full-size pictures. Nothing is chosen on `test`."""
    works, embeddings = run.embedded(read_styles(table, None, run.say))
    examples, prior = examples_of(works, embeddings[:, None]), style_prior(run.extractor.texts)
    full = torch.tensor([_is_full_size(path) for path in paths_of(works)])
    measured = examples.where(full)

    def fit(part: Examples, penalty: float) -> StyleLogits:
        return fit_classes(part, prior, torch.tensor([*[penalty] * len(Style), _OTHER_PENALTY]))

    sources = [work.source for work in works]
    trials = {p: by_source(examples, sources, partial(fit, penalty=p))[full] for p in _PENALTIES}
    penalty = max(trials, key=lambda penalty: share_right(trials[penalty], measured))
    sharpness = calibrate(trials[penalty][:, None], measured)
    run.say(f"The penalty is {penalty:g}, and the logits are multiplied by {sharpness:.2f}.")
    head = fit(examples, penalty).times(sharpness)
    by_artist = sharpness * cross_validate(examples, partial(fit, penalty=penalty))[full, 0]

    plain = two_plain_prompts(run.extractor.texts)
    full_works = [work for work, is_full in zip(works, full, strict=True) if is_full]
    left_out = Trial(full_works, sharpness * trials[penalty], plain(embeddings[full]))
    test_works, tested = run.embedded([w for w in read_styles(test, None, run.say) if w.style])
    figures = {
        "sources left out": measure_styles(run, "Each source left out in turn", left_out),
        "other uncertain": measure_uncertain(run, left_out._replace(logits=by_artist), left_out),
        test.parent.name: measure_styles(
            run, test.parent.name, Trial(test_works, head(tested), plain(tested))
        ),
    }
    provenance = Provenance(
        kind="style", recipe="shipped", sources=[describe_source(table, works)], measured=figures
    )
    run.finish(head.tensors(), provenance)
    return paths_of(full_works)


def by_source(examples: Examples, sources: Sequence[str], fit: Learner) -> Tensor:
    """Each work's logits from a fit that saw neither its source nor any artist of that source."""
    logits: dict[int, Tensor] = {}
    for source in set(sources):
        held = [row for row, name in enumerate(sources) if name == source]
        head = fit(examples.where(~torch.isin(examples.artists, examples.artists[held])))
        logits.update(zip(held, head(examples.embeddings[held, 0]), strict=True))
    return torch.stack([logits[row] for row in range(len(sources))])


def _is_full_size(path: Path) -> bool:
    with Image.open(path) as picture:
        return max(picture.size) > _THUMBNAIL_SIDE
