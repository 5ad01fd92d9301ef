from artjury.aeki.compiler import Compiler
from artjury.settings.aeki import AekiSettings
from artjury_contracts.evaluation import Error, Image
from artjury_contracts.messages import Announced, Critique, Critiqued, Deleted, Failed, Scored
from artjury_contracts.upload import Upload, sending_of
from tests.works import work

COMPILER = Compiler(AekiSettings())


def outcomes(number, sending=None):
    """All that can be said of one sending of the id `a`. Each number is another picture."""
    model = work(number, total=float(number % 10))
    image = Image(sha256=f"{number:064}", width=4, height=3)
    about = {"id": "a", "sending": sending or sending_of(number, 0, 0)}
    half = about | {"image": image, "style": model.style}
    critique = Critique(
        sub_scores=model.aeki.sub_scores,
        text=f"picture {number}",
        provider="p",
        model="m",
        call=model.aeki.call,
    )
    instruction = COMPILER.compile(model.style)
    upload = Upload(id="a", image=f"{number}.jpg")
    return {
        "early": Announced(**about, upload=upload),
        "announced": Announced(**about, upload=upload, image=image),
        "critiqued": Critiqued(**half, instruction=instruction, critique=critique),
        "skipped": Critiqued(**half, instruction=instruction, critique=None),
        "scored": Scored(**half, aansps=model.aansps),
        "deleted": Deleted(**about),
    } | {
        stage: Failed(**about, error=Error(stage=stage, kind="bad_item", cause="torn"))
        for stage in ("intake", "style", "prompt", "critique", "score", "aggregate")
    }


OLD, NEW = outcomes(1), outcomes(2)
