"""For a run of the Windows program under Wine, which scripts/test-windows sets up."""
import os
import signal
import subprocess
from pathlib import Path

ON_WINDOWS = "TENSORSCOPE_EXE" in os.environ


def status_after(number):
    """What a signal leaves as the program's return code. Of Windows' 0xC000013A, Linux sees the last byte."""
    return {signal.SIGINT: 0x3A, signal.SIGPIPE: 141}.get(number, -number) if ON_WINDOWS else -number


def native_name(path):
    return str(path).replace("/", "\\") if ON_WINDOWS else str(path)


def whole_name(path):
    """A whole path as the program writes it. Wine's drive Z: is the root."""
    return ("Z:" if ON_WINDOWS else "") + native_name(path)


def wine_command(*words):
    return ["env", "DISPLAY=" + os.environ["WINE_DISPLAY"], os.environ["WINELOADER"], *map(str, words)]


def in_wine(*words, **options):
    return subprocess.run(wine_command(*words), **{"capture_output": True, "timeout": 300, "check": True, **options})


def drive_c():
    return Path(os.environ["WINEPREFIX"], "drive_c")
