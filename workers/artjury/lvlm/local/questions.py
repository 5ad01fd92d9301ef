"""What the local model is asked. A small model answers plain questions well, and rubrics badly."""

from typing import NamedTuple

from artjury_contracts.styles import Principle


class Question(NamedTuple):
    text: str
    opening: str
    """The words that the reply is made to start with."""


class Scale(NamedTuple):
    """A question whose next word is a rating."""

    question: Question
    low: str
    high: str


def _either(subject: str, verb: str, low: str, high: str) -> Scale:
    question = Question(f"{verb.title()} the {subject} {low} or {high}?", f"The {subject} {verb}")
    return Scale(question, low, high)


def _rate(aspect: str) -> Scale:
    subject = f"{aspect} of this painting"
    question = Question(f"How would you rate the {subject}?", f"The {subject} is")
    return Scale(question, "poor", "excellent")


# Asked only to rate each principle from poor to excellent, the model gives one score four times.
SCALES = {
    Principle.CONTRAST_HARMONY: [
        _either("colors", "are", "dull", "rich"),
        _either("contrast", "is", "weak", "strong"),
    ],
    Principle.RHYTHM_FLOW: [
        _rate("rhythm and flow"),
        _either("lines", "are", "stiff", "flowing"),
        _either("painting", "is", "static", "dynamic"),
    ],
    Principle.SYMMETRY_BALANCE: [
        _rate("symmetry and balance"),
        _either("composition", "is", "unbalanced", "balanced"),
    ],
    Principle.VARIETY_UNITY: [
        _either("details", "are", "monotonous", "varied"),
        _either("whole", "is", "chaotic", "unified"),
    ],
}

# Shown a list of the styles, the model calls nearly everything Impressionism.
STYLE = Question("What is the art style of this painting?", "The style is")

SUBJECT = Question("What is this a painting of? Answer briefly.", "The work shows")

# A sentence each, the most telling first.
REMARKS = {
    Principle.CONTRAST_HARMONY: [
        Question("What are the main colors in this image?", "The main colors are"),
        Question("What stands out against what?", "The strongest contrast is between the"),
        Question("What is the most vivid object?", "The most striking note is the"),
    ],
    Principle.RHYTHM_FLOW: [
        Question("What do you notice first, and what next?", "The eye goes first to the"),
        Question("Which curves lead through the picture?", "The leading lines follow the"),
        Question("What creates movement in this image?", "Movement comes from the"),
    ],
    Principle.SYMMETRY_BALANCE: [
        Question("Where is the main subject placed?", "The composition places the"),
        Question("What is in the background?", "The subject is set against"),
        Question("What is the largest thing here?", "Most of the visual weight rests on the"),
    ],
    Principle.VARIETY_UNITY: [
        Question("Describe the mood of this image.", "The whole is held together by a mood of"),
        Question("Which small details do you see?", "Variety comes from details such as the"),
        Question("Describe the textures in this image.", "Textures range from the"),
    ],
}
