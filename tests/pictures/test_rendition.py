import hashlib
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageFilter, PngImagePlugin

import artjury.pictures.heif  # noqa: F401  Lets Pillow write HEIC.
from artjury.pictures.rendition import render
from artjury_contracts.failures import BadItem

# pytest resets the filter with which the product hides these.
pytestmark = pytest.mark.filterwarnings(r"ignore:::PIL\..*")


def paint(width, height):
    blots = np.random.default_rng(0).integers(30, 225, (9, 12, 3), dtype=np.uint8)
    picture = Image.fromarray(blots).resize((width, height), Image.Resampling.NEAREST)
    return picture.filter(ImageFilter.BoxBlur(3))


LARGE = paint(1703, 1301)
SMALL = paint(120, 90)


def saved(picture, kind, **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def pixels(original):
    return np.asarray(Image.open(io.BytesIO(render(original).jpeg)), dtype=float)


def distance(one, other):
    return np.abs(pixels(one) - pixels(other)).mean()


def test_a_rendition_is_a_bare_jpeg_named_by_its_hash():
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "A private name"
    jpeg, image = render(saved(LARGE, "JPEG", exif=exif, comment="A private note"))
    rendition = Image.open(io.BytesIO(jpeg))
    assert (rendition.format, rendition.mode, rendition.size) == ("JPEG", "RGB", (800, 611))
    assert b"private" not in jpeg
    assert (image.width, image.height) == LARGE.size
    assert image.sha256 == hashlib.sha256(jpeg).hexdigest()


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "PNG", {"compress_level": 1}),
        ("RGBA", "PNG", {"compress_level": 1}),
        ("RGB", "TIFF", {"compression": "tiff_lzw"}),
        ("RGB", "TIFF", {"save_all": True, "append_images": [SMALL]}),
        ("RGB", "WEBP", {"lossless": True, "method": 0}),
        ("RGB", "JPEG2000", {}),
    ],
)
def test_lossless_saves_give_the_very_same_rendition(mode, kind, options):
    assert render(saved(LARGE.convert(mode), kind, **options)) == render(saved(LARGE, "BMP"))


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "JPEG", {"quality": 95}),
        ("RGB", "JPEG", {"quality": 95, "progressive": True}),
        ("CMYK", "JPEG", {"quality": 95}),
        ("RGB", "MPO", {"quality": 95, "save_all": True, "append_images": [SMALL]}),
        ("LAB", "TIFF", {}),
        ("RGB", "AVIF", {"quality": 90, "speed": 10}),
        ("RGB", "HEIF", {"quality": 70, "enc_params": {"preset": "ultrafast"}}),
        ("RGB", "GIF", {}),
    ],
)
def test_lossy_and_converted_saves_look_the_same(mode, kind, options):
    assert distance(saved(LARGE.convert(mode), kind, **options), saved(LARGE, "BMP")) < 2.5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize(
    ("orientation", "stored_as"),
    list(enumerate([0, 3, 1, 5, 2, 6, 4], start=2)),
)
def test_the_orientation_is_applied_exactly_once(kind, orientation, stored_as):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    original = saved(SMALL.transpose(stored_as), kind, exif=exif.tobytes())
    image = render(original).image
    assert (image.width, image.height) == SMALL.size
    assert distance(original, saved(SMALL, "PNG")) < 8


def test_a_damaged_exif_block_or_profile_does_not_lose_the_picture():
    original = saved(SMALL, "PNG", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert render(original) == render(saved(SMALL, "PNG"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_the_colour_profile_is_applied(kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")
    original = saved(Image.new("RGB", (64, 64), (200, 60, 40)), kind, icc_profile=swapped)
    assert pixels(original)[32, 32] == pytest.approx([60, 200, 40], abs=4)


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [
        ("PNG", "<u2", 65535),
        ("TIFF", "<u2", 65535),
        ("TIFF", ">u2", 65535),
        ("JPEG2000", "<u2", 65535),
        ("TIFF", "<i4", 65535),
        ("TIFF", "<f4", 1),
        ("TIFF", "<f4", 255),
    ],
)
def test_deep_grey_keeps_its_tones(kind, dtype, white):
    grey = SMALL.convert("L")
    deep = Image.fromarray((np.asarray(grey) * (white / 255)).astype(dtype))
    assert render(saved(deep, kind)) == render(saved(grey, "PNG"))


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options"),
    [
        ("RGBA", (255, 0, 0, 0), "PNG", {}),
        ("RGBA", (255, 0, 0, 0), "TIFF", {}),
        ("LA", (0, 0), "PNG", {}),
        ("RGB", (255, 0, 0), "PNG", {"transparency": (255, 0, 0)}),
        ("I;16", 300, "PNG", {"transparency": 300}),
        ("P", (255, 0, 0), "PNG", {"transparency": 0}),
        ("P", (255, 0, 0), "GIF", {"transparency": 0}),
    ],
)
def test_transparency_goes_onto_white(mode, colour, kind, options):
    assert pixels(saved(Image.new(mode, (40, 40), colour), kind, **options)).min() == 255


@pytest.mark.parametrize(("size", "kind"), [((70_000, 100), "PNG"), ((65_000, 3), "JPEG")])
def test_a_scroll_keeps_both_its_ends(size, kind):
    scroll = Image.new("L", size, "white")
    scroll.paste(0, (0, 0, 500, 100))
    scroll.paste(0, (size[0] - 500, 0, size[0], 100))
    seen = pixels(saved(scroll, kind))
    assert seen.shape == (1, 800, 3)
    assert seen[0, [0, 400, 799], 0] == pytest.approx([0, 255, 0], abs=20)


def test_a_long_editing_history_is_no_reason_to_refuse_a_png():
    history = PngImagePlugin.PngInfo()
    history.add_text("history", "step " * 500_000, zip=True)
    assert render(saved(SMALL, "PNG", pnginfo=history)) == render(saved(SMALL, "PNG"))


def test_a_raw_file_is_not_judged_by_its_thumbnail():
    with pytest.raises(BadItem, match="raw file"):
        render(saved(SMALL, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: 1}))


@pytest.mark.parametrize(
    "kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000", "GIF", "BMP"]
)
def test_a_truncated_file_fails_with_the_cause(kind):
    whole = saved(SMALL, kind)
    with pytest.raises(BadItem, match=f"the {kind} file is truncated"):
        render(whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"<html>", "not a picture"), (b"%!PS-Adobe-3.0 EPSF", "not a picture")],
)
def test_other_files_fail_with_the_cause(content, cause):
    with pytest.raises(BadItem, match=cause):
        render(content)


def test_a_missing_file_fails_with_the_cause(tmp_path):
    with pytest.raises(BadItem, match="No such file"):
        render(tmp_path / "gone.jpg")


@pytest.mark.parametrize("size", [(16_000, 16_000), (100_000, 100_000), (1, 200_000_000)])
def test_a_picture_past_the_limit_is_refused_from_its_header(size):
    png = saved(SMALL, "PNG")
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    with pytest.raises(BadItem, match="250 megapixels"):
        render(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


SAMPLES = [saved(SMALL, kind) for kind in ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"]]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(SAMPLES), st.integers(0, 200), st.binary(min_size=1, max_size=2))
def test_damage_gives_a_rendition_or_a_bad_item(sample, at, noise):
    try:
        jpeg = render(sample[:at] + noise + sample[at + len(noise) :]).jpeg
    except BadItem as error:
        assert str(error).startswith("the ")
    else:
        assert max(Image.open(io.BytesIO(jpeg)).size) <= 800


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_several_large_scans_at_once_take_the_memory_of_one(tmp_path):
    Image.new("RGBA", (7000, 7000), "teal").save(tmp_path / "scan.png", compress_level=1)
    program = """
import pathlib, re, concurrent.futures as futures
from artjury.pictures.rendition import render
list(futures.ThreadPoolExecutor(4).map(render, [pathlib.Path("scan.png")] * 4))
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""
    peak = int(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)) * 1024
    assert peak < 2 * (7000 * 7000 * 4)
