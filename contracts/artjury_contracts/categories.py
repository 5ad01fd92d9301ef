"""The 24 categories of AANSPS, and which of its ten attributes apply to each."""

from enum import StrEnum

from artjury_contracts.spelling import words


class Attribute(StrEnum):
    THEME_AND_LOGIC = "theme_and_logic"
    CREATIVITY = "creativity"
    LAYOUT_AND_COMPOSITION = "layout_and_composition"
    SPACE_AND_PERSPECTIVE = "space_and_perspective"
    SENSE_OF_ORDER = "sense_of_order"
    LIGHT_AND_SHADOW = "light_and_shadow"
    COLOR = "color"
    DETAIL_AND_TEXTURE = "detail_and_texture"
    OVERALL = "overall"
    MOOD = "mood"

    @property
    def caption(self) -> str:
        return self.replace("_", " ").capitalize()


class Medium(StrEnum):
    OIL = "oil"
    SKETCH = "sketch"
    CHINESE = "chinese"


class Category(StrEnum):
    """Medium, manner and subject. The spelling of the APDD tables, or a person's, works too."""

    OIL_SYMBOLISM_LANDSCAPE = "oil/symbolism/landscape"
    OIL_SYMBOLISM_STILL_LIFE = "oil/symbolism/still_life"
    OIL_SYMBOLISM_PORTRAIT = "oil/symbolism/portrait"
    OIL_CLASSICISM_LANDSCAPE = "oil/classicism/landscape"
    OIL_CLASSICISM_STILL_LIFE = "oil/classicism/still_life"
    OIL_CLASSICISM_PORTRAIT = "oil/classicism/portrait"
    OIL_ROMANTICISM_LANDSCAPE = "oil/romanticism/landscape"
    OIL_ROMANTICISM_STILL_LIFE = "oil/romanticism/still_life"
    OIL_ROMANTICISM_PORTRAIT = "oil/romanticism/portrait"
    SKETCH_SYMBOLISM_LANDSCAPE = "sketch/symbolism/landscape"
    SKETCH_SYMBOLISM_STILL_LIFE = "sketch/symbolism/still_life"
    SKETCH_SYMBOLISM_PORTRAIT = "sketch/symbolism/portrait"
    SKETCH_CLASSICISM_LANDSCAPE = "sketch/classicism/landscape"
    SKETCH_CLASSICISM_STILL_LIFE = "sketch/classicism/still_life"
    SKETCH_CLASSICISM_PORTRAIT = "sketch/classicism/portrait"
    SKETCH_ROMANTICISM_LANDSCAPE = "sketch/romanticism/landscape"
    SKETCH_ROMANTICISM_STILL_LIFE = "sketch/romanticism/still_life"
    SKETCH_ROMANTICISM_PORTRAIT = "sketch/romanticism/portrait"
    CHINESE_METICULOUS_MOUNTAINS_AND_WATER = "chinese/meticulous/mountains_and_water"
    CHINESE_METICULOUS_FLORAL_AND_AVIAN = "chinese/meticulous/floral_and_avian"
    CHINESE_METICULOUS_PORTRAIT = "chinese/meticulous/portrait"
    CHINESE_FREEHAND_MOUNTAINS_AND_WATER = "chinese/freehand/mountains_and_water"
    CHINESE_FREEHAND_FLORAL_AND_AVIAN = "chinese/freehand/floral_and_avian"
    CHINESE_FREEHAND_PORTRAIT = "chinese/freehand/portrait"

    @property
    def caption(self) -> str:
        return self.replace("_", " ").replace("/", ", ").capitalize()

    @property
    def medium(self) -> Medium:
        return Medium(self.partition("/")[0])

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """Those that apply, by section 3.4 of the AANSPS paper."""
        _, manner, subject = self.split("/")
        if manner in ("romanticism", "freehand"):
            ignored = {Attribute.SPACE_AND_PERSPECTIVE, Attribute.LIGHT_AND_SHADOW}
        elif subject == "portrait":
            ignored = {Attribute.CREATIVITY, Attribute.THEME_AND_LOGIC, Attribute.SENSE_OF_ORDER}
        else:
            ignored = {Attribute.CREATIVITY}
        if subject == "portrait":
            ignored.add(Attribute.MOOD)
        if self.medium is Medium.SKETCH:
            ignored.add(Attribute.COLOR)
        return tuple(attribute for attribute in Attribute if attribute not in ignored)

    @classmethod
    def _missing_(cls, value: object) -> "Category | None":
        return _SPELLINGS.get(_keywords(str(value)))


_SYNONYMS = {
    "sketching": "sketch",
    "drawing": "sketch",
    "symbolist": "symbolism",
    "classical": "classicism",
    "romantic": "romanticism",
    "landscapes": "landscape",
    "portraits": "portrait",
    "portraiture": "portrait",
}


def _keywords(name: str) -> frozenset[str]:
    found = frozenset(_SYNONYMS.get(word, word) for word in words(name))
    return found - {"and", "painting", "traditional"}


_SPELLINGS = {_keywords(category): category for category in Category}
