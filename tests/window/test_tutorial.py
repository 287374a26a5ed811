"""Follows docs/orientation/tutorial.md, and then assigns the groups in the other ways."""
import json
import re
import shutil

from support.orientation import read_rows
from support.program import ROOT
from support.study import write_study
from support.wine import native_name

TUTORIAL = (ROOT / "docs/orientation/tutorial.md").read_text()


def click_as_told(window, *widgets):
    """Each is named in bold in the tutorial."""
    for widget in widgets:
        assert re.search(rf"\*\*[^*]*{re.escape(widget.split('/')[-1])}[^*]*\*\*", TUTORIAL), widget
        window.click(widget)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_from_a_folder_to_the_superplot(launch, program):
    window = launch("--engine", "cpu", size="1366x768")
    click_as_told(window, "workspace/Orientation", "menu/File", "menu/Samples", "menu/Study of two groups…")
    window.answer_file_dialog("")
    assert window.state["image"].endswith(native_name("two-groups/control/mouse1/m1-field1.tif"))
    window.enter("passes/0/rho/value", 3)

    click_as_told(window, "menu/File", "menu/Apply to all…", "dialog/Start")
    assert window.state["batch.rows"] == 30
    click_as_told(window, "batch/page/Groups", "batch/From folder names")
    control, treated = (window.state[f"groups.{group}"].split() for group in ("control", "treated"))
    assert control[1] == treated[1] == "5" and float(treated[4]) < 0.05
    assert all(number in TUTORIAL for number in (control[2], treated[2], treated[4]))
    window.click("batch/dot/" + native_name("treated/mouse8/m8-field2.tif"))
    assert window.state["image"].endswith("m8-field2.tif")
    window.choose("batch/value", "Mean angle (°)")
    assert float(window.state["groups.treated"].split()[4]) > 0.2
    window.choose("batch/value", "Order")
    click_as_told(window, "batch/page/Distributions")
    assert window.state["groups.curves"] == 10 + 2 + 1

    click_as_told(window, "batch/page/Outputs", "batch/Add the usual outputs", "batch/Save project…")
    window.answer_file_dialog("study.tensorscope")
    click_as_told(window, "batch/Make all")
    made = files_in(program.folder / "results")
    assert made["order-superplot.pdf"].startswith(b"%PDF") and made["distributions.pdf"].startswith(b"%PDF")
    groups = read_rows(made["order-groups.csv"].decode())
    assert abs(float(groups[1]["mean"]) - float(treated[2])) < 1e-3
    window.close()

    shutil.rmtree(program.folder / "results")
    program.call("remake", "study.tensorscope", "--engine", "cpu")
    assert files_in(program.folder / "results") == made
    measured = program.call("measure", "--project", "study.tensorscope", "--engine", "cpu")
    assert measured.stdout == made["table.csv"].decode()

    window = launch("study.tensorscope", "--engine", "cpu")
    window.click("tab/Batch")
    click_as_told(window, "batch/Measure", "batch/page/Groups")
    assert window.state["groups.treated"].split() == treated


def test_typing_the_design_and_reading_it_from_a_file(launch, program):
    write_study(program.folder / "study", 4)
    window = launch("study/s0.npy", "--preset", "orientation", "--engine", "cpu", size="1366x768")
    window.key("ctrl+b")
    window.click("dialog/Start")
    window.click("batch/page/Groups")
    window.click("batch/From folder names")
    assert "no folder of a group" in window.state["notices"]
    window.click("batch/Type them in")
    for first, group in (0, "sham"), (2, "drug"):
        window.click(f"batch/{first}/open")
        window.send("keydown", "shift")
        window.click(f"batch/{first + 1}/open")
        window.send("keyup", "shift")
        window.enter(f"batch/{first}/group", group)
    assert [window.state[f"batch.{row}.group"] for row in range(4)] == ["sham", "sham", "drug", "drug"]
    for row in range(4):
        window.click(f"batch/{row}/open")
        window.enter(f"batch/{row}/specimen", f"m{row}")
    window.key("ctrl+z")
    window.click("batch/page/Groups")
    assert "s3.npy" in window.state["groups.error"]
    window.key("ctrl+shift+z")
    window.choose("batch/value", "Mean angle (°)")
    window.choose("batch/control", "drug")
    window.click("batch/Export…")
    window.click("menu/Groups as CSV…")
    window.answer_file_dialog("groups.csv")
    rows = read_rows((program.folder / "groups.csv").read_text())
    assert [(row["group"], round(float(row["mean"]))) for row in rows] == [("drug", -25), ("sham", -45)]

    (program.folder / "design.csv").write_text("File;Group;Specimen\r\ns0;a;1\r\ns1;a;2\r\ns2;a;3\r\ns3;excluded;\r\n")
    window.choose("batch/design", "From a CSV…")
    window.answer_file_dialog("design.csv")
    _, n, mean, _ = window.state["groups.a"].replace("−", "-").split()
    assert (n, round(float(mean))) == ("3", -40)
    window.click("batch/Export…")
    window.click("menu/Figure…")
    window.click("dialog/Export")
    window.answer_file_dialog("plot.svg")
    recipe = json.loads((program.folder / "plot.svg.recipe.json").read_text())
    assert recipe["study"]["inputs"] == ["study"] and len(recipe["study"]["design"]) == 4
