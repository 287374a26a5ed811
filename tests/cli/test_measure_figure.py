"""Figures and the methods."""
import base64
import io
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image

from support.orientation import angle_gap, default_tensor, measured, stripes, tensor_maps
from support.program import pass_flags

SVG = "{http://www.w3.org/2000/svg}"
PICTURE_ONLY = ("--figure-plots", "off", "--figure-table", "off", "--figure-width", 720)


def drawn(program, *arguments):
    program.call("measure", *arguments, "--figure", "figure.png")
    return np.asarray(Image.open(program.folder / "figure.png").convert("RGB")).astype(float)


def drawn_as_svg(program, *arguments):
    rows = measured(program, *arguments, "--figure", "figure.svg")
    return rows, ElementTree.parse(program.folder / "figure.svg").getroot()


def test_svg_holds_the_numbers_of_the_table_as_text(engine):
    tifffile.imwrite(
        engine.folder / "a.tif", stripes((200, 200), 25), imagej=True, resolution=(2, 2), metadata={"unit": "um"}
    )
    [row], svg = drawn_as_svg(engine, "a.tif", "--roi", "10,10,90,90")
    texts = [text.text for text in svg.iter(SVG + "text")]
    assert {f"{float(row['mean_deg']):.1f}°", "8100", "20 µm", "10,10,90,90", "Colour key", "Orientation (°)"} <= set(
        texts
    )


def test_excluded_pixels_and_only_those_are_veiled(engine, rng):
    mask = rng.random((64, 64)) > 0.5
    _, svg = drawn_as_svg(engine, stripes((64, 64), 25), "--mask", mask.astype("u1"))
    [link] = [value for key, value in list(svg.iter(SVG + "image"))[1].items() if key.endswith("href")]
    veil = np.asarray(Image.open(io.BytesIO(base64.b64decode(link.split(",")[1]))))
    np.testing.assert_array_equal(veil[..., 3] > 0, ~mask)


def test_a_shrunk_picture_is_the_same_when_it_is_gathered_tile_by_tile(engine, rng):
    """Tiles of 128 rows end on whole pixels of the picture. Those of 99 do not, so it takes a pass of its own."""
    image, mask = rng.random((260, 1500), "f4"), rng.random((260, 1500)) > 0.2
    job = [image, "--mask", mask.astype("u1"), "--level", 0.1, "--min-coherence", 0.2]
    layers = {}
    for side in (128, 99):
        rows, svg = drawn_as_svg(engine, *job, *PICTURE_ONLY[:4], "--figure-width", 360, "--tile-size", side)
        links = [value for each in svg.iter(SVG + "image") for key, value in each.items() if key.endswith("href")]
        layers[side] = [np.asarray(Image.open(io.BytesIO(base64.b64decode(link.split(",")[1])))) for link in links[:2]]
    assert np.abs(np.array(layers[128], int) - layers[99]).max() <= 1
    assert [list(row.values())[1:] for row in rows] == [list(row.values())[1:] for row in measured(engine, *job)]
    kept = mask & (image >= 0.1) & (tensor_maps(default_tensor(image))[1] >= 0.2)
    veiled = 1 - kept.reshape(65, 4, 375, 4).mean(axis=(1, 3))
    assert np.mean(np.abs(layers[128][1][..., 3] - 190 * veiled) > 1) < 1e-3


def test_empty_corners_stay_blank_under_a_smoothed_threshold(program):
    picture = drawn(
        program,
        stripes((96, 96), 0),
        "-p",
        "rotate:angle=45,fill=nan,canvas=expand",
        "--level",
        0.1,
        "--mask-blur",
        3,
        *PICTURE_ONLY,
    )
    y, x = np.mgrid[:360, :360]
    assert (picture[:360, :360][x + y < 350] == 255).all()


def test_a_pixel_that_has_the_colour_of_no_data_is_drawn(program):
    program.call("run", np.full((1, 1), np.nan, "f4"), "--as-shown", "-o", "no-data.png")
    colour = Image.open(program.folder / "no-data.png").convert("RGB").getpixel((0, 0))
    Image.new("RGB", (32, 32), colour).save(program.folder / "stain.png")
    picture = drawn(program, "stain.png", "--figure-picture", "image", "--display", "range=manual", *PICTURE_ONLY)
    assert tuple(picture[200, 200]) == colour


def test_png_has_the_chosen_width_and_its_recipe(program):
    arguments = ("sample:fibres:size=128", "-p", "tensor:rho=5", "--roi", "5,5,60,60", "--min-coherence", 0.5)
    assert drawn(program, *arguments, "--figure-width", 1000).shape[1] == 1000
    assert measured(program, arguments[0], "--project", "figure.png") == measured(program, *arguments)


@pytest.mark.parametrize(
    "overlay",
    [
        ["--flow"],
        ["--vectors", "lines", "--grid", 8, "--figure-picture", "image", "--display", "range=manual,min=5,max=6"],
    ],
)
@pytest.mark.parametrize("angle", [-35, 90])
def test_overlays_run_along_the_fibres(program, overlay, angle):
    picture = drawn(program, stripes((96, 96), angle), *overlay, *PICTURE_ONLY)[150:600, 150:600].mean(2)
    assert angle_gap(tensor_maps(default_tensor(picture, 0).mean((1, 2)))[0], angle) < 2


def test_one_figure_is_never_written_over_another_or_over_an_input(program):
    Image.fromarray((255 * stripes((32, 32), 0)).astype("u1")).save(program.folder / "a.png")
    assert "a.png" in program.error("measure", "a.png", "--figure", "{stem}.png")
    assert Image.open(program.folder / "a.png").size == (32, 32)
    assert "{stem}" in program.error("measure", "a.png", "sample:chirp", "--figure", "all.svg", status=2)
    assert "{page}" in program.error("measure", np.zeros((5, 8, 8), "f4"), "--figure", "stack.svg")


def test_methods_name_the_version_and_every_parameter(program):
    program.call(
        "measure",
        "sample:fibres:size=64",
        "-p",
        "gaussian:sigma=1.5",
        "-p",
        "tensor:gradient=gaussian,sigma=1.25,rho=3",
        "--level",
        12,
        "--mask-blur",
        4,
        "--min-coherence",
        0.21,
        "--min-energy",
        0.03,
        "--weight",
        "energy",
        "--reference",
        17,
        "--fit",
        "two",
        "--interval",
        "--block",
        16,
        "--seed",
        9,
        "--methods",
        "methods.txt",
    )
    text = (program.folder / "methods.txt").read_text()
    version = program.call("--version").stdout.split()[1]
    for words in (
        version,
        "blurred with a Gaussian of σ = 1.5 px",
        "Gaussian derivatives of σ = 1.25 px",
        "window of σ = 3 px",
        "at least 12",
        "blur of σ = 4 px",
        "coherence below 0.21",
        "energy below 3%",
        "by energy",
        "17°",
        "Two von Mises",
        "blocks of 16 px",
        "seed 9",
    ):
        assert words in text


def methods(program, *arguments):
    program.call("measure", *arguments, "--engine", "cpu", "--methods", "methods.txt")
    paragraph, gap, heading, *references = (program.folder / "methods.txt").read_text().splitlines()
    assert (gap, heading) == ("", "References")
    cited = set(re.findall(r"(\w+)(?: and \w+| et al\.)?, (\d{4})\)", paragraph))
    assert sorted(cited) == [re.match(r"(\w+) .*?\((\d{4})\)", line).groups() for line in references]
    return paragraph


def test_methods_cite_what_was_used_and_only_that(program):
    plain = methods(program, "sample:fibres:size=64")
    assert "over the whole image" in plain and not re.search("Otsu|bootstrap|Mises|left out|first|:.*:", plain)
    full = methods(program, "sample:fibres:size=64", "-p", "kuwahara", "-p", "gaussian:sigma=1um,border=mirror",
                   "--threshold", "otsu", "--interval", "--corners", "harris", "--flow", "--roi", "4,4,40,40")
    for words in ("(Otsu, 1979)", "(Künsch, 1989)", "Harris and Stephens, 1988)", "'kuwahara' filter (r: ",
                  "and then blurred with a Gaussian of σ = 1 µm (border: mirror)", "in each region of interest"):
        assert words in full


def test_methods_cover_preparation_boundaries_order_and_defects(program, rng):
    text = methods(program, rng.random((48, 48, 3), "f4"), "--pixel-size", "0.5um",
                   "-p", "stain:stains=masson,keep=first",
                   "-p", "median", "-p", "background:sigma=8um", "--boundary", np.tri(48, dtype="u1"), "--band", "4um",
                   "--map", "order", "--table", "defects", "--labels", np.ones((48, 48), "u1"))
    for words in ("(stains: masson; keep: first; Ruifrok and Johnston, 2001)", "radius 1 px", "blur of σ = 8 µm",
                  "each object of a label image", "bands of distance 4 µm wide", "window of σ = 16 px", "winding"):
        assert words in text


def test_methods_give_the_pixel_sizes_of_all_the_inputs(program):
    for name, per_um in [("a.tif", 2), ("b.tif", 4)]:
        tifffile.imwrite(program.folder / name, stripes((32, 32), 25), imagej=True, resolution=(per_um, per_um),
                         metadata={"unit": "um"})
    assert "The pixel size was 0.5 µm." in methods(program, "a.tif")
    assert "size, where known, ranged from 0.25 µm to 0.5 µm." in methods(program, "a.tif", "b.tif", np.eye(32))


def test_a_placeholder_in_the_name_of_the_methods_gets_a_warning(program):
    assert "{stem}.txt: all inputs share" in program.call("measure", np.eye(32), "--methods", "{stem}.txt").stderr


def texts_of(svg):
    return [text.text for text in svg.iter(SVG + "text")]


def picture_of(svg):
    [link] = [value for key, value in next(svg.iter(SVG + "image")).items() if key.endswith("href")]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(link.split(",")[1]))).convert("RGB"))


@pytest.mark.parametrize("passes, channel", [
    (["tensor", "orientation"], "coherence"), (["tensor", "orientation"], "2"), (["tensor"], "jxy"), ([], "G"),
    ([], "1")])
def test_the_picture_is_of_the_channel_that_is_shown(program, rng, passes, channel):
    arguments = (rng.random((48, 48, 3), "f4"), *pass_flags(passes), "--display", f"channel={channel}")
    program.call("run", *arguments, "--as-shown", "-o", "shown.png")
    _, svg = drawn_as_svg(program, *arguments)
    np.testing.assert_array_equal(picture_of(svg), Image.open(program.folder / "shown.png").convert("RGB"))
    assert {"2": "energy", "1": "G"}.get(channel, channel) in texts_of(svg) and "Colour key" not in texts_of(svg)
    assert "Colour key" in texts_of(drawn_as_svg(program, *arguments, "--figure-picture", "survey")[1])


@pytest.mark.parametrize("reference", [0, 30, -75, 160])
def test_the_wheel_and_the_rose_count_from_the_same_axis(program, reference):
    _, svg = drawn_as_svg(program, stripes((64, 64), 25), f"--reference={reference}", "--figure-table", "off")
    zeros, rights = ([complex(float(text.get("x")), -float(text.get("y"))) for text in svg.iter(SVG + "text")
                      if text.text == label] for label in ("0°", "90°"))
    # From the label of 0° to that of 90° is 135° on from the axis, give or take the labels' own shape.
    directions = [np.angle(right - zero, deg=True) - 135 for zero, right in zip(zeros, rights, strict=True)]
    assert len(directions) == 2 and all(angle_gap(direction, reference) < 8 for direction in directions)


@pytest.mark.parametrize("flags, label", [
    (["--mask", np.tri(64, dtype="u1")], "In the mask"), (["--threshold", "otsu", "--keep", "dark"], "Dark pixels")])
def test_a_masked_image_is_not_called_whole(program, flags, label):
    [row], svg = drawn_as_svg(program, stripes((64, 64), 25), *flags, "--methods", "methods.txt")
    texts = texts_of(svg)
    assert texts[texts.index("Region") + 1] == label
    assert "whole image" not in (program.folder / "methods.txt").read_text()
    for heading, column in [("Valid pixels", "valid_pixels"), ("Mean coherence", "mean_coherence")]:
        assert float(texts[texts.index(heading) + 1]) == pytest.approx(float(row[column]), abs=5e-4)
