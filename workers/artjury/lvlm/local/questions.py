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


def presence(subject: str) -> Scale:
    return Scale(Question(f"Does this picture show {subject}?", ""), "No", "Yes")
