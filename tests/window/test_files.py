"""Files in the window, and the ways in which work is kept from being lost."""
import json
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from support import desktop, gpu_reset
from support.orientation import stripes
from support.wine import native_name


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
    assert json.loads((tmp_path / "study.tensorscope").read_text())["version"] == 2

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


def sigma_in(project):
    return float(re.search(r'"sigma": "?([\d.]+)', project.read_text())[1])


@pytest.fixture
def edited_twice(launch, tmp_path, image):
    """A window with sigma 3 unsaved, whose project a script has since given sigma 9."""
    project = tmp_path / "study.tensorscope"
    window = launch(image, "-p", "gaussian:sigma=1.25")
    window.key("ctrl+s")
    window.answer_file_dialog(project.name)
    window.enter("passes/0/sigma/value", 3)
    project.write_text(project.read_text().replace("1.25", "9"))
    return window, project


CHANGED = "The project has changed on disk"


def test_saving_asks_before_it_overwrites_anothers_changes(edited_twice):
    window, project = edited_twice
    window.key("ctrl+s")
    window.click("dialog/Cancel")
    assert sigma_in(project) == 9 and window.state["title"].startswith("*")
    window.key("ctrl+s")
    window.click("dialog/Overwrite")
    assert sigma_in(project) == 3
    window.enter("passes/0/sigma/value", 4)
    window.key("ctrl+s")
    assert "dialog" not in window.state and sigma_in(project) == 4


def test_enter_all_the_way_through_quitting_keeps_both_versions(edited_twice):
    window, project = edited_twice
    window.key("ctrl+q", "Return")
    assert window.state["dialog"] == CHANGED
    window.key("Return")
    window.send("key", "Return")
    assert window.process.wait(60) == 0, window.errors()
    assert sigma_in(project) == 9 and sigma_in(project.with_name("study-copy.tensorscope")) == 3


def test_saving_on_the_way_to_reopening_asks_too_and_opens_what_was_saved(edited_twice):
    window, project = edited_twice
    window.open(project.name)
    window.click("dialog/Save")
    window.click("dialog/Overwrite")
    assert sigma_in(project) == 3 and window.state["chain"] == "gaussian:sigma=3"


def test_restored_work_knows_that_its_project_has_changed(edited_twice, launch, tmp_path):
    window, project = edited_twice
    window.wait(lambda: any(sigma_in(path) == 3 for path in (tmp_path / ".state").rglob("[0-9]*.tensorscope")))
    window.kill()
    window = launch("sample:checkerboard")
    window.click("dialog/Restore")
    window.key("ctrl+s")
    assert window.state["dialog"] == CHANGED and sigma_in(project) == 9


@contextmanager
def rewritten(write):
    """Calls `write` every 40 ms."""
    done = threading.Event()

    def repeat():
        while not done.wait(0.04):
            write()

    writer = threading.Thread(target=repeat)
    writer.start()
    try:
        yield
    finally:
        done.set()
        writer.join()


def test_a_file_that_is_rewritten_without_pause_is_shown(launch, image):
    window = launch(image)
    window.move(window.pixel(3, 2))
    value = [200]
    with rewritten(lambda: tifffile.imwrite(image, flat(value[0]))):
        window.wait(lambda: "value 200" in window.state["readout"], "the second version")
        value[0] = 300
        window.wait(lambda: "value 300" in window.state["readout"], "the third version")
    assert window.value_at() == 300 and not window.state["notices"]


def test_a_shader_that_is_rewritten_without_pause_is_run(launch, tmp_path, image):
    def write(factor):
        (tmp_path / "my.glsl").write_text(f"#pragma reach(0)\nvec4 shade(ivec2 p) {{ return {factor} * pixel(p); }}\n")

    np.save(tmp_path / "seven.npy", np.full((16, 16), 7, np.float32))
    write(1.0)
    window = launch("seven.npy", "-p", "shader:file=my.glsl")
    window.move(window.pixel(3, 2))
    with rewritten(lambda: write(3.0)):
        window.wait(lambda: "value 21" in window.state["readout"], "the new shader")


def test_a_mask_that_is_rewritten_without_pause_is_measured(launch, tmp_path):
    def angle():
        return window.state.get("orientation/0/mean_deg", np.nan)

    np.save(tmp_path / "fibres.npy", np.hstack([stripes((100, 100), 20), stripes((100, 100), -60)]).astype("f4"))
    left = np.zeros((100, 200), np.uint8)
    left[20:80, 20:80] = 1
    np.save(tmp_path / "mask.npy", left)
    window = launch("fibres.npy", "--preset", "orientation")
    window.enter("regions/mask", "mask.npy")
    assert angle() == pytest.approx(20, abs=1)
    with rewritten(lambda: np.save(tmp_path / "mask.npy", left[:, ::-1])):
        window.wait(lambda: abs(angle() + 60) < 1, "the angle under the new mask")


def listed(window):
    return [window.state[f"file/{i}"] for i in range(int(window.state["files"]))]


@pytest.mark.parametrize("how", ["named", "dropped"])
def test_new_files_in_an_opened_folder_appear_and_disturb_nothing(launch, tmp_path, how):
    def arrive(number, count):
        tifffile.imwrite(tmp_path / f"scan/s{number}.tif", flat(number))
        window.wait(lambda: window.state["files"] == count, "the new file")

    (tmp_path / "scan").mkdir()
    for number in (2, 10):
        tifffile.imwrite(tmp_path / f"scan/s{number}.tif", flat(number))
    if how == "named":
        window = launch("scan", "-p", "gaussian:sigma=1", size="1280x1000")
    else:
        window = launch("sample:checkerboard", "-p", "gaussian:sigma=1", size="1280x1000")
        window.key("ctrl+w")
        desktop.drop(window, "scan")
    window.enter("passes/0/sigma/value", 3)
    window.key("ctrl+z")
    title = window.state["title"]
    arrive(1, 3)
    assert listed(window) == ["s1.tif", "s2.tif", "s10.tif"]
    assert window.value_at() == 2 and window.state["title"] == title
    window.key("ctrl+shift+z")
    assert window.state["chain"] == "gaussian:sigma=3" and window.state["files"] == 3
    window.key("ctrl+z")
    assert window.state["chain"] == "gaussian:sigma=1" and window.state["files"] == 3

    window.key("ctrl+w")
    window.key("ctrl+e", "Return")
    window.answer_file_dialog("scan/result.tif")
    assert (tmp_path / "scan/result.tif").exists()
    arrive(5, 3)
    assert listed(window) == ["s1.tif", "s5.tif", "s10.tif"]


def test_what_is_made_from_the_open_images_stays_off_the_list(launch, program, tmp_path, image):
    (tmp_path / "scan").mkdir()
    tifffile.imwrite(tmp_path / "scan/a.tif", flat(1))
    window = launch("scan", "--pixel-size", "2um")
    program.call("run", "scan/a.tif", "-p", "gaussian", "-o", "scan/b.tif")
    program.call("run", image, "-p", "gaussian", "-o", "scan/c.tif")
    window.wait(lambda: window.state["files"] > 1, "the new file")
    window.key("Down")
    assert listed(window) == ["a.tif", "c.tif"] and window.state["Pixel"] == "2 µm"


@pytest.mark.parametrize("how", ["named", "dropped", "arrives later"])
def test_a_folder_of_subfolders_opens_and_says_once_what_it_skipped(launch, tmp_path, how):
    def arrive(number):
        tifffile.imwrite(tmp_path / f"study/tuesday/s{number}.tif", flat(number))
        window.wait(lambda: window.state["files"] == number, "the new file")

    for number, day in [(1, "monday"), (2, "tuesday")]:
        (tmp_path / "study" / day).mkdir(parents=True)
        tifffile.imwrite(tmp_path / f"study/{day}/s{number}.tif", flat(number))
    unreadable = tmp_path / "study/monday/scan.unknown"
    if how != "arrives later":
        unreadable.write_text("not an image")
    window = launch("sample:checkerboard" if how == "dropped" else "study", "-p", "gaussian", size="1280x1000")
    if how == "dropped":
        window.key("ctrl+w")
        desktop.drop(window, "study")
    assert listed(window) == ["s1.tif", "s2.tif"] and window.value_at() == 1
    arrive(3)
    if how == "arrives later":
        assert window.state["notices"] == ""
        unreadable.write_text("not an image")
        window.wait(lambda: window.state["notices"], "the warning")
    [notice] = window.state["notices"].splitlines()
    assert notice.endswith("study: skipped 1 file that Tensorscope cannot read: monday/scan.unknown")
    window.click("notice/0")
    arrive(4)
    assert window.state["notices"] == ""


def test_files_of_one_name_show_the_folders_that_tell_them_apart(launch, tmp_path, image):
    names = ["monday/raw/a.tif", "tuesday/raw/a.tif"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True)
        tifffile.imwrite(tmp_path / name, flat(1))
    names = list(map(native_name, names))
    window = launch(names[0], image, size="1280x1000")
    window.open(names[1])
    assert listed(window) == [names[0], "image.tif", names[1]]
    window.menu("File", "Recent", names[0])
    assert window.state["image"].endswith(names[0])


def test_opening_and_closing_an_image_keeps_no_memory(launch, tmp_path, image, rng):
    def megabytes_after_a_round():
        desktop.drop(window, "large.png")
        window.key("ctrl+w")
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{window.process.pid}/status").read_text())[1]) / 1024

    Image.fromarray(rng.integers(0, 256, (1024, 1024), np.uint8)).save(tmp_path / "large.png")
    window = launch(image, "--memory", "64M")
    used = [megabytes_after_a_round() for _ in range(80)]
    assert min(used[-15:]) - max(used[:15]) < 15


@pytest.mark.parametrize("engine_name", ["cpu", "gl"])
def test_a_gpu_reset_ends_the_window_and_loses_no_work(launch, tmp_path, image, engine_name):
    window = launch(image, "-p", "gaussian", "--engine", engine_name, environment=gpu_reset.environment(tmp_path))
    window.enter("passes/0/sigma/value", 4.75)
    gpu_reset.trigger(tmp_path)
    window.send("mousemove", 400, 300)
    assert window.process.wait(60) == 1 and "the GPU was reset" in window.errors()
    window.process.returncode = 0  # as the fixture expects of a window that has ended
    window = launch("sample:checkerboard")
    window.click("dialog/Restore")
    assert window.state["chain"] == "gaussian:sigma=4.75"
