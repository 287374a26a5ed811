"""Files in the window, and the ways in which work is kept from being lost."""
import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from support import desktop


def flat(value):
    return np.full((16, 16), value, np.uint16)


@pytest.fixture
def image(tmp_path):
    tifffile.imwrite(tmp_path / "image.tif", flat(100))
    return tmp_path / "image.tif"


def test_a_name_that_looks_like_markup_is_only_a_name(launch, tmp_path, image):
    name = "100%s##a.png"
    Image.fromarray(np.full((16, 16), 77, np.uint8)).save(tmp_path / name)
    window = launch(image)
    window.key("ctrl+o")
    window.click(f"dialog/entry/{name}", times=2)
    assert name in window.state["title"] and window.value_at() == 77
    window.key("ctrl+w")
    assert window.state["files"] == 1 and window.value_at() == 100
    window.menu("File", "Recent", name)
    assert window.value_at() == 77


def test_a_changed_file_reloads_and_a_half_written_one_does_not(launch, image):
    window = launch(image, "-p", "gaussian:sigma=1")
    window.key("ctrl+0", "plus", "plus")
    tifffile.imwrite(image, flat(200))
    window.wait(lambda: window.value_at() == 200, "the new pixels")
    assert window.state["zoom"] == 4 and window.state["chain"] == "gaussian:sigma=1"

    whole = image.read_bytes()
    image.write_bytes(whole[:len(whole) // 2])
    window.wait(lambda: "last good picture" in window.state["notices"], "a warning")
    window.enter("passes/0/sigma/value", 2)
    assert window.value_at() == 200

    tifffile.imwrite(image, flat(300))
    window.wait(lambda: window.value_at() == 300, "the finished file")
    assert not window.state["notices"]


def test_hyperstack_sliders_and_projection(launch, tmp_path):
    time, z, channel = np.meshgrid(range(2), range(4), range(3), indexing="ij")
    stack = (100 * time + 10 * z + channel)[..., None, None] * flat(1)
    metadata = {"axes": "TZCYX", "unit": "um"}
    tifffile.imwrite(tmp_path / "stack.tif", stack.astype(np.uint16), imagej=True, resolution=(4, 4), metadata=metadata)
    window = launch("stack.tif")
    assert window.state["Pixel"] == "0.25 µm"
    window.enter("image/pixel_size", "wide")
    assert window.state["Pixel"] == "0.25 µm" and "wide" in window.state["notices"]
    window.click("notice/0")
    window.enter("image/pixel_size", "2x3 nm")
    assert window.state["Pixel"] == "2x3 nm"
    window.click("image/time", across=1)
    window.enter("image/z/value", 2)
    window.click("image/channel", across=0.5)
    assert window.value_at() == 121
    window.choose("image/projection", "max")
    assert window.value_at() == 131
    window.choose("image/projection", "mean")
    assert window.value_at() == 116


def test_a_raw_buffer_opens_once_it_is_described(launch, tmp_path, image):
    np.arange(20 * 30, dtype=np.float32).tofile(tmp_path / "dump.bin")
    window = launch(image)
    window.open("dump.bin")
    message = window.state["message"]
    assert "dump.bin" in message and "Buffer shape" in message and "--buffer" not in message
    window.enter("image/buffer_shape", "20x30")
    assert window.value_at(3, 2) == 63


def test_unsaved_work_is_offered_after_a_kill(launch, tmp_path, image):
    window = launch(image, "-p", "gaussian")
    window.enter("passes/0/sigma/value", 4.75)
    state = tmp_path / ".state"
    window.wait(lambda: any(b"4.75" in path.read_bytes() for path in state.rglob("*.tensorscope")), "the autosave")
    window.kill()

    window = launch("sample:checkerboard")
    assert window.state["dialog"] == "Restore unsaved work?"
    window.click("dialog/Restore")
    assert window.state["chain"] == "gaussian:sigma=4.75" and window.state["title"].startswith("*image.tif")

    window.key("ctrl+s", "Return")
    window.kill()
    assert "dialog" not in launch("sample:checkerboard").state


def test_quitting_asks_and_saves_a_project_that_opens_again(launch, tmp_path, image):
    window = launch(image, "-p", "gaussian")
    window.enter("passes/0/sigma/value", 3)
    window.key("ctrl+q")
    window.click("dialog/Cancel")
    window.key("ctrl+q")
    window.click("dialog/Save")
    window.type("study")
    window.send("key", "Return")
    assert window.process.wait(60) == 0, window.errors()
    assert json.loads((tmp_path / "study.tensorscope").read_text())["version"] == 1

    window = launch("sample:checkerboard")
    assert "dialog" not in window.state
    window.open("study.tensorscope")
    assert window.state["chain"] == "gaussian:sigma=3" and window.value_at() == 100


def test_an_export_opens_as_a_project_and_an_input_is_never_replaced(launch, program, image):
    program.call("run", image, "-p", "rotate:angle=15", "-o", "export.tif")
    window = launch("sample:checkerboard")
    window.key("ctrl+shift+o")
    window.answer_file_dialog("export.tif")
    assert window.state["chain"] == "rotate:angle=15" and window.state["image"].endswith("image.tif")

    for name in ("image.tif", "export.tif"):
        before = (window.folder / name).read_bytes()
        window.key("ctrl+e", "Return")
        window.answer_file_dialog(name)
        assert (window.folder / name).read_bytes() == before
    assert "image.tif" in window.state["notices"] and window.state["dialog"] == "Replace this file?"


def test_dropped_files_folders_and_projects_open(launch, tmp_path, image):
    (tmp_path / "day 1").mkdir()
    for name, value in [("day 1/s10.tif", 10), ("day 1/s2.tif", 2), ("5 µm #1 100%.tif", 5)]:
        tifffile.imwrite(tmp_path / name, flat(value))
    window = launch("image.tif", "-p", "gaussian")
    desktop.drop(window, "5 µm #1 100%.tif")
    assert window.value_at() == 5
    window.key("ctrl+s")
    window.answer_file_dialog("two.tensorscope")

    desktop.drop(window, "day 1", "image.tif")
    assert window.state["files"] == 4 and window.value_at() == 2
    desktop.drop(window, "two.tensorscope")
    window.click("dialog/Don't save")
    assert window.state["files"] == 2 and window.value_at() == 5


def test_the_close_button_closes_whatever_the_user_has_named_quit(launch, image):
    window = launch(image.rename(image.with_name("Quit")))
    desktop.press_close_button(window)
    assert window.process.wait(20) == 0, window.errors()


def test_closing_an_image_takes_back_its_warning(launch, image):
    window = launch(image)
    image.unlink()
    window.wait(lambda: "last good picture" in window.state["notices"], "a warning")
    window.key("ctrl+w")
    assert not window.state["notices"]
