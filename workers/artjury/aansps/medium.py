"""Which of APDD's three media a work may have, by its catalogue, its style and its pixels.

A sketch gets no colour score, so whatever has colour belongs with the oils.
"""

import io
import unicodedata

import numpy as np
from PIL import Image

from artjury_contracts.categories import Medium
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.spelling import words
from artjury_contracts.styles import Style

Media = frozenset[Medium]

ANY = frozenset(Medium)
_OIL, _SKETCH, _CHINESE = (frozenset([medium]) for medium in Medium)

# The first row that names a word decides: "watercolour over pencil" is no sketch.
_BY_WORD = [
    (_CHINESE, "gongbi xieyi guohua shuimo sumi xuan scroll handscroll"),
    (_OIL, "oil oils acrylic acrylics tempera fresco encaustic digital pastel pastels"),
    (_OIL, "huile oleo olio ol olieverf acrylique acrilico acryl"),
    (_OIL | _CHINESE, "watercolor watercolour watercolors watercolours gouache"),
    (_OIL | _CHINESE, "aquarelle aquarell aquarel acuarela aquarela acquerello"),
    (_OIL | _CHINESE, "color colour colors colours colored coloured"),
    (_SKETCH, "pencil graphite charcoal chalk pen ballpoint silverpoint etching engraving"),
    (_SKETCH, "drypoint fusain bleistift kohle lapiz carboncillo matita carboncino"),
    (_SKETCH | _CHINESE, "ink encre tinta tusche inchiostro"),
]
_BY_STYLE = {
    Style.OIL_PAINTING: _OIL,
    Style.WATERCOLOR: _OIL,
    Style.DIGITAL_ILLUSTRATION: _OIL,
    Style.CHINESE_INK_WASH: _CHINESE,
}

# A work has colour when this share of its pixels lies this far from one tint, in levels of 255.
_COLOURED_SHARE, _OFF_TINT = 0.005, 16
_SIDE = 100


def possible_media(written: str | None, style: StyleAnchor) -> Media:
    """The catalogue's medium comes first, and the style narrows what it leaves open."""
    plain = unicodedata.normalize("NFKD", written or "").encode("ascii", "ignore").decode()
    said = set(words(plain))
    media = next((media for media, names in _BY_WORD if said & set(names.split())), ANY)
    if style.label is None or style.uncertain:
        return media
    return media & _BY_STYLE.get(style.label, ANY) or media


def has_colour(jpeg: bytes) -> bool:
    """Sepia ink, red chalk and yellowed paper have none: their tint follows from the lightness."""
    picture = Image.open(io.BytesIO(jpeg))
    picture.thumbnail((_SIDE, _SIDE), reducing_gap=1)
    pixels = np.asarray(picture.convert("YCbCr"), dtype=float).reshape(-1, 3)
    lightness, chroma = np.vander(pixels[:, 0] / 255, 2), pixels[:, 1:]
    tint = lightness @ np.linalg.lstsq(lightness, chroma)[0]
    return bool((np.hypot(*(chroma - tint).T) > _OFF_TINT).mean() > _COLOURED_SHARE)
