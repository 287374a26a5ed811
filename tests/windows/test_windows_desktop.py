"""The window among other programs: dialogs, the clipboard, consoles and monitors."""
import contextlib
import io
import itertools
import json
import os
import shutil
import struct
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from support.fonts import CJK, only_fonts
from support.program import EXECUTABLE
from support.window import Window
from support.wine import drive_c, in_wine, whole_name, wine_command

MINIMISE, MAXIMISE, CLOSE = 0xF020, 0xF030, 0xF060


@pytest.fixture
def cells(program, rng):
    pixels = rng.integers(0, 256, (30, 41, 3), "u1")
    Image.fromarray(pixels).save(program.folder / "Anna's 纤维.png")
    return pixels


@pytest.fixture
def desktop(neighbour):
    """Waits for a window that has a text, and returns the texts of all."""
    def once_it_shows(text):
        while text not in (found := in_wine(neighbour, "windows").stdout.decode("utf-16le")):
            time.sleep(0.2)
        return found
    return once_it_shows


def answer_dialog(window, desktop, text):
    desktop("File name")
    window.send("search", "--sync", "--onlyvisible", "--name", "^(Open|Export|Save)", "windowfocus", "--sync")
    window.send("type", "--", text)
    window.send("key", "Return")


def test_the_file_dialog_is_that_of_windows(launch, program, desktop, rng):
    np.save(program.folder / "b.npy", rng.random((8, 9)))
    window = launch("sample:checkerboard", environment={"TENSORSCOPE_DIALOGS": ""})
    window.send("key", "ctrl+o")
    answer_dialog(window, desktop, whole_name(program.folder / "b.npy"))
    window.wait(lambda: "b.npy" in window.state["title"], "the chosen image")


def test_copying(launch, cells, neighbour):
    window = launch("Anna's 纤维.png", "-p", "rotate:interp=nearest,border=wrap")
    window.key("ctrl+c")
    png = Image.open(io.BytesIO(in_wine(neighbour, "paste", "PNG").stdout))
    bitmap = in_wine(neighbour, "paste", "bitmap").stdout
    assert struct.unpack_from("<ii", bitmap, 4) == png.size
    assert np.array_equal(Image.open(io.BytesIO(bitmap), formats=["DIB"]), png.convert("RGB"))
    assert np.array_equal(png.convert("RGB"), cells)

    window.command("Copy as command")
    command = in_wine(neighbour, "paste", "text").stdout.decode("utf-16le")
    assert command.startswith("tensorscope run 'Anna''s 纤维.png' -p 'rotate:interp=nearest,border=wrap'")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="It needs PowerShell, which Debian does not have.")
@pytest.mark.parametrize("name", ["Anna's ‘纤维’ “a”", "$HOME;(1)`n&{a},b", "@a#1%PATH%", "-a.b"])
def test_powershell_runs_the_copied_command(launch, program, cells, neighbour, name):
    Image.fromarray(cells).save(program.folder / f"{name}.png")
    window = launch(f"./{name}.png", "-p", "flip", "-p", "curve:knots=0:0,1:0.5", "--pixel-size", "2 µm")
    window.command("Copy as command")
    command = in_wine(neighbour, "paste", "text").stdout.decode("utf-16le").rstrip("\0")
    environment = {**program.environment, "PATH": f"{EXECUTABLE.parent}:{os.environ['PATH']}"}
    subprocess.run(["pwsh", "-NoProfile", "-Command", command], cwd=program.folder, env=environment, check=True)
    [result] = program.folder.glob("*.tif")
    np.testing.assert_allclose(program.run(result), cells[:, ::-1] / 510, atol=1e-6)


@contextlib.contextmanager
def wine_setting(key, name, *value):
    in_wine("reg", "add", key, "/v", name, "/f", *value)
    try:
        yield
    finally:
        in_wine("reg", "delete", key, "/v", name, "/f")


def test_it_follows_the_monitors_scale(launch):
    with wine_setting(r"HKCU\Control Panel\Desktop", "LogPixels", "/t", "REG_DWORD", "/d", 144):
        window = launch("sample:checkerboard")
    assert window.state["scale"] == 1.5


@pytest.fixture
def framed(screen, tmp_path):
    """The window in the middle of the screen, in a frame that Wine draws and works as Windows does."""
    with wine_setting(r"HKCU\Software\Wine\X11 Driver", "Managed", "/d", "N"):
        window = Window(screen, tmp_path, "sample:card")
        window.wait(lambda: window.state.get("settled"), "the first picture")
    yield window
    window.close()


def test_it_is_drawn_while_its_border_is_dragged(framed):
    export = framed.box("Export")
    border = (2560 + framed.size[0]) // 2 + 1
    framed.send("mousemove", border, 720, "mousedown", 1)
    shifts = itertools.cycle([100, 101])

    def follows():
        framed.send("mousemove", border + next(shifts), 720)
        return framed.box("Export").x >= export.x + 100
    framed.wait(follows, "the wider layout, with the button still down")


def test_minimising_keeps_the_layout(framed, neighbour):
    before, frames = framed.widgets, framed.state["frames"]
    in_wine(neighbour, "menu", framed.state["title"], MINIMISE)
    framed.wait(lambda: framed.state["frames"] > frames and framed.state["settled"], "a frame while minimised")
    assert framed.widgets == before


def test_it_comes_back_maximised(framed, neighbour):
    def fills_the_screen():
        return framed.state.get("settled") and framed.box("Export").x > 2400
    in_wine(neighbour, "menu", framed.state["title"], MAXIMISE)
    framed.wait(fills_the_screen, "the maximised window")
    in_wine(neighbour, "menu", framed.state["title"], CLOSE)
    assert framed.process.wait(60) == 0
    assert "window.width" not in json.loads((framed.folder / ".config/tensorscope/settings.json").read_text())["values"]

    framed.report_path.unlink()
    framed.state = {}
    framed.start("sample:card")
    framed.wait(fills_the_screen, "the maximised window")


def test_the_usual_fonts_are_found_without_a_list_of_all(launch, program, cells):
    """The list is made of no fonts here, so the name could not be drawn from it."""
    font = drive_c() / "windows/Fonts/msyh.ttc"
    shutil.copy(CJK, font)
    try:
        window = launch("Anna's 纤维.png", environment=only_fonts(program.folder))
    finally:
        font.unlink()
    assert not window.state["notices"]


def test_settings_are_under_appdata(launch):
    for old in drive_c().glob("users/*/AppData/Roaming/Tensorscope/*"):
        old.unlink()
    window = launch("sample:checkerboard", environment={"XDG_CONFIG_HOME": ""})
    window.menu("View", "Light theme")
    [settings] = drive_c().glob("users/*/AppData/Roaming/Tensorscope/settings.json")
    assert "light" in settings.read_text()


@pytest.mark.parametrize("name", ["tensorscope.exe", "tensorscope-window.exe"])
def test_a_double_click_leaves_no_console_and_says_what_is_missing(program, unpacked, neighbour, desktop, name):
    environment = {**program.environment, "MESA_GL_VERSION_OVERRIDE": "3.3"}
    with subprocess.Popen(wine_command(neighbour, "click", whole_name(unpacked / name)), env=environment):
        try:
            shown = desktop("needs OpenGL 4.5")
            assert "Install the driver" in shown
            while "Console" in desktop(""):
                time.sleep(0.2)
        finally:
            in_wine("taskkill", "/f", "/im", "tensorscope.exe")
