import asyncio

from artjury.cli.progress import Display
from artjury.runtime.waits import STAGE, waiting
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import EARLIEST


async def test_a_long_wait_is_shown_once_with_its_cause_and_a_short_one_is_not(capsys):
    with Display(1, as_json=True), waiting("a moment"):
        STAGE.set("critique")
        with waiting("the quota is \x1b[2Jspent") as wait:
            wait.since -= 60
            await asyncio.sleep(1.1)
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("Waiting for critique: the quota is") and "\x1b" not in line


async def test_an_evaluation_that_comes_again_replaces_the_first():
    with Display(2, as_json=False) as display:
        for index, id in ((1, "early"), (1, "b"), (0, "first"), (0, "a")):
            display.add(index, Evaluation(id=id, sending=EARLIEST))
    assert [evaluation.id for evaluation in display.evaluations] == ["a", "b"]
