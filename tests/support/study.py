"""A folder of gratings whose angles are known."""
import numpy as np


def grating(angle, side=32):
    y, x = np.mgrid[:side, :side]
    return np.sin((x * np.sin(np.radians(angle)) + y * np.cos(np.radians(angle))) * 0.7).astype("f4")


def write_study(folder, count=11):
    """s0.npy at -50 degrees, s1.npy at -40, and so on. Returns their paths."""
    folder.mkdir(parents=True)
    paths = [folder / f"s{number}.npy" for number in range(count)]
    for number, path in enumerate(paths):
        np.save(path, grating(10 * number - 50))
    return paths
