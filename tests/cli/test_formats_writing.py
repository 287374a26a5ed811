"""What exports hold."""
import io
import stat

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from support.images import assert_same, info, random_samples

cases = pytest.mark.parametrize
SUFFIXES = ["npy", "tif", "exr", "pfm", "png", "jpg"]


def file_names(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


@cases("suffix", ["npy", "tif", "exr", "pfm"])
def test_floats_are_exact(program, rng, suffix):
    image = random_samples(rng, (150, 13, 3), "f4")
    image[0, 0] = np.nan, -np.inf, -0.0
    program.call("run", image, "--tile-size", 64, "-o", f"a.{suffix}")
    assert program.run(f"a.{suffix}").tobytes() == image.tobytes()


def test_other_programs_read_the_floats(program, rng, monkeypatch):
    monkeypatch.setenv("OPENCV_IO_ENABLE_OPENEXR", "1")
    image = random_samples(rng, (9, 13, 3), "f4")
    for suffix in ("tif", "exr", "pfm"):
        program.call("run", image, "-o", f"a.{suffix}")
    assert_same(tifffile.imread(program.folder / "a.tif"), image.transpose(2, 0, 1))
    for suffix in ("exr", "pfm"):
        assert_same(cv2.imread(str(program.folder / f"a.{suffix}"), cv2.IMREAD_UNCHANGED)[..., ::-1], image)


@cases("suffix,read", [
    ("npy", np.load), ("tif", tifffile.imread), ("png", lambda path: cv2.imread(str(path), -1)[..., ::-1])])
@cases("depth", [8, 16])
def test_integers_are_rounded(program, rng, suffix, read, depth):
    image = rng.random((9, 13, 3), "f4")
    assert "clipped" not in program.call("run", image, "--depth", depth, "-o", f"a.{suffix}").stderr
    written = read(program.folder / f"a.{suffix}")
    assert written.dtype == f"uint{depth}"
    assert_same(written, np.floor(image.astype("f8") * (2**depth - 1) + 0.5))


def test_clipping_and_nan_are_reported(program):
    message = program.call("run", np.array([[-1, 0.5, 2, np.nan]]), "--depth", 8, "-o", "a.png").stderr
    assert "2 values" in message and "clipped" in message and "1 NaN" in message
    assert_same(np.asarray(Image.open(program.folder / "a.png")), [[0, 128, 255, 0]])


def test_raw_numbers_stay_as_they_are(program, rng):
    samples = random_samples(rng, (5, 6), "u2")
    program.call("run", samples, "--raw", "-o", "a.png")
    assert_same(cv2.imread(str(program.folder / "a.png"), -1), samples)


def test_png_gets_straight_alpha(program):
    tifffile.imwrite(program.folder / "a.tif", np.array([[[51, 0, 17, 51]]], "u1"), photometric="rgb", extrasamples=[1])
    program.call("run", "a.tif", "--depth", 8, "-o", "a.png")
    assert Image.open(program.folder / "a.png").getpixel((0, 0)) == (255, 0, 85, 51)


def test_jpeg_is_close(program):
    image = np.dstack([*np.mgrid[:32, :40] / 40, np.full((32, 40), 0.5)])
    program.call("run", image, "-o", "a.jpg")
    assert_same(np.asarray(Image.open(program.folder / "a.jpg")) / 255, image, 4 / 255)


@cases("suffix", SUFFIXES)
def test_names_scale_and_recipe_survive(program, suffix):
    depth = 8 if suffix in ("png", "jpg") else "float"
    program.call("run", "sample:fibres:size=32", "-p", "tensor", "--depth", depth, "-o", f"a.{suffix}")
    facts = info(program, f"a.{suffix}")
    assert facts["channel_names"] == ["jxx", "jxy", "jyy"]
    assert facts["pixel_size"] == {"x": 0.25, "y": 0.25, "unit": "µm"}
    assert facts["passes"] == ["tensor"]
    assert (program.folder / f"a.{suffix}.recipe.json").exists() == (suffix in ("npy", "pfm"))


def test_a_side_file_does_not_describe_a_replaced_array(program):
    program.call("run", "sample:fibres:size=32", "-p", "tensor", "-o", "a.npy")
    np.save(program.folder / "a.npy", np.ones((32, 32, 3), "f4"))
    facts = info(program, "a.npy")
    assert (facts["channel_names"], facts["pixel_size"], facts["passes"]) == (["R", "G", "B"], None, [])


@cases("shape,name,cause", [
    ((3, 6, 7), "a.jpg", "--page"), ((6, 7, 2), "a.jpg", "1 or 3 channels"), ((6, 7, 4), "a.pfm", "1 or 3 channels")])
def test_what_a_format_cannot_hold(program, shape, name, cause):
    message = program.error("run", np.zeros(shape), "-o", name)
    assert name in message and cause in message
    assert file_names(program.folder) == ["array1.npy"]


def test_standard_input_and_output(program, rng):
    image, piped = random_samples(rng, (3, 200, 300), "f4"), io.BytesIO()
    np.save(piped, image)
    done = program.call("run", "-", "--axes", "CHW", "-o", "-", input=piped.getvalue(), text=False)
    assert_same(np.load(io.BytesIO(done.stdout)), image)


def test_links_and_permissions_are_kept(program):
    target = program.folder / "target.png"
    target.write_text("older")
    target.chmod(0o640)
    (program.folder / "link.png").symlink_to("target.png")
    program.call("run", np.zeros((4, 4)), "-o", "link.png")
    assert (program.folder / "link.png").is_symlink()
    assert (Image.open(target).size, stat.S_IMODE(target.stat().st_mode)) == ((4, 4), 0o640)
