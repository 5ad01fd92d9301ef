"""Finished evaluations to list, show and export."""

from artjury.storage.work import Work
from artjury_contracts.categories import Attribute, Category
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Principle
from artjury_contracts.upload import sending_of

CATEGORY = Category.SKETCH_CLASSICISM_LANDSCAPE
WEIGHTS = dict(zip(Principle, [0.5, 0.2, 0.2, 0.1], strict=True))


def work(number, *, style="impressionism", total=7.1, overall=81.5, critique="Calm.", **fields):
    aansps = {
        "category": CATEGORY,
        "category_chosen_by": "model",
        "total": total,
        "attributes": {name: 6.5 if name in CATEGORY.attributes else None for name in Attribute},
        "basis": {"total": "human-rated", **dict.fromkeys(Attribute, "model-labelled")},
        "model": "network",
        "checkpoint": "shipped",
    }
    aeki = {
        "weights": WEIGHTS,
        "sub_scores": dict.fromkeys(Principle, overall),
        "overall": overall,
        "critique": critique,
        "provider": "local",
        "model": "critic",
        "matrix": "table1",
        "prompt_version": "1",
        "call": {},
    }
    usual = {
        "id": f"work-{number}",
        "sending": sending_of(1_800_000_000_000, 0, number),
        "source": f"/private/scans/{number}.jpg",
        "status": "complete",
        "style": {"label": style, "confidence": 0.9, "uncertain": False},
        "aansps": aansps,
        "aeki": aeki,
    }
    return Evaluation.model_validate(usual | fields)


def failure(number, cause="the file is empty", **fields):
    errors = [{"stage": "intake", "kind": "bad_item", "cause": cause}]
    unscored = {"status": "failed", "style": None, "aansps": None, "aeki": None, "errors": errors}
    return Evaluation.model_validate(work(number, **fields).model_dump() | unscored)


async def put(store, *evaluations, revision=0):
    assert await store.save([Work.of(one, revision) for one in evaluations]) == set()
