import pytest

from artjury_contracts.categories import Attribute, Category
from artjury_contracts.styles import Style

# One column per attribute, in the order of `Attribute`: x applies, and . does not.
PATTERN = {
    "oil/symbolism/landscape": "x.xxxxxxxx",
    "oil/symbolism/still_life": "x.xxxxxxxx",
    "oil/symbolism/portrait": "..xx.xxxx.",
    "oil/classicism/landscape": "x.xxxxxxxx",
    "oil/classicism/still_life": "x.xxxxxxxx",
    "oil/classicism/portrait": "..xx.xxxx.",
    "oil/romanticism/landscape": "xxx.x.xxxx",
    "oil/romanticism/still_life": "xxx.x.xxxx",
    "oil/romanticism/portrait": "xxx.x.xxx.",
    "sketch/symbolism/landscape": "x.xxxx.xxx",
    "sketch/symbolism/still_life": "x.xxxx.xxx",
    "sketch/symbolism/portrait": "..xx.x.xx.",
    "sketch/classicism/landscape": "x.xxxx.xxx",
    "sketch/classicism/still_life": "x.xxxx.xxx",
    "sketch/classicism/portrait": "..xx.x.xx.",
    "sketch/romanticism/landscape": "xxx.x..xxx",
    "sketch/romanticism/still_life": "xxx.x..xxx",
    "sketch/romanticism/portrait": "xxx.x..xx.",
    "chinese/meticulous/mountains_and_water": "x.xxxxxxxx",
    "chinese/meticulous/floral_and_avian": "x.xxxxxxxx",
    "chinese/meticulous/portrait": "..xx.xxxx.",
    "chinese/freehand/mountains_and_water": "xxx.x.xxxx",
    "chinese/freehand/floral_and_avian": "xxx.x.xxxx",
    "chinese/freehand/portrait": "xxx.x.xxx.",
}


def test_each_of_the_24_categories_has_the_attributes_of_apdd():
    found = {c: "".join("x" if a in c.attributes else "." for a in Attribute) for c in Category}
    assert found == PATTERN


@pytest.mark.parametrize("name", [*Style, *Category])
def test_a_caption_reads_back_as_its_name(name):
    assert type(name)(name.caption) is name


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Post-Impressionist ", Style.POST_IMPRESSIONISM),
        ("WATERCOLOUR", Style.WATERCOLOR),
        ("Traditional Chinese Ink Wash", Style.CHINESE_INK_WASH),
        ("sketching*classicism*still life", Category.SKETCH_CLASSICISM_STILL_LIFE),
        ("Portrait, oil, romantic", Category.OIL_ROMANTICISM_PORTRAIT),
        ("Chinese freehand floral & avian", Category.CHINESE_FREEHAND_FLORAL_AND_AVIAN),
    ],
)
def test_names_are_read_as_people_type_them(typed, meant):
    assert type(meant)(typed) is meant


@pytest.mark.parametrize(("kind", "typed"), [(Style, "abstract"), (Category, "oil portrait")])
def test_a_name_that_could_mean_several_is_refused(kind, typed):
    with pytest.raises(ValueError, match="not a valid"):
        kind(typed)
