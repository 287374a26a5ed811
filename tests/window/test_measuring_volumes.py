"""The Orientation tab, sweeps and batches while the chain has `tensor3`."""
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage

from support.orientation import column, measured, read_rows
from support.volumes import save_volume

PASSES = "-p", "tensor3:rho=2", "-p", "orientation3", "--engine", "cpu"
NUMBERS = ["axx", "ayz", "order", "azimuth_deg", "elevation_deg", "valid_pixels"]


@pytest.fixture
def stack(tmp_path, rng):
    volume = ndimage.gaussian_filter(rng.random((20, 40, 48)), (1, 1, 3)).astype("f4")
    return save_volume(tmp_path / "a.tif", volume, (0.5, 0.5, 1)).name


def check_numbers(window, row):
    shown = [window.state[f"orientation/{name}"] for name in NUMBERS]
    assert shown == pytest.approx([float(row[name]) for name in NUMBERS], abs=1e-3)


def test_the_volume_is_measured_once_the_slider_is_let_go(launch, program, stack):
    window = launch(stack, *PASSES)
    [before] = measured(program, stack, *PASSES)
    check_numbers(window, before)
    window.click("view/XZ/slice", 0.3, 0.2)
    assert window.state["orientation/measurements"] == 1

    slider = window.box("passes/0/rho")
    window.drag(slider.at(0.5), slider.at(0.8), release=False)
    assert window.state["orientation/status"] == "Out of date"
    check_numbers(window, before)
    window.settle("mouseup", 1)
    assert (window.state["orientation/status"], window.state["orientation/measurements"]) == ("", 2)
    check_numbers(window, measured(program, stack, "-p", window.state["chain"].split()[0])[0])
    window.key("ctrl+z")

    window.enter("statistics/min_linearity/value", 0.2)
    window.click("regions/threshold")
    check_numbers(window, measured(program, stack, *PASSES, "--min-linearity", 0.2, "--threshold", "otsu")[0])


def test_the_selected_region_is_shown_alone(launch, program, stack):
    window = launch(stack, *PASSES)
    for corners in ((0.1, 0.1), (0.4, 0.9)), ((0.6, 0.3), (0.9, 0.9)):
        window.key("r")
        window.drag(*(window.box("view/XY/slice").at(*corner) for corner in corners))
    assert window.state["orientation/roi"] == "Region 2"
    window.choose("orientation/volume/Export…", "Table of regions…")
    window.answer_file_dialog("regions.csv")
    rows = measured(program, "--project", "regions.csv")
    check_numbers(window, rows[1])
    window.choose("orientation/volume/region", "All regions")
    assert window.state["orientation/valid_pixels"] == column(rows, "valid_pixels").sum()


def test_what_is_saved_is_what_the_command_gives(launch, program, stack, tmp_path):
    window = launch(stack, *PASSES, "--z", 4)
    window.choose("orientation/volume/page", "Profile")
    window.choose("orientation/volume/along", "Y")
    window.enter("orientation/volume/profile_step", "2um")
    assert window.state["orientation/layers"] == 10
    window.click("orientation/volume/Save table…")
    window.answer_file_dialog("profile.csv")
    want = measured(program, stack, *PASSES, "--table", "profile", "--profile-axis", "y", "--profile-step", 4)
    for rows in read_rows((tmp_path / "profile.csv").read_text()), measured(program, "--project", "profile.csv",
                                                                            "--table", "profile"):
        assert [row["page"] for row in rows] == ["0"] * 10
        assert column(rows, "axx") == pytest.approx(column(want, "axx"), abs=2e-6)
    window.key("ctrl+z")
    assert window.state["orientation/layers"] == 40

    window.choose("orientation/volume/Export…", "Figure…")
    window.click("dialog/Export")
    window.answer_file_dialog("figure.svg")
    assert "XY at z = 4" in (tmp_path / "figure.svg").read_text()


def test_a_sweep_and_a_batch(launch, program, stack, tmp_path):
    window = launch(stack, *PASSES)
    window.click("passes/0/rho", button=3)
    window.click("menu/Sweep")
    window.enter("sweep/across/values", "1,3")
    assert window.state["sweep.statistic"] == "mean_linearity"
    window.choose("sweep/statistic", "Order")
    window.choose("sweep/Export", "Table of the sweep…")
    window.answer_file_dialog("sweep.csv")
    want = measured(program, stack, *PASSES, "--sweep", "tensor3.rho=1,3")
    assert column(read_rows((tmp_path / "sweep.csv").read_text()), "order") == pytest.approx(
        column(want, "order"), abs=2e-6)

    window.key("ctrl+b")
    window.click("dialog/Start")
    assert (window.state["batch.rows"], window.state["batch.failures"]) == (1, 0)
    [row] = measured(program, stack, *PASSES)
    assert float(window.state["batch.0.axx"]) == pytest.approx(float(row["axx"]), abs=2e-6)


def test_the_level_spans_the_volume(launch, tmp_path):
    save_volume(tmp_path / "steps.tif", np.broadcast_to(np.arange(2, 10, dtype="f4")[:, None, None], (8, 16, 16)))
    window = launch("steps.tif", *PASSES, "--z", 0)
    window.click("regions/threshold")
    assert window.state["regions/level range"] == "2 9"


def test_the_time_page_is_copied(launch, program, tmp_path, rng):
    save_volume(tmp_path / "series.tif", rng.random((3, 8, 16, 16), dtype="f4"), axes="TZYX")
    window = launch("series.tif", *PASSES)
    window.choose("orientation/volume/page", "Time")
    window.click("orientation/volume/Copy")
    copied = subprocess.check_output(["xclip", "-out", "-selection", "clipboard"], env=window.environment, text=True,
                                     timeout=30)
    want = column(measured(program, "series.tif", *PASSES), "axx")
    assert len(want) == 3 and column(read_rows(copied), "axx") == pytest.approx(want, abs=2e-6)


def test_narrow_histograms_have_short_titles(launch, stack):
    window = launch(stack, *PASSES, size="910x512")
    assert [window.state[f"orientation/{angle} titles"] for angle in ("azimuth", "elevation")] == ["Az.|%", "El.|%"]


def test_the_figure_of_a_deep_narrow_volume(program, tmp_path, rng):
    save_volume(tmp_path / "deep.tif", rng.random((100, 12, 16), dtype="f4"), (1, 1, 3))
    program.call("measure", "deep.tif", *PASSES, "--figure", "deep.svg")
    texts = {one.text: one for one in ElementTree.parse(tmp_path / "deep.svg").iter("{http://www.w3.org/2000/svg}text")}
    first, second = texts["z = 50"], texts["YZ at x = 8"]
    assert float(second.get("x")) - float(first.get("x")) > 2.5 * float(first.get("font-size"))
    assert "50 µm" in texts
