"""The 16 styles and the four principles of AEKI."""

from enum import StrEnum

from artjury_contracts.spelling import words


class Style(StrEnum):
    """`Style("Post-Impressionism")` and other spellings that a person would type work too."""

    OIL_PAINTING = "oil_painting"
    WATERCOLOR = "watercolor"
    IMPRESSIONISM = "impressionism"
    POST_IMPRESSIONISM = "post_impressionism"
    POINTILLISM = "pointillism"
    FAUVISM = "fauvism"
    RENAISSANCE = "renaissance"
    BAROQUE = "baroque"
    ROMANTICISM = "romanticism"
    REALISM = "realism"
    DIGITAL_ILLUSTRATION = "digital_illustration"
    CHINESE_INK_WASH = "chinese_ink_wash"
    EXPRESSIONISM = "expressionism"
    CUBISM = "cubism"
    SURREALISM = "surrealism"
    ABSTRACT_EXPRESSIONISM = "abstract_expressionism"

    @property
    def caption(self) -> str:
        return self.replace("post_", "post-").replace("_", " ").title()

    @classmethod
    def _missing_(cls, value: object) -> "Style | None":
        return _SPELLINGS.get("".join(words(str(value))))


_OTHER_NAMES = {
    Style.OIL_PAINTING: ["oil", "oils", "oil painting (general)"],
    Style.WATERCOLOR: ["watercolour", "watercolors", "watercolours"],
    Style.RENAISSANCE: [
        *("renaissance classicism", "early renaissance", "high renaissance", "late renaissance"),
        *("northern renaissance", "italian renaissance", "mannerism (late renaissance)"),
    ],
    Style.POINTILLISM: ["divisionism", "neo-impressionism"],
    Style.BAROQUE: ["tenebrism"],
    Style.REALISM: ["contemporary realism", "new realism", "american realism", "social realism"],
    Style.CUBISM: ["analytical cubism", "analytic cubism", "synthetic cubism"],
    Style.ROMANTICISM: ["romantic"],
    Style.DIGITAL_ILLUSTRATION: ["digital", "digital art"],
    Style.CHINESE_INK_WASH: [
        *("ink wash", "chinese ink", "traditional chinese ink wash", "ink and wash painting"),
        "ink wash painting",
    ],
    Style.ABSTRACT_EXPRESSIONISM: [
        *("action painting", "abstract expressionism/action painting", "color field painting"),
        "colour field painting",
    ],
}
_SPELLINGS = {
    "".join(words(name)): style
    for style in Style
    for name in [style, style.replace("ism", "ist"), *_OTHER_NAMES.get(style, [])]
}


class Principle(StrEnum):
    CONTRAST_HARMONY = "contrast_harmony"
    RHYTHM_FLOW = "rhythm_flow"
    SYMMETRY_BALANCE = "symmetry_balance"
    VARIETY_UNITY = "variety_unity"

    @property
    def caption(self) -> str:
        return self.title().replace("_", " and ")
