"""Each flag's reason, in plain words."""

from artjury.display.captions import title_of
from artjury.screening.likeness import Likeness
from artjury_contracts.evaluation import Evaluation, Image
from artjury_contracts.flags import FlagKind

_FAULTS: dict[FlagKind, str] = {
    "not_artwork": "looks like {thing}, not a painting or drawing",
    "blank": "nothing seems to be drawn or painted on it",
    "blurred": "looks out of focus, shaken or much enlarged",
    "framed": "shows a frame, wall or table around the work, which is scored with it",
    "small": "only {image.width} by {image.height} pixels, too few to show its detail",
}
_LONGEST_TITLE = 80


def fault(kind: FlagKind, image: Image, thing: str) -> str:
    return _FAULTS[kind].format(image=image, thing=thing)


def copy_of(original: Evaluation, copy: Evaluation, likeness: Likeness) -> str:
    """Such as "a cropped, brighter copy of Harbour, in the collection open-2026"."""
    ours, theirs = (w.image.width * w.image.height if w.image else 1 for w in (copy, original))
    differences = [
        _beyond(likeness.area, 1.02, "cropped", "less cropped"),
        _beyond(ours / theirs / likeness.area, 1.2, "smaller", "larger"),
        _beyond(likeness.brightness, 1.04, "darker", "brighter"),
    ]
    words = [
        "a",
        ", ".join(filter(None, differences)),
        "copy of",
        title_of(original)[:_LONGEST_TITLE],
    ]
    reason = " ".join(filter(None, words))
    if original.collection != copy.collection:
        return f"{reason}, in the collection {original.collection}"
    return reason


def _beyond(ratio: float, margin: float, less: str, more: str) -> str:
    return less if ratio < 1 / margin else more if ratio > margin else ""
