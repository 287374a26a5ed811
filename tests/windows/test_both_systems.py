"""The Windows build beside the Linux one."""
import json

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from support.microscopes import Subblock, czi, jpeg_xr
from support.orientation import read_rows, texture
from support.wine import whole_name


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def assert_same_table(rows, expected):
    assert len(rows) == len(expected)
    for row, other in zip(rows, expected):
        assert ({key: number_or_text(cell) for key, cell in row.items()}
                == pytest.approx({key: number_or_text(cell) for key, cell in other.items()}, rel=1e-5, nan_ok=True))


@pytest.mark.parametrize("name", ["Größe.czi", "纤维.tif"])
def test_the_numbers_are_the_same(engine, on_linux, rng, name):
    planes = [texture(rng, (200, 300)) for _ in range(2)]
    planes = [np.interp(plane, (plane.min(), plane.max()), (0, 65535)).astype("u2") for plane in planes]
    if name.endswith(".czi"):
        blocks = [Subblock(planes[0], T=0, compression=6),
                  Subblock(planes[1], T=1, compression=4, data=jpeg_xr(engine.folder, planes[1]))]
        (engine.folder / name).write_bytes(czi(blocks))
    else:
        tifffile.imwrite(engine.folder / name, np.stack(planes), compression="zlib", tile=(64, 64))

    rows = read_rows(engine.call("measure", name).stdout)
    expected = read_rows(on_linux("measure", name, "--engine", engine.engine))
    assert len(rows) == 2
    assert_same_table(rows, expected)

    chain = ["-p", "rotate:angle=17", "-p", "gaussian:sigma=3"]
    on_linux("run", name, *chain, "-o", "linux.npy", "--engine", engine.engine)
    assert_allclose(engine.array("run", name, *chain), np.load(engine.folder / "linux.npy"), rtol=0, atol=1e-6)


def test_a_project_moves_both_ways(program, on_linux, rng):
    image = rng.random((9, 11), np.float32)
    (program.folder / "study/Größe").mkdir(parents=True)
    np.save(program.folder / "study/Größe/a.npy", image)
    program.call("run", r"STUDY\größe\A.NPY", "-o", r"study\out\windows.tif")
    on_linux("run", "study/Größe/a.npy", "-o", "study/out/linux.tif")
    (program.folder / "study").rename(program.folder / "moved")

    assert b'"../Gr' in (program.folder / "moved/out/windows.tif").read_bytes()
    on_linux("run", "--project", "moved/out/windows.tif", "-o", "back.npy")
    assert_array_equal(np.load(program.folder / "back.npy"), image)
    assert_array_equal(program.array("run", "--project", r"moved\out\linux.tif"), image)


def test_regions_stay_with_their_image_in_any_case(program, rng):
    np.save(program.folder / "Cell.npy", texture(rng, (40, 40)))
    region = {"name": "mine", "shape": "polygon", "rings": [[2, 2, 30, 2, 30, 30]], "image": "Cell.npy", "series": 0}
    project = {"format": "tensorscope-project", "version": 2, "measurement": {"regions": [region]}}
    (program.folder / "p.tensorscope").write_text(json.dumps(project))
    [row] = read_rows(program.call("measure", "cell.NPY", "--project", "p.tensorscope").stdout)
    assert row["roi"] == "mine"


def test_a_study_from_the_window_is_remade_on_linux(launch, program, on_linux, rng):
    for number in range(4):
        folder = program.folder / f"Größe/group {number // 2}/mouse {number}"
        folder.mkdir(parents=True)
        np.save(folder / "a.npy", texture(rng, (40, 40)))
    window = launch(whole_name(program.folder / "Größe"), "--preset", "orientation", size="1366x768")
    window.menu("File", "Apply to all…")
    for widget in ("dialog/Start", "batch/page/Groups", "batch/From folder names", "batch/page/Outputs",
                   "batch/Add the usual outputs", "batch/Save project…"):
        window.click(widget)
    window.answer_file_dialog("study.tensorscope")
    window.click("batch/Make all")

    assert "\\" not in (program.folder / "study.tensorscope").read_text()
    on_linux("remake", "study.tensorscope", "-o", "linux")
    tables = sorted((program.folder / "results").glob("*.csv"))
    assert len(tables) > 1
    for table in tables:
        again = program.folder / "linux/results" / table.name
        assert_same_table(read_rows(table.read_text()), read_rows(again.read_text()))


def test_a_folder_gives_the_same_names(program, on_linux, rng):
    for name in "images/day 2/a.npy", "images/day 10/a.npy", "images/day 2.5/a.npy":
        (program.folder / name).parent.mkdir(parents=True)
        np.save(program.folder / name, texture(rng, (40, 40)))
    words = "measure", "images", "--recursive"
    names = [[row["file"] for row in read_rows(text)] for text in (program.call(*words).stdout, on_linux(*words))]
    assert names[0] == names[1] == ["images/day 2/a.npy", "images/day 2.5/a.npy", "images/day 10/a.npy"]
