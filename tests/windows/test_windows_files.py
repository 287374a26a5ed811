"""Names, drives, wildcards, streams, and files that another program holds."""
import contextlib
import io
import os
import subprocess
from pathlib import Path
from subprocess import PIPE

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.orientation import read_rows
from support.wine import in_wine, whole_name, wine_command


@pytest.fixture
def image(program, rng):
    pixels = rng.random((40, 50), np.float32)
    np.save(program.folder / "a.npy", pixels)
    return pixels


def copy_image(program, *names):
    for name in names:
        (program.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (program.folder / name).write_bytes((program.folder / "a.npy").read_bytes())


def measured_files(program, *arguments):
    return [row["file"] for row in read_rows(program.call("measure", *arguments).stdout)]


@contextlib.contextmanager
def held(neighbour, path):
    with subprocess.Popen(wine_command(neighbour, "hold", path), stdin=PIPE, stdout=PIPE) as excel:
        assert excel.stdout.readline() == b"held\n"
        yield


@contextlib.contextmanager
def mounted(folder, name):
    """As a drive "m:" or a share "unc/server/share"."""
    link = Path(os.environ["WINEPREFIX"], "dosdevices", name)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    yield
    link.unlink()


@pytest.mark.parametrize("extension", ["tif", "exr", "npy", "ome.tif"])
@pytest.mark.parametrize("folder", ["Größe 纤维 ألياف 🔬", "\\".join(["a folder with a long name"] * 14)],
                         ids=["scripts", "long"])
def test_any_name_is_written_found_and_read(program, image, folder, extension):
    program.call("run", "a.npy", "-o", f"{folder}\\纤维.{extension}")
    assert (program.folder / folder.replace("\\", "/") / f"纤维.{extension}").exists()
    assert_array_equal(program.run(whole_name(program.folder / folder / f"纤维.{extension}")), image)
    [found] = measured_files(program, folder)
    assert found.replace("/", "\\") == f"{folder}\\纤维.{extension}"


@pytest.mark.parametrize("place, root", [("m:", "M:"), ("unc/server/lab", r"\\server\lab")])
def test_drives_and_shares(program, image, tmp_path_factory, place, root):
    disk = tmp_path_factory.mktemp("disk")
    with mounted(disk, place):
        program.call("run", "a.npy", "-o", rf"{root}\raw\a.tif")
        program.call("run", rf"{root}\raw\a.tif", "-o", rf"{root}\out\b.tif")
        assert b'"../raw/a.tif"' in (disk / "out/b.tif").read_bytes()
        assert_array_equal(program.array("run", "--project", rf"{root}\raw\a.tif"), image)
        assert_array_equal(program.array("run", "--project", rf"{root}\out\b.tif"), image)
        assert measured_files(program, rf"{root}\raw") == [rf"{root}\raw\a.tif"]
        assert "never overwritten" in program.error("run", rf"{root}\raw\a.tif", "-o", rf"{root}\out\..\RAW\A.TIF")


def test_wildcards(program, image):
    copy_image(program, "d1/b10.npy", "d1/b2.npy", "d1/b3.npyx", "d1/.b.npy", "d2/B1.NPY", "d2/x;y.npy")
    assert measured_files(program, r"d1\*.npy") == [r"d1\b2.npy", r"d1\b10.npy"]
    assert measured_files(program, "d?/b?.npy", "*/x;*") == ["d1/b2.npy", "d2/B1.NPY", "d2/x;y.npy"]
    assert "*.czi" in program.error("measure", "*.czi")


def test_every_byte_passes_through_pipes(program):
    pixels = np.arange(256, dtype="u1").repeat(2).reshape(16, 32)
    pixels[0, :4] = 13, 10, 26, 10
    sent = io.BytesIO()
    np.save(sent, pixels)
    done = program.call("run", "-", "--raw", "-o", "-", input=sent.getvalue(), text=False)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), pixels)


@pytest.mark.parametrize("name", ["a:b.tif", "what?.tif", "12:30.tif", "a|b/c.tif"])
def test_a_name_that_windows_forbids_is_refused(program, image, name):
    assert "Windows allows no such name" in program.error("run", "a.npy", "-o", f"out/{name}")
    assert not list(program.folder.glob("out/*"))


@pytest.mark.parametrize("name", ["nul.csv", "con.csv"])
def test_a_device_is_not_taken_for_a_table(program, image, name):
    assert "a device's" in program.error("measure", "a.npy", "-o", name)


@pytest.mark.parametrize("words", [["run", "-o", "out/{stem}.tif"], ["measure", "--figure", "{stem}.svg"],
                                   ["measure", "--roi", "1,1,9,9", "--export-rois", "{stem}.zip"]])
def test_outputs_that_differ_only_in_case_are_refused(program, image, words):
    copy_image(program, "one/Zelle Ä.npy", "two/zelle ä.npy")
    assert "would both be written" in program.error(*words, "one", "two")


def test_the_methods_do_not_replace_the_table(program, image):
    program.error("measure", "a.npy", "-o", "T.csv", "--methods", "t.csv", status=2)
    assert not list(program.folder.glob("*.csv"))


def test_a_quoted_folder_may_end_in_a_backslash(program, image, unpacked, neighbour):
    copy_image(program, "day 1/a.npy", "day 2/b.npy")
    line = r'measure ".\day 1\" -o "my table.csv" "day 2\"'
    in_wine(neighbour, "click", whole_name(unpacked / "tensorscope.exe"), line, cwd=program.folder)
    rows = read_rows((program.folder / "my table.csv").read_text())
    assert [row["file"] for row in rows] == [r".\day 1\a.npy", r"day 2\b.npy"]


def test_a_table_that_excel_holds_is_refused_before_the_work(program, image, neighbour):
    table = program.folder / "table.csv"
    table.write_text("old")
    with held(neighbour, table):
        message = program.error("measure", "a.npy", "-o", "table.csv")
    assert "table.csv" in message and "Excel" in message and "Close it" in message
    assert table.read_text() == "old"
    program.call("measure", "a.npy", "-o", "table.csv")
    assert read_rows(table.read_text())[0]["file"] == "a.npy"


def test_a_file_that_excel_holds_can_be_read(program, image, neighbour):
    with held(neighbour, program.folder / "a.npy"):
        assert_array_equal(program.run("a.npy"), image)


def test_work_is_kept_if_excel_opens_the_table_meanwhile(program, image, neighbour):
    table = program.folder / "table.csv"
    table.write_text("old")
    with program.start("measure", "a.npy", "-", "-o", "table.csv", stdin=PIPE, stderr=PIPE) as running:
        while not list(program.folder.glob("*table.csv?*")):
            assert running.poll() is None
        with held(neighbour, table):
            message = running.communicate((program.folder / "a.npy").read_bytes())[1].decode()
    assert running.returncode == 1 and "Excel" in message and "table.new-1.csv" in message
    assert table.read_text() == "old"
    assert len(read_rows((program.folder / "table.new-1.csv").read_text())) == 2


def test_the_commands_need_no_opengl(program, image):
    program.environment["MESA_GL_VERSION_OVERRIDE"] = "3.3"
    assert_array_equal(program.run("a.npy"), image)
    message = program.error("run", "a.npy", "-o", "b.npy", "--engine", "gl")
    assert "OpenGL 4.5" in message and "driver" in message
