"""`measure` with `tensor3`, against float64."""
import base64
import io
import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

from support.orientation import column, measured, read_rows
from support.program import ROOT
from support.volumes import UPPER, orientation3, rods, save_volume, tensor3

cases = pytest.mark.parametrize
TENSOR = "tensor3:rho=1.5"
TERMS = ["axx", "axy", "axz", "ayy", "ayz", "azz"]
SHAPE = (14, 26, 31)


@pytest.fixture
def volume(rng):
    """Smooth noise, drawn out along (1, -1, 1)."""
    streak = np.zeros((5, 5, 5))
    streak[range(5), range(4, -1, -1), range(5)] = 0.2
    return ndimage.convolve(ndimage.gaussian_filter(rng.random(SHAPE), 0.8), streak).astype("f4")


def maps_of(volume, voxel=(1, 1, 1)):
    return orientation3(tensor3(volume, rho=1.5, voxel=voxel))


def angles(directions):
    x, y, z = np.moveaxis(directions * np.sign(directions[..., :1]), -1, 0)
    return np.degrees(np.arctan2(-y, x)), np.degrees(np.arcsin(z))


def check_row(row, maps, inside=True, weight="linearity", valid=True):
    inside = np.broadcast_to(inside, maps.shape[:3])
    voxels = maps[inside & valid]
    weights = {"linearity": voxels[:, 3], "energy": voxels[:, 5], "none": np.ones(len(voxels))}[weight]
    tensor = (voxels[:, :3].T * weights) @ voxels[:, :3] / weights.sum()
    values, vectors = np.linalg.eigh(tensor)
    assert (int(row["pixels"]), int(row["valid_pixels"])) == (inside.sum(), len(voxels))
    got = [float(row[name]) for name in [*TERMS, "a3", "a2", "a1", "order", "mean_linearity", "mean_planarity"]]
    assert got == pytest.approx([*tensor[UPPER], *values, 1.5 * values[2] - 0.5, *voxels[:, 3:5].mean(0)], abs=1e-4)
    assert [float(row["azimuth_deg"]), float(row["elevation_deg"])] == pytest.approx(angles(vectors[:, 2]), abs=0.05)
    assert float(row["mean_energy"]) == pytest.approx(voxels[:, 5].mean(), rel=1e-4)


def gap_near_median(values):
    """A limit that rounding puts no value on the other side of."""
    middle = np.sort(values.ravel())[values.size // 2:][:200]
    widest = np.diff(middle).argmax()
    return middle[widest: widest + 2].mean()


@cases("voxel", [(1, 1, 1), (0.2, 0.2, 0.5)])
def test_a_row_for_the_volume(engine, volume, voxel):
    [row] = measured(engine, save_volume(engine.folder / "a.tif", volume, voxel), "-p", TENSOR)
    check_row(row, maps_of(volume, voxel))
    assert [row[name] for name in ("page", "roi", "z", "unit", "centre_z")] == ["0", "", "", "um", "6.5"]
    assert [float(row["volume"]), float(row["rho_physical"])] == pytest.approx(
        [volume.size * np.prod(voxel), 1.5 * voxel[0]], rel=1e-5)


@cases("direction, azimuth, elevation", [((1, 0, 0), 0, 0), ((0, 1, 0), 90, 0), ((0, 0, 1), 0, 90)])
def test_fibres_along_an_axis_keep_their_signs(program, direction, azimuth, elevation):
    [row] = measured(program, rods((20, 20, 20), direction), "-p", "orientation3")
    assert [float(row[name]) for name in ("azimuth_deg", "elevation_deg", "order")] == [azimuth, elevation, 1]


def test_flat_and_missing_voxels_are_left_out(program, volume):
    [row] = measured(program, np.ones(SHAPE, "f4"), "-p", TENSOR)
    assert (row["valid_pixels"], row["axx"], row["order"], row["azimuth_deg"]) == ("0", "", "", "")
    volume[0, 0, 0] = np.nan
    valid = np.isfinite(program.run(volume, TENSOR, "orientation3")[..., 0])
    assert 0 < valid.sum() < volume.size
    check_row(measured(program, volume, "-p", TENSOR)[0], maps_of(np.nan_to_num(volume)), valid=valid)


@cases("weight", ["linearity", "energy", "none"])
def test_weights_and_minima(program, volume, weight):
    maps = maps_of(volume)
    energy = maps[..., 5] / maps[..., 5].max()
    least = gap_near_median(maps[..., 3]), gap_near_median(energy)
    [row] = measured(program, volume, "-p", TENSOR, "--weight", weight, "--min-linearity", least[0],
                     "--min-energy", least[1])
    check_row(row, maps, weight=weight, valid=(maps[..., 3] >= least[0]) & (energy >= least[1]))


@cases("planes", [(), SHAPE[:1]])
def test_masks(engine, volume, rng, planes):
    mask = rng.random((*planes, *SHAPE[1:])) < 0.4
    for flags, inside in ([], mask), (["--mask-invert"], ~mask):
        [row] = measured(engine, volume, "-p", TENSOR, "--mask", mask.astype("u1"), *flags)
        check_row(row, maps_of(volume), inside)
    assert "has 5 pages" in engine.error("measure", volume, "-p", TENSOR, "--mask", np.ones((5, *SHAPE[1:]), "u1"))


def test_one_threshold_for_the_whole_volume(program, volume):
    marker = np.zeros(SHAPE, "f4") + np.arange(SHAPE[0], dtype="f4")[:, None, None]
    marker[9:] += 20
    marker[2, :5] = 40
    name = save_volume(program.folder / "a.tif", np.stack([volume, marker], 1), axes="ZCYX")
    common = name, "-p", TENSOR, "--channel", 0
    [row] = measured(program, *common, "--threshold", "otsu", "--threshold-channel", 1)
    assert float(row["threshold"]) == (8 + 29) / 2
    check_row(row, maps_of(volume), marker > 18.5)
    level = gap_near_median(volume)
    check_row(measured(program, *common, "--level", level, "--keep", "dark")[0], maps_of(volume), volume < level)


def test_regions_and_labels(program, volume):
    regions = [{"name": name, "shape": "rectangle", "rings": [[2.5, 3.5, 12.5, 3.5, 12.5, 9.5, 2.5, 9.5]], **place}
               for name, place in (("prism", {}), ("slice", {"z": 4}), ("beyond", {"z": 99}))]
    (program.folder / "p.tensorscope").write_text(json.dumps(
        {"format": "tensorscope-project", "version": 2, "measurement": {"regions": regions}}))
    labels = np.zeros(SHAPE, "u2")
    labels[2:12, 5:8, 20:24] = 700
    labels[range(14), range(14), range(14)] = labels[range(14), range(1, 15), range(14)] = 3
    done = program.call("measure", volume, "--project", "p.tensorscope", "-p", TENSOR, "--labels", labels)
    rows = read_rows(done.stdout)
    assert [row["roi"] for row in rows] == ["prism", "slice", "3", "700"] and "'beyond'" in done.stderr
    z, y, x = np.indices(SHAPE)
    prism = (x >= 3) & (x <= 12) & (y >= 4) & (y <= 9)
    for row, inside in zip(rows, [prism, prism & (z == 4), labels == 3, labels == 700]):
        check_row(row, maps_of(volume), inside)
        places = np.array([x[inside], y[inside], z[inside]])
        values, vectors = np.linalg.eigh(np.cov(places, bias=True))
        got = [float(row[name]) for name in ("centre_x", "centre_y", "centre_z", "aspect")]
        assert got == pytest.approx([*places.mean(1), np.sqrt(values[2] / values[1])], rel=1e-4)
        if row["roi"] == "3":
            got = float(row["shape_deg"]), float(row["shape_elevation_deg"])
            assert got == pytest.approx(angles(vectors[:, 2]), abs=1e-3)
    assert "whole numbers" in program.error("measure", volume, "-p", TENSOR, "--labels", volume)


def test_masks_and_labels_follow_the_passes_before_it(program, volume, rng):
    labels = rng.integers(0, 3, SHAPE).astype("u1")
    mask = rng.random(SHAPE) < 0.7
    rows = measured(program, volume, "-p", "flip:axis=diagonal", "-p", TENSOR, "--labels", labels,
                    "--mask", mask.astype("u1"))
    assert len(rows) == 2
    for label, row in enumerate(rows, 1):
        check_row(row, maps_of(volume.swapaxes(1, 2)), ((labels == label) & mask).swapaxes(1, 2))
        assert float(row["centre_x"]) == pytest.approx(np.nonzero(labels == label)[2].mean(), abs=1e-3)


def test_the_data_bar_is_left_out(program, volume):
    bar = np.broadcast_to(np.arange(SHAPE[2], dtype="f4") % 2, (SHAPE[0], 6, SHAPE[2]))
    text = f"[Image]\r\nResolutionX={SHAPE[2]}\r\nResolutionY={SHAPE[1]}\r\n[PrivateFei]\r\nDatabarHeight=6\r\n"
    tifffile.imwrite(program.folder / "a.tif", np.concatenate([volume, bar], 1), extratags=[(34682, "s", 0, text)])
    check_row(measured(program, "a.tif", "-p", TENSOR)[0], maps_of(volume))
    [row] = measured(program, "a.tif", "-p", "flip:axis=y", "-p", TENSOR)
    assert int(row["pixels"]) == volume.size > int(row["valid_pixels"]) > 0


def test_distribution(program, volume):
    rows = measured(program, volume, "-p", TENSOR, "--table", "distribution")
    maps = program.run(volume, TENSOR, "orientation3").reshape(-1, 6).astype(float)
    assert column(rows, "angle_deg").tolist() == list(range(-89, 91))
    for name, degrees in zip(("azimuth", "elevation"), angles(maps[:, :3])):
        bins = (np.rint(degrees).astype(int) + 89) % 180
        # A voxel within rounding of a bin's edge may lie on either side.
        on_edge = np.sum(abs(degrees % 1 - 0.5) < 1e-4)
        assert abs(column(rows, f"{name}_pixels") - np.bincount(bins, minlength=180)).sum() <= 2 * on_edge
        shares = np.bincount(bins, maps[:, 3], 180) / maps[:, 3].sum()
        assert column(rows, f"{name}_share") == pytest.approx(shares, abs=(on_edge + 0.01) / maps[:, 3].sum())
    isotropic = column(rows, "isotropic_share")
    assert isotropic.sum() == pytest.approx(1, abs=1e-5)
    assert isotropic[:-1] == pytest.approx(np.cos(np.radians(range(-89, 90))) * np.pi / 360, rel=1e-4)


@cases("axis, step, thickness", [("z", "auto", 1), ("z", "2um", 4), ("y", 4, 4), ("x", "auto", 1)])
def test_profile(program, volume, axis, step, thickness):
    voxel = (0.25, 0.25, 0.5)
    rows = measured(program, save_volume(program.folder / "a.tif", volume, voxel), "-p", TENSOR, "--table", "profile",
                    "--profile-axis", axis, "--profile-step", step, "--tile-size", 16)
    place, maps = np.indices(SHAPE)["zyx".index(axis)], maps_of(volume, voxel)
    assert len(rows) == place.max() // thickness + 1
    for layer, row in enumerate(rows):
        inside = place // thickness == layer
        check_row(row, maps, inside)
        assert float(row["position"]) == place[inside].mean()
        assert float(row["position_physical"]) == pytest.approx(place[inside].mean() * voxel["xyz".index(axis)])


def test_grid_within_a_region(program, volume):
    voxel = (0.25, 0.25, 0.5)
    rows = measured(program, save_volume(program.folder / "a.tif", volume, voxel), "-p", TENSOR, "--table", "grid",
                    "--cell", "3um", "--roi", "13,2,18,20")
    z, y, x = np.indices(SHAPE)
    cells = [(k, j, i) for k in range(3) for j in range(2) for i in (1, 2)]
    assert len(rows) == len(cells)
    for row, (k, j, i) in zip(rows, cells):
        cell = (z // 6 == k) & (y // 12 == j) & (x // 12 == i)
        check_row(row, maps_of(volume, voxel), cell & (x >= 13) & (y >= 2) & (y < 22))
        assert [float(row[f"cell_{name}"]) for name in "xyz"] == [place[cell].mean() for place in (x, y, z)]
    assert "larger cells" in program.error("measure", np.zeros((80, 80, 80), "u1"), "-p", TENSOR, "--table", "grid",
                                           "--cell", 1)


def test_the_bricks_change_nothing(program, volume, rng):
    common = volume, "-p", TENSOR, "--labels", rng.integers(0, 4, SHAPE).astype("u1"), "--threshold", "otsu"
    whole, cut = measured(program, *common), measured(program, *common, "--tile-size", 16)
    for name in [*TERMS, "valid_pixels", "centre_z", "aspect"]:
        assert column(cut, name) == pytest.approx(column(whole, name), abs=2e-6)


def test_each_channel_and_time_is_a_volume_in_a_sweep(program, volume):
    stack = np.array([[volume, volume[::-1]], [volume[:, ::-1], volume[..., ::-1]]])
    name = save_volume(program.folder / "a.tif", stack.swapaxes(1, 2), axes="TZCYX")
    rows = measured(program, name, "-p", "tensor3", "--sweep", "tensor3.rho=1,1.5")
    assert [(row["page"], row["time"], row["channel"], row["tensor3.rho"]) for row in rows] == [
        (str(28 * time + channel), str(time), str(channel), rho)
        for time in (0, 1) for channel in (0, 1) for rho in ("1", "1.5")]
    for row, one in zip(rows[1::2], stack.reshape(4, *SHAPE)):
        check_row(row, maps_of(one))
    program.call("measure", name, "-p", TENSOR, "--plot", "time.svg")
    assert "Time point" in (program.folder / "time.svg").read_text()


def test_a_batch_warns_of_cubes_once_and_resumes(program, volume):
    (program.folder / "in").mkdir()
    for name in "abc":
        np.save(program.folder / f"in/{name}.npy", volume)
    common = "measure", "in", "-p", TENSOR, "-o", "table.csv", "--figure", "{stem}.svg", "--resume"
    assert program.call(*common).stderr.count("cubes are assumed") == 1
    np.save(program.folder / "in/b.npy", volume[::-1])
    assert "2 of 3 already done" in program.call(*common).stderr
    check_row(read_rows((program.folder / "table.csv").read_text())[1], maps_of(volume[::-1]))
    assert [row["file"] for row in measured(program, "in", "-p", TENSOR, "--shard", "1/2")] == ["in/b.npy"]
    assert "cubes" not in program.call("measure", "in", "-p", TENSOR + ",pixels=square").stderr


@cases("flags", [["--fit", "one"], ["--interval"], ["--reference", 10], ["--vectors", "lines"], ["--z", 1],
                 ["--page", 0], ["--projection", "max"], ["--table", "corners"], ["--boundary", "regions"],
                 ["--cell", 8], ["--slice-x", 3], ["--defects"]])
def test_options_that_mean_nothing_are_refused(program, volume, flags):
    assert flags[0][2:] in program.error("measure", volume, "-p", TENSOR, *flags, status=2)


@cases("flags", [["--table", "profile"], ["--min-linearity", 0.1], ["--weight", "linearity"], ["--cell", 8]])
def test_options_of_volumes_need_the_pass(program, volume, flags):
    assert "tensor3" in program.error("measure", volume, *flags, status=2)


def texts(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_figure_plot_and_methods(program):
    name = save_volume(program.folder / "a.tif", rods((16, 40, 48), (3, -1, 2), (0.5, 0.5, 1)), (0.5, 0.5, 1))
    [row] = measured(program, name, "-p", "tensor3", "--figure", "f.svg", "--slice-z", 3, "--methods", "m.txt")
    said = texts(program.folder / "f.svg")
    for text in ("XY at z = 3", "XZ at y = 20", "YZ at x = 24", "Multiples of uniform", "Isotropic", "5 µm",
                 f"{float(row['axx']):.3f}", f"{float(row['elevation_deg']):.1f}°"):
        assert text in said
    pictures = ElementTree.parse(program.folder / "f.svg").iter("{http://www.w3.org/2000/svg}image")
    shapes = [float(one.get("width")) / float(one.get("height")) for one in pictures]
    assert shapes == pytest.approx([48 / 40, 32 / 40, 48 / 32, 1], rel=0.01)
    program.call("measure", "--project", "f.svg", "--figure", "again.svg")
    assert texts(program.folder / "again.svg") == said
    methods = (program.folder / "m.txt").read_text()
    assert all(words in methods for words in ("Z step was 1 µm", "weighted by linearity", "Advani SG"))
    assert "coherence" not in methods and "doubled" not in methods
    assert "z ends at 15" in program.error("measure", name, "-p", "tensor3", "--figure", "f.svg", "--slice-z", 16)

    program.call("measure", name, "-p", "tensor3", "--table", "profile", "--plot", "p.svg",
                 "--plot-column", "axx,ayy,azz")
    assert {"Z (µm)", "Axx", "Ayy", "Azz"} <= set(texts(program.folder / "p.svg"))
    assert "--table profile" in program.error("measure", name, "-p", "tensor3", "--plot", "p.svg")


def pole_figure(program, volume, tensor):
    """The densities that its colours stand for, and their places on the unit disc."""
    program.call("measure", volume, "-p", tensor, "--figure", "f.svg", "--figure-table", "off")
    svg = ElementTree.parse(program.folder / "f.svg")
    *_, disc = svg.iter("{http://www.w3.org/2000/svg}image")
    [link] = [value for key, value in disc.attrib.items() if key.endswith("href")]
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(link.split(",")[1]))))[1::3, 1::3].astype(int)
    words = (ROOT / "assets/colour_maps/viridis.txt").read_text().split()
    viridis = np.array([list(bytes.fromhex(word)) for word in words])
    inside = pixels[..., 3] == 255
    said = texts(program.folder / "f.svg")
    top = float(said[said.index("Multiples of uniform") - 1])
    density = abs(pixels[inside][:, None, :3] - viridis).sum(-1).argmin(1) / 255 * top
    return density, (np.argwhere(inside)[:, ::-1] + 0.5) / len(pixels) * 2 - 1


def test_the_pole_figure_is_of_equal_area_and_in_multiples_of_uniform(program, rng):
    density, _ = pole_figure(program, rng.random((96, 96, 96), dtype="f4"), "tensor3:rho=0.7,border=wrap")
    assert density.mean() == pytest.approx(1, abs=0.01) and abs(density - 1).max() < 0.25
    density, places = pole_figure(program, rods((40, 40, 40), (-3, 1, -2)), "tensor3")
    x, y, z = np.array([3, -1, 2]) / np.sqrt(14)
    assert places[density.argmax()] == pytest.approx(np.array([x, y]) / np.sqrt(1 + z), abs=0.04)
    assert density.mean() == pytest.approx(1, abs=0.1)


def test_a_study_of_volumes(program):
    design = []
    for number, rise in enumerate([0, 0.1, 1, 1.2]):
        design.append({"file": f"{number}.npy", "group": "flat" if rise < 1 else "steep", "specimen": str(number)})
        np.save(program.folder / design[-1]["file"], rods((16, 16, 16), (1, 0, rise)))
    outputs = [{"kind": "table", "file": "out/table.csv"}, {"kind": "figures", "file": "out/{stem}.svg"},
               {"kind": "groups", "file": "out/groups.csv", "summary": {"value": "azz"}},
               {"kind": "curves", "file": "out/elevation.svg", "table": "distribution",
                "summary": {"value": "elevation_share", "along": "angle_deg"}}]
    (program.folder / "p.tensorscope").write_text(json.dumps(
        {"format": "tensorscope-project", "version": 2, "chain": [{"pass": "tensor3"}],
         "images": [{"path": row["file"], "plane": {"z": 5}} for row in design],
         "study": {"design": design, "outputs": outputs}}))
    assert len(program.call("remake", "p.tensorscope").stdout.split()) == 7
    azz = column(read_rows((program.folder / "out/table.csv").read_text()), "azz")
    groups = read_rows((program.folder / "out/groups.csv").read_text())
    assert column(groups, "mean") == pytest.approx(azz.reshape(2, 2).mean(1)) and azz[2] > 0.3 > azz[1]
    assert "Elevation (°)" in texts(program.folder / "out/elevation.svg")


def test_a_series_of_one_plane_is_left_out(program, volume):
    with tifffile.TiffWriter(program.folder / "scenes.ome.tif") as file:
        for scene in (volume, volume[0], volume):
            file.write(scene.astype("f4"), metadata={"axes": "ZYX"[-scene.ndim:]})
    done = program.call("measure", "scenes.ome.tif", "-p", TENSOR)
    assert [row["series"] for row in read_rows(done.stdout)] == ["0", "2"]
    assert "left out series 1" in done.stderr
    resumed = program.call("measure", "scenes.ome.tif", "-p", TENSOR, "--figure", "{page}.svg", "--resume",
                           "-o", "table.csv")
    assert resumed.stderr.count("left out series 1") == 1


def test_a_mean_of_elevations_comes_with_a_warning(program):
    (program.folder / "table.csv").write_text("file,elevation_deg\na.tif,55\nb.tif,-55\n")
    (program.folder / "design.csv").write_text("file,group,specimen\na.tif,g,1\nb.tif,g,2\n")
    assert "azz" in program.call("summarize", "table.csv", "--design", "design.csv", "--value", "elevation_deg").stderr
