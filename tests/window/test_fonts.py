"""Users' text in the window, in any script."""
import subprocess

import numpy as np
import pytest

from support.fonts import CJK, SAMPLES, best_match, only_fonts
from support.wine import ON_WINDOWS

SCALE = 2
EM = 16 * SCALE / 1.21


@pytest.fixture
def open_named(launch, tmp_path):
    def start(name, *fonts):
        np.save(tmp_path / f"{name}.npy", np.zeros((8, 8), np.float32))
        return launch(f"{name}.npy", "--engine", "cpu", size="1600x900", environment=only_fonts(tmp_path, *fonts))

    return start


def enlarge(window):
    window.menu("View", "Interface scale", f"{100 * SCALE}%")


def picture_of(window, widget):
    x, y, width, height = map(int, window.box(widget))
    return window.screenshot()[y:y + height, x:x + width]


@pytest.mark.parametrize("script", SAMPLES)
def test_a_file_s_name_is_drawn_with_an_installed_font(open_named, script):
    font, name, wrong = SAMPLES[script]
    window = open_named(name, font)
    enlarge(window)
    picture = window.screenshot()[:400, :600]
    assert best_match(picture, font, name, EM) > 0.85 > best_match(picture, font, wrong, EM)
    assert window.state["notices"] == ""


def test_a_direction_override_does_not_reverse_what_follows(open_named):
    font, name, _ = SAMPLES["chinese"]
    window = open_named("\u202e" + name, font)
    enlarge(window)
    assert best_match(window.screenshot()[:400, :600], font, name, EM) > 0.85


def test_text_is_drawn_while_it_is_typed(open_named, tmp_path):
    window = open_named("Größe ίνες", CJK)
    enlarge(window)
    window.key("ctrl+o")
    # Wine itself reads them, into the same cache.
    assert ON_WINDOWS or not (tmp_path / "font-cache").exists(), "the system's fonts were read before they were needed"
    window.click("dialog/name")
    subprocess.run(["xclip", "-selection", "clipboard"], input="胶原纤维".encode(), env=window.environment, check=True)
    window.key("ctrl+a", "ctrl+v")
    assert best_match(picture_of(window, "dialog/name"), CJK, "胶原纤维", EM) > 0.85


def test_a_missing_font_is_reported_once(open_named):
    window = open_named("胶原纤维")
    [notice] = window.state["notices"].splitlines()
    assert "胶原纤维.npy" in notice and "no installed font" in notice
    window.click("notice/0")
    window.key("ctrl+o")
    assert window.state["notices"] == ""
