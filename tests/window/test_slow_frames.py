"""Input on a machine that takes long over each frame."""
import signal
import time


def test_a_double_click_stays_one(launch):
    window = launch()
    knots = window.state["knots"]
    window.move("interp1/plot", 0.8, 0.8)

    def crawl():
        window.process.send_signal(signal.SIGCONT)
        time.sleep(0.005)
        window.process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)
        return window.state["marks"] > marks

    marks = window.state["marks"]
    window.process.send_signal(signal.SIGSTOP)
    window.send(*["mousedown", 1, "mouseup", 1] * 2, "key", "Pause")
    window.wait(crawl, "the clicks")
    assert window.state["knots"] == knots + 1
