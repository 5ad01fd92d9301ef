from rich.console import Console

from artjury.cli.cards import card
from artjury.evidence.feedback import feedback_for
from artjury_contracts.flags import Flag
from tests.evidence.scenes import disc, evaluation


def test_the_card_shows_the_palette_the_flags_and_the_feedback():
    work = evaluation(disc(), source="disc.jpg", flags=[Flag(kind="small", detail="[red]tiny\x1b")])
    work = work.model_copy(update={"feedback": feedback_for(work, "student")})
    console = Console(width=100, color_system="truecolor", force_terminal=True)
    with console.capture() as capture:
        console.print(card(work))
    shown, largest = capture.get(), work.evidence.palette[0]
    red, green, blue = bytes.fromhex(largest.color[1:])
    assert f"{red};{green};{blue}m█" in shown and f"{largest.color} {largest.share:.0%}" in shown
    assert "(small): [red]tiny" in shown
    assert work.feedback.next_step.text[:40] in shown
