"""What an LVLM is told that the styles and principles are called."""

from artjury_contracts.styles import Principle, Style

# As Table 1 has them. `Style(name)` reads each one back.
STYLE_NAMES = {style: style.caption for style in Style} | {
    Style.OIL_PAINTING: "Oil Painting (general)",
    Style.RENAISSANCE: "Renaissance Classicism",
    Style.CHINESE_INK_WASH: "Traditional Chinese Ink Wash",
    Style.ABSTRACT_EXPRESSIONISM: "Abstract Expressionism/Action Painting",
}

SCORE_KEYS = {principle: principle.title() for principle in Principle}

EVIDENCE = {
    Principle.CONTRAST_HARMONY: (
        "light against dark, opposed colours, and whether the palette resolves their tension"
    ),
    Principle.RHYTHM_FLOW: (
        "the energy of the brushwork, leading lines and repeated motifs that move the eye"
    ),
    Principle.SYMMETRY_BALANCE: (
        "how visual weight is spread, around an axis or by setting masses against empty space"
    ),
    Principle.VARIETY_UNITY: (
        "whether differing shapes and textures make one whole, without monotony"
    ),
}
