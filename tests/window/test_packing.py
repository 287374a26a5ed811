"""The Packing panel."""
import numpy as np
import pytest

LAYOUTS = ("unpacked", "packed", "dense")


@pytest.fixture
def window(launch):
    started = launch("sample:checkerboard")
    started.click("tab/Packing")
    return started


def captions(window):
    return [window.state[f"packing {name}"] for name in ("tensor", *LAYOUTS)]


def test_hovering_finds_an_element_everywhere(window, program):
    assert captions(window) == ["18 values", "6 × 3 R texels", "4 × 2 RGBA texels", "3 × 2 RGBA texels"]
    assert [window.state[f"packing_note {name}"] for name in LAYOUTS] == ["0% wasted", "44% wasted", "25% wasted"]
    window.move("packing/tensor/13")
    assert captions(window) == ["[1, 1, 1], flat 13", "row 4, col 1, lane R",
                                "row 2, col 0, lane A", "row 1, col 1, lane G"]
    assert window.box("packing/packed/lit") == window.box("packing/packed/19")
    window.move("packing/packed/6")
    assert captions(window) == ["[0, 1, 2], flat 5", "row 1, col 2, lane R",
                                "row 0, col 1, lane B", "row 0, col 1, lane G"]
    assert window.box("packing/tensor/lit") == window.box("packing/tensor/5")
    window.move("packing/packed/5")
    assert window.state["packing packed"] == "padding" and "packing/tensor/lit" not in window.widgets

    shape = (2, 1, 2, 2, 1, 3)
    window.enter("packing/shape", "x".join(map(str, shape)))
    window.move("packing/tensor/20")
    assert window.state["packing tensor"] == "[1, 0, 1, 0, 0, 2], flat 20"
    for layout in LAYOUTS:
        texture = np.atleast_3d(program.array("pack", np.arange(24.0).reshape(shape), "--layout", layout))
        [(row, column, lane)] = np.argwhere(texture == 20)
        assert window.state[f"packing {layout}"] == f"row {row}, col {column}, lane {'RGBA'[lane]}"
    window.enter("packing/shape", "1x1x1x1x1x1x1")
    assert "up to 6 sizes" in window.state["packing summary"] and window.state["packing tensor"] == "24 values"


def test_values_show_when_zoomed(window):
    window.enter("packing/shape", "30x30")
    assert window.state["packing_texts tensor"] == 0
    window.scroll("packing/tensor", 6)
    assert window.state["packing_texts tensor"] > 4


def test_what_float16_would_lose(window, rng):
    edges = [65519.9, 65520, 2049, 2.0 ** -25, np.nan, np.inf]
    values = np.append(rng.standard_normal(500) * 10.0 ** rng.integers(-9, 6, 500), edges).astype(np.float32)
    np.save(window.folder / "tensor.npy", values)
    window.choose("packing/source", "File…")
    window.answer_file_dialog("tensor.npy")
    window.click("packing/show/Loss")
    with np.errstate(over="ignore"):
        given = values[np.isfinite(values)].astype(float)
        half = given.astype(np.float16).astype(float)
    assert window.state["packing summary"] == (
        f"float16 would change {(half != given).sum()} of 506, "
        f"by up to {np.abs(half - given)[np.isfinite(half)].max():.3g}; "
        f"{np.isinf(half).sum()} to Inf; {(half == 0).sum()} to 0")


def test_raw_dumps(window, program):
    tensor = np.arange(18).reshape(2, 3, 3) + 0.5
    for form, kind, layout, end in [("float16", "<f2", "packed", ""), ("float32", "<f4", "dense", ""),
                                    ("float-in-RGBA8", "<f4", "unpacked", ", RGBA 0 0 88 65")]:
        program.array("pack", tensor, "--layout", layout).astype(kind).tofile(window.folder / f"{layout}.bin")
        window.open(f"{layout}.bin")
        window.choose("dialog/format", form)
        window.choose("dialog/layout", layout)
        window.enter("dialog/shape", "9x9")
        assert f"{layout}.bin: 9x9 needs" in window.state["dump_error"]
        window.enter("dialog/shape", "2x3x3")
        window.click("dialog/Open")
        window.move("packing/tensor/13")
        assert window.state["packing summary"] == "value 13.5, exact in float16" + end


def test_the_image_shown_is_a_tensor(launch, tmp_path):
    np.save(tmp_path / "small.npy", np.full((4, 5, 3), 0.1, np.float32))
    window = launch("small.npy")
    window.click("tab/Packing")
    window.choose("packing/source", "Image shown")
    window.move("packing/tensor/59")
    assert window.state["packing tensor"] == "[3, 4, 2], flat 59"
    assert window.state["packing summary"] == "value 0.1, 0.099975586 in float16"


def test_a_project_keeps_the_tensor_and_how_it_is_shown(window, launch, program):
    (np.arange(18) + 0.5).astype("<f2").tofile(window.folder / "dump.bin")
    window.open("dump.bin")
    window.choose("dialog/format", "float16")
    window.choose("dialog/layout", "dense")
    window.click("dialog/Open")
    window.enter("packing/shape", "3x7")
    assert window.state["packing summary"] == "dump.bin: it has 18 values, not 21"
    window.enter("packing/shape", "3x6")
    window.key("ctrl+s")
    window.answer_file_dialog("packed.tensorscope")
    window.kill()
    (window.folder / "link.npy").symlink_to("dump.bin")
    assert "input" in program.error("run", "--project", "packed.tensorscope", "-o", "link.npy")

    window = launch("packed.tensorscope")
    window.click("tab/Packing")
    window.move("packing/tensor/13")
    assert window.state["packing tensor"] == "[2, 1], flat 13"
    assert window.state["packing summary"] == "value 13.5, exact in float16"
    window.choose("packing/source", "Counting")
    window.key("ctrl+z")
    assert window.state["packing_note tensor"] == "rank 2"
    window.kill()

    (window.folder / "dump.bin").unlink()
    window = launch("packed.tensorscope")
    window.click("tab/Packing")
    assert "dump.bin" in window.state["packing summary"]
