"""The main job, done with mouse and keys: open, adjust, look, export."""
import shlex
import subprocess

import numpy as np
import pytest
import tifffile
from PIL import Image


@pytest.fixture
def counts(tmp_path, rng):
    """12-bit data in cells.tif, a 16-bit file."""
    values = rng.integers(100, 4096, (48, 64)).astype(np.uint16)
    tifffile.imwrite(tmp_path / "cells.tif", values)
    return values


def export(window, format_label, name, content="Data"):
    window.key("ctrl+e")
    window.click(f"dialog/content/{content}")
    window.choose("dialog/format", format_label)
    window.click("dialog/Export…")
    window.answer_file_dialog(name)


def clipboard(window, *options):
    command = ["xclip", "-out", "-selection", "clipboard", *options]
    return subprocess.run(command, env=window.environment, capture_output=True, check=True, timeout=60).stdout


@pytest.mark.parametrize("engine_name", ["gl", "cpu"])
def test_dragged_rotation_exports_what_the_command_line_computes(launch, program, counts, engine_name):
    window = launch("sample:checkerboard", "--engine", engine_name)
    window.open("cells.tif")
    window.menu("Presets", "Rotate")
    window.drag(window.point("passes/0/angle", 0.3), window.point("passes/0/angle", 0.8))
    window.choose("passes/0/interp", "cubic")
    chain = window.state["chain"]
    assert window.state["engine"] == engine_name
    assert "interp=cubic" in chain and 90 < float(chain.split("angle=")[1].split(",")[0]) < 135

    export(window, "NumPy", "turned.npy")
    expected = program.run("cells.tif", chain, flags=["--engine", engine_name])
    np.testing.assert_array_equal(np.load(window.folder / "turned.npy"), expected)

    export(window, "PNG", "shown.png", content="As shown")
    program.call("run", "cells.tif", "-p", chain, "--as-shown", "-o", "headless.png", "--engine", engine_name)
    np.testing.assert_array_equal(Image.open(window.folder / "shown.png"), Image.open(window.folder / "headless.png"))


def test_export_offers_the_depths_of_its_format(launch, counts):
    window = launch("cells.tif")
    window.key("ctrl+e")
    window.click("dialog/depth/16-bit")
    window.click("dialog/Export…")
    window.answer_file_dialog("copy.tif")
    np.testing.assert_array_equal(Image.open(window.folder / "copy.tif"), counts)
    assert np.array(Image.open(window.folder / "copy.tif")).dtype == np.uint16


def test_advice_names_a_control_in_the_window_and_a_flag_on_the_command_line(launch, program, tmp_path):
    np.save(tmp_path / "batch.npy", np.zeros((2, 3, 8, 8), np.float32))
    assert "set --axes NCHW;" in program.call("info", "batch.npy", status=1).stderr
    message = launch("batch.npy").state["message"]
    assert 'set "Axes" to NCHW;' in message and "Open options" in message and "--" not in message


def test_every_edit_is_one_step_of_undo(launch, counts):
    window = launch("cells.tif", "-p", "gaussian", "-p", "rotate")
    edits = [
        lambda: window.drag(window.point("passes/0/sigma", 0.2), window.point("passes/0/sigma", 0.7), steps=5),
        lambda: window.enter("passes/1/angle/value", "12.345"),
        lambda: window.click("passes/0/enabled"),
        lambda: window.drag("passes/1/header", window.point("passes/0/header", down=0)),
        lambda: window.choose("passes/1/menu", "Remove"),
        lambda: window.choose("display/map", "ocean"),
        lambda: window.choose("passes/Add pass", "Crop"),
    ]
    states = [(window.state["chain"], window.state["display"])]
    for edit in edits:
        edit()
        states.append((window.state["chain"], window.state["display"]))
    assert len(set(states)) == len(states)
    assert states[-1] == ("rotate:angle=12.345 crop", "map=ocean")

    for key, expected in [("ctrl+z", states[-2::-1]), ("ctrl+shift+z", states[1:])]:
        for state in expected:
            window.key(key)
            assert (window.state["chain"], window.state["display"]) == state


def test_faults_are_explained_in_place(launch, counts):
    window = launch("cells.tif", "-p", "gaussian:sigma=3")
    window.enter("passes/0/sigma/value", "-1")
    assert window.state["chain"] == "gaussian:sigma=3" and "sigma" in window.state["refused"]
    window.click("passes/0/sigma", button=3)
    window.click("menu/Reset")
    assert window.state["chain"] == "gaussian"

    window.choose("passes/Add pass", "Unpack")
    assert "shape" in window.state["failure"]
    window.click("passes/0/header")
    assert window.state["showing"].startswith("Gaussian")


def test_readout_gives_the_exact_value_in_the_files_own_numbers(launch, tmp_path, rng):
    values = rng.integers(0, 4096, (1500, 1500)).astype(np.uint16)
    tifffile.imwrite(tmp_path / "large.tif", values)
    window = launch("large.tif")
    assert window.state["zoom"] < 0.5

    def pixel_under_mouse():
        fields = dict(field.split(" ", 1) for field in window.state["readout"].split("; "))
        x, y = int(fields["x"]), int(fields["y"])
        assert fields["value"] == f"{values[y, x]} ({values[y, x] / 65535:.4g})"
        return np.array([x, y])

    spot = window.pixel(1000, 400)
    window.move(spot)
    before = pixel_under_mouse()
    window.scroll(spot, 18)
    assert window.state["zoom"] > 8 and np.abs(pixel_under_mouse() - before).max() <= 4
    window.key("f")
    assert window.state["zoom"] < 0.5


def test_copying_the_command_line_and_the_picture(launch, program, counts):
    window = launch("cells.tif", "-p", "gaussian:sigma=1.5")
    window.command("copy as command")
    program.call(*shlex.split(clipboard(window).decode())[1:])
    expected = program.run("cells.tif", "gaussian:sigma=1.5")
    np.testing.assert_array_equal(tifffile.imread(window.folder / "result.tif"), expected)

    window.key("ctrl+c")
    (window.folder / "pasted.png").write_bytes(clipboard(window, "-target", "image/png"))
    program.call("run", "cells.tif", "-p", "gaussian:sigma=1.5", "--as-shown", "-o", "shown.png")
    pasted, shown = (Image.open(window.folder / name).convert("RGB") for name in ("pasted.png", "shown.png"))
    np.testing.assert_array_equal(pasted, shown)


def test_copying_a_picture_says_what_to_install(launch, counts):
    window = launch("cells.tif", environment={"PATH": ""})
    window.key("ctrl+c")
    assert "xclip" in window.state["notices"]


def test_presets_theme_and_layout_are_remembered(launch, counts):
    window = launch("cells.tif", "-p", "gaussian:sigma=7")
    window.menu("Presets", "Save as preset…")
    window.type("50% ##soft")
    window.key("Return")
    window.menu("View", "Light theme")
    x, y = window.point("splitter/right")
    window.drag((x, y), (x - 60, y))
    window.kill()

    window = launch("cells.tif")
    window.menu("Presets", "50% ##soft")
    assert window.state["chain"] == "gaussian:sigma=7"
    assert window.point("splitter/right") == (x - 60, y)
    assert window.screenshot()[2, 640].min() > 200


def test_altgr_types_a_character_and_presses_no_digit(launch, screen):
    """On a French keyboard "[" is AltGr and 5, and "#" is AltGr and 3."""
    subprocess.run(["setxkbmap", "-display", screen.display, "fr"], check=True)
    try:
        window = launch("sample:chirp", "-p", "rotate", "-p", "gaussian")
        mode = window.state["mode"]
        window.settle("keydown", 108, "key", 12, "key", 14, "keyup", 108)
        assert window.state["mode"] == mode and "Rotate" in window.state["showing"]
    finally:
        subprocess.run(["setxkbmap", "-display", screen.display, "us"], check=True)
