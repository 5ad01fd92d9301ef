"""How well the evidence agrees with people, and how well the feedback follows a picture."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from statistics import fmean

from scipy.stats import spearmanr

from artjury.aansps.scorer import Scorer
from artjury.aeki.anchor import StyleModel
from artjury.aeki.confidence import guessed
from artjury.evidence.feedback import feedback_for
from artjury.evidence.measure import measure
from artjury.evidence.observations import observations
from artjury.evidence.references import Comparison
from artjury.settings.load import Settings
from artjury.study.alterations import FAULTS, altered, mirror
from artjury.study.record import StudiedWork
from artjury.study.sample import rendition_of
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.evidence import About, Evidence
from artjury_contracts.styles import Principle
from artjury_contracts.upload import EARLIEST

_SIDES = re.compile(r"\b(?:left|right)\b")
_OTHER_SIDE = {"left": "right", "right": "left"}


def agreement(name: str, works: list[StudiedWork], read: Callable[[Evidence], float]) -> str:
    """The formulas were chosen on the odd rows of their tables, so the even ones are given too."""
    pairs = [(read(measure(rendition_of(w))), w.rating) for w in works if w.rating is not None]
    whole, unseen = (spearmanr(*zip(*each, strict=True)).statistic for each in (pairs, pairs[1::2]))
    return f"{name}: SROCC {whole:.2f} on {len(pairs)} works, {unseen:.2f} on the even rows"


def speed(jpegs: list[bytes]) -> str:
    measure(jpegs[0])
    start = time.process_time()
    for jpeg in jpegs:
        measure(jpeg)
    return f"Evidence: {1000 * (time.process_time() - start) / len(jpegs):.1f} ms a picture"


def advice(jpegs: list[bytes], settings: Settings) -> Iterator[str]:
    """An altered picture gets its own style and category, as it would if it were uploaded."""
    styles, scorer = StyleModel.load(settings.models), Scorer.load(settings.models)

    def next_step(jpeg: bytes) -> About | None:
        [(ranking, embedding)] = styles.predict([jpeg])
        evaluation = Evaluation(
            id="studied",
            sending=EARLIEST,
            style=guessed(ranking, settings.aeki.gamma, "model", styles.name),
            aansps=scorer.score([jpeg], [embedding], [None])[0],
            evidence=measure(jpeg),
        )
        feedback = feedback_for(evaluation, "student")
        return feedback.next_step.about if feedback and feedback.next_step else None

    kinds = Counter(map(next_step, jpegs)).most_common()
    yield "Untouched: " + ", ".join(f"{kind} {count / len(jpegs):.0%}" for kind, count in kinds)
    for about, methods in FAULTS.items():
        spoilt = (altered(jpeg, methods[n % len(methods)]) for n, jpeg in enumerate(jpegs))
        found = fmean(next_step(jpeg) == about for jpeg in spoilt)
        yield f"With its {about} spoilt, the next step is about that: {found:.0%} of {len(jpegs)}"


def mirroring(jpegs: list[bytes]) -> str:
    pairs = [(_sides(jpeg), _sides(altered(jpeg, mirror))) for jpeg in jpegs]
    sided = [([_OTHER_SIDE[side] for side in one], other) for one, other in pairs if one or other]
    swapped = sum(expected == found for expected, found in sided)
    return f"Mirroring swaps every left and right: {swapped} of the {len(sided)} that name a side"


def _sides(jpeg: bytes) -> list[str]:
    evidence = measure(jpeg)
    said = [s for p in Principle for s in observations(p, Comparison(evidence, None), False)]
    feedback = feedback_for(
        Evaluation(id="studied", sending=EARLIEST, evidence=evidence), "student"
    )
    return _SIDES.findall(f"{said} {feedback}")
