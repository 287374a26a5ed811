"""What is typed into a field or a file dialog is used as it stands, or refused with the reason."""
import numpy as np


def test_a_page_that_is_no_whole_number(launch, tmp_path):
    np.save(tmp_path / "stack.npy", np.zeros((6, 8, 8), "f4"))
    window = launch("stack.npy")
    window.enter("image/z/value", 4)
    window.enter("image/z/value", 1.5)
    assert window.state["page"] == 4 and "'1.5' is not a whole number" in window.state["notices"]


def test_an_end_of_the_range_that_no_sample_can_have(launch):
    window = launch("sample:checkerboard")
    window.enter("display/max/value", "1e300")
    assert window.state["display"] == "" and "'1e300'" in window.state["notices"]


def test_a_screenshot_under_another_formats_name(launch, tmp_path):
    window = launch("sample:checkerboard")
    window.key("F12")
    window.wait(lambda: "dialog/name" in window.widgets, "the dialog")
    window.answer_file_dialog("window.jpg")
    assert ".png" in window.state["notices"] and not (tmp_path / "window.jpg").exists()
