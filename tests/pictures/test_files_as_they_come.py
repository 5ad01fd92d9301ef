"""Colour tags, JPEG XL, a missing end marker, and pictures too large for the memory at hand."""

import io
import struct
import subprocess
import sys

import numpy as np
import pillow_heif
import pillow_jxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter, PngImagePlugin

from artjury.pictures.formats import open_picture
from artjury.pictures.memory import check_memory
from artjury.pictures.rendition import render
from artjury_contracts.failures import BadItem

BLOTS = np.random.default_rng(0).integers(30, 225, (4, 5, 3), dtype=np.uint8)
PAINTING = Image.fromarray(BLOTS).resize((120, 96), Image.Resampling.BICUBIC)
GRAINY = Image.effect_noise((120, 96), 60).convert("RGB").filter(ImageFilter.SMOOTH)
# From linear sRGB: ITU-R BT.2087, and the matrices of CSS Color 4.
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]


def saved(picture, kind, **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def pixels(original):
    return np.asarray(Image.open(io.BytesIO(render(original).jpeg)), dtype=float)


def encoded(primaries, transfer, gain=1):
    light = gain * ((np.asarray(PAINTING) / 255 + 0.055) / 1.055) ** 2.4
    light = light @ np.transpose(TO_P3 if primaries == 12 else TO_BT2020)
    if transfer == 16:
        power = (light * 203 / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    elif transfer == 18:
        scene = 0.203 * light / (0.203 * light @ [0.2627, 0.678, 0.0593])[..., None] ** (1 / 6)
        upper = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    else:
        signal = 1.055 * light ** (1 / 2.4) - 0.055
    return Image.fromarray(np.rint(255 * signal).astype(np.uint8))


def tagged(kind, picture, primaries, transfer):
    if kind == "PNG":
        (chunks := PngImagePlugin.PngInfo()).add(b"cICP", bytes([primaries, transfer, 0, 1]))
        return saved(picture, "PNG", pnginfo=chunks)
    if kind == "AVIF":
        data = saved(picture, "AVIF", quality=100, speed=10)
        at = data.index(b"colrnclx") + 8
        return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]
    tags = {"color_primaries": primaries, "transfer_characteristics": transfer}
    pillow_heif.from_pillow(picture).save(buffer := io.BytesIO(), quality=95, **tags)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["HEIC", "AVIF", "PNG"])
@pytest.mark.parametrize("space", [(12, 13), (9, 16), (9, 18)], ids=["P3", "PQ", "HLG"])
def test_a_colour_space_given_by_numbers_is_converted(kind, space):
    picture, expected = encoded(*space), pixels(saved(PAINTING, "PNG"))
    error = np.abs(pixels(tagged(kind, picture, *space)) - expected).mean()
    assert error < 3
    assert 2 * error < np.abs(pixels(saved(picture, "PNG")) - expected).mean()


def test_what_is_brighter_than_paper_keeps_its_detail():
    shown = pixels(tagged("PNG", encoded(9, 16, gain=3), 9, 16))
    assert (shown.max(axis=-1) >= 254).mean() < 0.1


def test_tags_that_say_srgb_change_nothing():
    assert render(tagged("PNG", PAINTING, 1, 13)) == render(saved(PAINTING, "PNG"))


@pytest.mark.parametrize("size", [(120, 96), (64, 64), (97, 1200)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_jpeg_xl_is_read_and_its_size_is_known_before_it_is_decoded(mode, size):
    assert pillow_jxl.JpegXLImagePlugin
    picture = PAINTING.resize(size).convert(mode)
    data = saved(picture, "JXL", lossless=True, effort=1, use_container=mode == "L")
    assert open_picture(io.BytesIO(data)).size == size
    assert render(data) == render(saved(picture, "PNG"))


JPEGS = [
    saved(GRAINY, "JPEG", **options)
    for options in [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"optimize": True}]
]


@pytest.mark.parametrize("jpeg", JPEGS, ids=["plain", "progressive", "restarts", "optimised"])
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(jpeg):
    assert render(jpeg[:-2]) == render(jpeg[:-1]) == render(jpeg)
    last_scan_or_row = max(jpeg.rfind(bytes([0xFF, marker])) for marker in [0xDA, 0xD4])
    for broken in [jpeg[:last_scan_or_row], jpeg[:-900] + bytes(900)]:
        with pytest.raises(BadItem, match="truncated"):
            render(broken)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(JPEGS), st.integers(12, 1500))
def test_a_jpeg_that_lacks_pixels_still_fails(jpeg, missing):
    with pytest.raises(BadItem, match="truncated"):
        render(jpeg[:-missing])


def test_a_saved_web_page_is_called_one():
    with pytest.raises(BadItem, match="web page"):
        render(b"\n<!DOCTYPE html><title>Sign in</title>")


def test_a_picture_is_refused_if_its_container_has_no_room_for_it(tmp_path):
    scan = open_picture(
        io.BytesIO(saved(Image.new("1", (20_000, 10_000)), "PNG", compress_level=1))
    )
    (tmp_path / "memory.stat").write_text(f"anon {600 * 2**20}\nfile 99\n")
    (tmp_path / "memory.max").write_text("max\n")
    check_memory(scan, tmp_path)
    (tmp_path / "memory.max").write_text(f"{700 * 2**20}\n")
    with pytest.raises(BadItem, match="needs about 190 MB of memory, and may have 100 MB"):
        check_memory(scan, tmp_path)


def test_a_jpeg_and_a_csv_load_no_other_reader(tmp_path):
    PAINTING.save(tmp_path / "a.jpg")
    (tmp_path / "a.csv").write_text("file\na.jpg")
    program = """
import pathlib, sys
from artjury.pictures.rendition import render
from artjury.sources.gather import gather
render(pathlib.Path(gather(["a.csv"])[0].image))
print({"pillow_heif", "pillow_jxl", "xlrd", "numpy"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"set()"
    )
