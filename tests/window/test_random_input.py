"""Seeded random clicks, drags and keys. RANDOM_GESTURES=3000 makes it a long run, for a sanitizer build."""
import os
import random
import shutil

import numpy as np
import pytest
import tifffile

from support.program import ROOT

KEYS = ["Escape", "Escape", "Return", "Delete", "Tab", "Up", "Down", "Left", "Right", "BackSpace", "minus", "plus",
        "bracketleft", "bracketright", "question", "F2", "F3", "F4", "space", *"0123459abcefhilprw",
        *(f"ctrl+{key}" for key in [*"012345ersz", "shift+z", "shift+p"])]


def gesture(chance, window):
    """xdotool's words for one. Most aim at a control, since most of the window is not one."""
    def place():
        if chance.random() < 0.3:
            return chance.randrange(window.size[0]), chance.randrange(window.size[1])
        menus = [name for name in window.widgets if name.startswith(("menu/", "dialog/"))]
        names = menus if len(menus) > 8 and chance.random() < 0.8 else window.widgets
        spot = window.box(chance.choice([name for name in names if "Quit" not in name])).at(chance.random())
        return np.clip(spot, 0, np.array(window.size) - 1)

    # A file dialog, or a batch's output name without its start, could lead out of the test's folder.
    if "dialog/home" in window.widgets or "dialog/output" in window.widgets:
        return ["key", "--delay", 0, "Escape"]
    kind = chance.random()
    if kind < 0.25:
        return ["key", "--delay", 0, chance.choice(KEYS)]
    button = chance.choice([1] * 8 + [2, 3, 4, 5])
    moves = ["mousemove", *place()] if kind < 0.45 else []
    return ["mousemove", *place(), "mousedown", button, *moves, "mouseup", button]


@pytest.mark.parametrize("tensor, maps", [("tensor", "orientation"), ("tensor3", "orientation3")])
def test_random_input_breaks_nothing(launch, tmp_path, rng, tensor, maps):
    tifffile.imwrite(tmp_path / "stack.tif", rng.integers(0, 4096, (5, 60, 80)).astype(np.uint16))
    np.save(tmp_path / "odd.npy", np.float32([[[np.nan, np.inf, -3e38]]]))
    shutil.copy(ROOT / "examples/shaders/unsharp.glsl", tmp_path)
    # No key types a slash or a dot, and no other program is found.
    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}

    def start():
        return launch("stack.tif", "odd.npy", "-p", "rotate", "-p", "shader:file=unsharp.glsl", "-p", tensor,
                      "-p", maps, environment=environment)

    chance = random.Random(int(os.environ.get("SEED", "1")))
    window = start()
    gestures = int(os.environ.get("RANDOM_GESTURES", "200"))
    changes = set()
    for _ in range(gestures):
        try:
            window.settle(*gesture(chance, window), complete=False)
        except AssertionError:
            # Chance has found Quit.
            if window.process.poll() != 0:
                raise
            window = start()
        changes.add(frozenset(window.widgets))
    assert len(changes) > gestures / 50, "the input did not reach the window"
