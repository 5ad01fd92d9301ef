"""What is measured from a picture's pixels, and the feedback that rests on it.

Places run from 0 to 1, from the top left corner. Tones are CIELAB lightness, from 0 (black) to
100 (white), and chroma is CIELAB's too: 0 is grey, and a pure red is about 100.
"""

from typing import Annotated, Literal

from pydantic import Field

from artjury_contracts.upload import Audience, Contract

About = Literal["tone", "color", "balance", "rhythm", "detail"]
Share = Annotated[float, Field(ge=0, le=1)]


class Swatch(Contract):
    color: str = Field(pattern=r"^#[0-9a-f]{6}$")
    share: Share


class Place(Contract):
    x: Share
    y: Share
    spread: float = Field(description="RMS distance from there. The whole picture's is 0.41.")


class NamedColor(Contract):
    name: str
    share: Share
    tone: float
    chroma: float
    place: Place


class Tone(Contract):
    darkest: float
    lightest: float
    key: float = Field(description="The mean tone.")
    contrast: float = Field(description="The standard deviation of the tones.")
    steps: list[float] = Field(description="The four tones of the study, dark to light.")
    darks: Place
    lights: Place


class Color(Contract):
    named: list[NamedColor] = Field(description="The largest first.")
    at_focus: tuple[str, str] = Field(description="The names of the dark and the light there.")
    chroma: float = Field(description="The mean.")
    peak_chroma: float
    variety: float = Field(description="How far the colours lie from one tint, in chroma.")
    warmth: Share = Field(description="How much red, orange and yellow there is, and how strong.")
    warm: Share = Field(description="Of the area.")
    cool: Share = Field(description="Of the area.")
    ground: Share = Field(description="The area that is light and bare, as paper is.")


class Lines(Contract):
    """Each direction's share of the edges. A rising line climbs towards the right."""

    horizontal: Share
    vertical: Share
    rising: Share
    falling: Share
    repetition: Share = Field(description="How well the edges match themselves when shifted.")


class Balance(Contract):
    weight: Place = Field(description="The centre of all that stands out.")
    focus: Place = Field(description="Where most stands out.")
    focus_lead: Share = Field(description="By how much it leads the next such place.")
    symmetry: float = Field(description="Correlation of the left half with the mirrored right.")


class Detail(Contract):
    busyness: Share
    quiet: Share = Field(description="The area with next to no detail.")
    columns: list[float] = Field(description="Detail in each fifth from the left; 1 is average.")
    rows: list[float] = Field(description="The same, from the top.")
    place: Place


class Evidence(Contract):
    aspect: float = Field(gt=0, description="Width over height.")
    palette: list[Swatch]
    tone: Tone
    color: Color
    lines: Lines
    balance: Balance
    detail: Detail


class Remark(Contract):
    about: About
    text: str


class Feedback(Contract):
    audience: Audience = "curator"
    strength: Remark
    next_step: Remark | None = Field(description="Null for the audience `curator`.")
