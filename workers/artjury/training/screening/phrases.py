"""Phrases for each subject that the heads tell apart. They cover what no fitted picture shows."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from artjury.screening.cues import Floats
from artjury.screening.heads import SUBJECTS

_PHRASES = {
    "an artwork": """a painting; an oil painting of a landscape; an oil painting of a person;
        a still life painting of flowers; a painting of an animal; a realistic painting;
        an abstract painting; a minimalist painting; a watercolor painting; a pencil drawing;
        a charcoal sketch; a simple line drawing; a child's drawing; a child's painting;
        a digital illustration; digital art, concept art; anime fan art; a woodblock print;
        a chinese ink painting; a pop art painting; a paper collage; a medieval painting;
        a pastel drawing; a painting of a room""",
    "a framed artwork": """a framed painting; a painting in a gold frame;
        a painting hanging on a wall; a framed picture on a wall; a canvas on an easel;
        a drawing lying on a table; a photo of a painting in a museum; a framed print with a mat;
        a person holding a painting; a canvas leaning against a wall""",
    "a photograph": """a photo; a photo of a person; a selfie; a photo of a group of people;
        a close-up photo of a flower; a photo of a landscape; a photo of a sunset;
        a photo of an animal; a photo of a pet; a photo of food; a photo of a room;
        a photo of a building; a photo of a street; a photo of a vehicle; a product photo;
        a black and white photograph; a photo of a garden; a photo of the night sky""",
    "an advertisement": """an advertisement; a magazine ad; a flyer for an event; a company logo;
        a product advertisement with a slogan; a magazine cover""",
    "a chart or diagram": """a chart; a bar chart; a line graph; a scatter plot; an infographic;
        a diagram; a data map; a flowchart; a qr code""",
    "a page of text": """a page of text; a scanned document; an application form; a receipt;
        a typed letter; a table of numbers; an invoice; a resume; an id card""",
    "a screenshot": """a screenshot; a screenshot of a website; a screenshot of a phone app;
        a screenshot of a spreadsheet; an error message; a presentation slide""",
}


def text_embeddings(embed: Callable[[list[str]], Tensor]) -> Floats:
    """(subjects, phrases, 768). Zeros, which fit nothing well, pad the shorter lists."""
    lists = [[phrase.strip() for phrase in _PHRASES[name].split(";")] for name in SUBJECTS]
    rows = [embed(phrases).numpy() for phrases in lists]
    most = max(map(len, rows))
    return np.stack([np.pad(row, [(0, most - len(row)), (0, 0)]) for row in rows])
