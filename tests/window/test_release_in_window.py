"""The window on the projects, recipes, presets and settings that release 0.1.0 wrote."""
import json

import pytest

from support.orientation import read_rows
from support.release import assert_same_rows, copy_release_files, lost, stored
from support.wine import whole_name

SETTINGS = ".config/tensorscope/settings.json"


@pytest.fixture(autouse=True)
def shown(tmp_path):
    """Puts the release's files and settings in place, and gives what its window showed for the study."""
    copy_release_files(tmp_path)
    (tmp_path / SETTINGS).parent.mkdir(parents=True)
    (tmp_path / SETTINGS).write_text((tmp_path / "settings.json").read_text())
    return json.loads((tmp_path / "shown.json").read_text())


def assert_quiet(window):
    assert (window.state["notices"], window.state.get("dialog", ""), window.errors()) == ("", "", "")


def allow_shader(window):
    """The release's settings allowed it only in the folder where they were written."""
    assert window.state["dialog"] == "Run this project's shader?"
    window.click("dialog/Run")


def saved_again(window):
    window.key("ctrl+shift+s")
    window.answer_file_dialog("again.tensorscope")
    return stored(window.folder / "again.tensorscope")


def exported(window, button, item):
    window.click(button)
    window.click(f"menu/{item}")
    window.answer_file_dialog(f"{item[:5]}-again.csv")
    return read_rows((window.folder / f"{item[:5]}-again.csv").read_text())


def test_a_project_opens_whole_and_gives_the_same_numbers(launch, tmp_path, shown):
    window = launch("study.tensorscope", "--engine", "cpu")
    allow_shader(window)
    assert_quiet(window)
    assert window.state["chain"] == shown["chain"]
    assert lost(stored(tmp_path / "study.tensorscope"), saved_again(window)) == []

    window.click("tab/Orientation")
    first_page = [row for row in read_rows((tmp_path / "study.csv").read_text()) if row["page"] == "0"]
    assert_same_rows(exported(window, "orientation/Export…", "Table of regions…"), first_page)

    window.key("F5")
    window.click("tab/Interp1")
    assert_same_rows(exported(window, "interp1/Export", "Curve as CSV…"),
                     read_rows((tmp_path / "curve.csv").read_text()))


def test_a_pinned_reference_gives_the_same_difference(launch, shown):
    window = launch("study.tensorscope", "--engine", "cpu")
    allow_shader(window)
    window.command("worst pixel")
    for key in "compare.rmse", "compare.max_abs", "compare.psnr", "compare.ssim":
        assert window.state[key] == pytest.approx(shown[key], rel=1e-4), key


@pytest.mark.parametrize("export", ["export.tif", "export.png", "export.exr", "export.jpg", "export.npy"])
def test_a_recipe_opens_whole(launch, tmp_path, export):
    window = launch("--project", export)
    assert_quiet(window)
    recipe = stored(tmp_path / "export.npy.recipe.json")
    del recipe["export"]
    assert lost(recipe, saved_again(window)) == []


def test_settings_and_their_preset_apply_and_outlast_a_change(launch, tmp_path, shown):
    window = launch("fibres.tif")
    assert_quiet(window)
    assert window.screenshot()[2, 2].min() > 200
    assert window.point("splitter/right")[0] == shown["splitter"][0]
    assert "histogram/plot" in window.widgets
    window.menu("Presets", "My study")
    allow_shader(window)
    assert window.state["chain"] == shown["chain"]

    window.menu("Presets", "Save as preset…")
    window.type("Another")
    window.key("Return")
    old, new = stored(tmp_path / "settings.json"), stored(tmp_path / SETTINGS)
    assert new["presets"].pop()["name"] == "Another"
    assert sorted(new.pop("recent_files")) == sorted(map(whole_name, old.pop("recent_files")))
    assert old["values"].pop("shaders.trusted") in new["values"]["shaders.trusted"]
    assert lost(old, new) == []
    assert not list((tmp_path / SETTINGS).parent.glob("*.kept-*"))
