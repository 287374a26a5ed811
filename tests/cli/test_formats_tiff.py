"""TIFF in its many forms, ImageJ hyperstacks and OME-TIFF."""
import resource

import numpy as np
import pytest
import tifffile
from PIL import Image

from support.images import assert_same, bare_tiff, info, normalised, pack_rows, random_samples

cases = pytest.mark.parametrize


@cases("kind", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"])
@cases("layout", [
    {}, {"byteorder": ">", "rowsperstrip": 5, "compression": "zlib"}, {"tile": (16, 32), "bigtiff": True}])
def test_sample_types(program, rng, kind, layout):
    samples = random_samples(rng, (37, 45), kind)
    tifffile.imwrite(program.folder / "a.tif", samples, **layout)
    assert_same(program.run("a.tif"), normalised(samples))


@cases("layout", [{}, {"byteorder": ">"}, {"tile": (16, 16), "compression": "zlib", "predictor": True}])
def test_planar_colour(program, rng, layout):
    planes = random_samples(rng, (3, 21, 35), "u2")
    tifffile.imwrite(program.folder / "a.tif", planes, photometric="rgb", planarconfig="separate", **layout)
    assert_same(program.run("a.tif", flags=["--raw"]), planes.transpose(1, 2, 0))


@cases("bits", [1, 2, 4, 7, 10, 12, 14, 20, 40])
def test_packed_bits(program, rng, bits):
    values = rng.integers(0, 2**bits, (6, 11))
    (program.folder / "a.tif").write_bytes(bare_tiff(11, 6, pack_rows(values, bits), {258: [bits]}))
    assert_same(program.run("a.tif"), values / (2**bits - 1))
    assert info(program, "a.tif")["bits"] == bits


def test_signed_packed_bits_and_24_bit_floats(program):
    signed = np.array([[-2048, -1, 0, 2047]])
    (program.folder / "a.tif").write_bytes(bare_tiff(4, 1, pack_rows(signed % 4096, 12), {258: [12], 339: [2]}))
    assert_same(program.run("a.tif"), signed)
    (program.folder / "b.tif").write_bytes(bare_tiff(2, 1, b"\0\0\x3f\0\x80\xc0", {258: [24], 339: [3]}))
    assert_same(program.run("b.tif"), [[1, -3]])


@cases("compression", ["tiff_lzw", "packbits", "tiff_adobe_deflate", "zstd", "lzma", "group4"])
def test_compressions(program, rng, compression):
    picture = Image.fromarray(random_samples(rng, (40, 50), "u1")).convert("1" if compression == "group4" else "L")
    picture.save(program.folder / "a.tif", compression=compression)
    assert_same(program.run("a.tif", flags=["--raw"]), np.asarray(picture))


@cases("mode,options,tolerance", [
    ("P", {}, 1 / 255), ("CMYK", {}, 1 / 255), ("YCbCr", {}, 2 / 255), ("YCbCr", {"compression": "jpeg"}, 3 / 255)])
def test_colour_spaces(program, mode, options, tolerance):
    y, x = np.mgrid[:32, :48]
    picture = Image.fromarray(np.dstack([5 * x, 7 * y, 200 - 2 * x]).astype("u1")).convert(mode)
    picture.save(program.folder / "a.tif", **options)
    want = Image.open(program.folder / "a.tif") if options else picture
    assert_same(program.run("a.tif"), np.asarray(want.convert("RGB")) / 255, tolerance)


def test_min_is_white(program, rng):
    samples = random_samples(rng, (5, 6), "u2")
    tifffile.imwrite(program.folder / "a.tif", samples, photometric="miniswhite")
    assert_same(program.run("a.tif"), normalised(65535 - samples))


@cases("orientation,upright", enumerate([
    lambda a: a, np.fliplr, lambda a: a[::-1, ::-1], np.flipud, np.transpose, lambda a: np.rot90(a, -1),
    lambda a: a[::-1, ::-1].T, np.rot90], 1))
def test_orientations(program, rng, orientation, upright):
    samples = random_samples(rng, (70, 150), "u1")
    tifffile.imwrite(program.folder / "a.tif", samples, extratags=[(274, "H", 1, orientation)])
    assert_same(program.run("a.tif", flags=["--raw", "--tile-size", 64]), upright(samples))


@cases("extra,alpha", [("unassalpha", True), ("assocalpha", True), ("unspecified", False)])
def test_alpha_only_where_the_file_says(program, extra, alpha):
    tifffile.imwrite(program.folder / "a.tif", np.zeros((4, 4, 4), "u1"), photometric="rgb", extrasamples=[extra])
    assert info(program, "a.tif")["alpha"] == alpha


def test_pages_may_differ_and_thumbnails_are_no_pages(program, rng):
    first, second = random_samples(rng, (8, 9), "u1"), random_samples(rng, (5, 6, 3), "f4")
    with tifffile.TiffWriter(program.folder / "a.tif") as tiff:
        tiff.write(first)
        tiff.write(first[::2, ::2], subfiletype=1)
        tiff.write(second, photometric="rgb")
    assert info(program, "a.tif")["pages"] == 2
    assert "differ" in program.error("run", "a.tif", "-o", "a.npy")
    program.call("run", "a.tif", "-o", "copy.tif")
    assert_same(program.run("copy.tif", flags=["--page", 0]), normalised(first))
    assert_same(program.run("copy.tif", flags=["--page", 1]), second)


@cases("options", [
    {"imagej": True}, {"imagej": True, "truncate": True, "byteorder": ">"}, {"ome": True, "compression": "zlib"}])
def test_hyperstack_axes_and_projections(program, rng, options):
    stack = random_samples(rng, (2, 5, 3, 6, 7), "u2")
    tifffile.imwrite(program.folder / "a.tif", stack, metadata={"axes": "TZCYX"}, **options)
    flags = ["--raw", "--channel", 2, "--time", 1]
    assert_same(program.run("a.tif", flags=[*flags, "--z", 3]), stack[1, 3, 2])
    assert_same(program.run("a.tif", flags=[*flags, "--projection", "max"]), stack[1, :, 2].max(0))
    assert_same(program.run("a.tif", flags=[*flags, "--projection", "mean"]), stack[1, :, 2].mean(0))


def test_projections_leave_out_nan(program):
    stack = np.array([[[np.nan] * 5], [[np.nan, 1, -2, 3, np.nan]], [[np.nan, 5, -4, np.nan, 7]]], "f4")
    assert_same(program.run(stack, flags=["--projection", "max"]), [[np.nan, 5, -2, 3, 7]])
    assert_same(program.run(stack, flags=["--projection", "mean"]), [[np.nan, 3, -3, 3, 7]])


def test_an_imagej_colour_table_is_only_for_display(program, rng):
    indices = random_samples(rng, (5, 6), "u1")
    tifffile.imwrite(program.folder / "a.tif", indices, imagej=True, colormap=random_samples(rng, (3, 256), "u2"))
    assert_same(program.run("a.tif", flags=["--raw"]), indices)


def test_imagej_names_and_scale(program):
    metadata = {"axes": "CYX", "unit": "\\u00B5m", "Labels": ["DAPI", "Grün"]}
    tifffile.imwrite(program.folder / "a.tif", np.zeros((2, 5, 6), "u1"), imagej=True, resolution=(1 / 0.3, 2),
                     metadata=metadata)
    facts = info(program, "a.tif")
    assert facts["stack"]["channel_names"] == ["DAPI", "Grün"]
    assert facts["pixel_size"] == {"x": 0.3, "y": 0.5, "unit": "µm"}


@cases("resolution,unit,size", [
    (72, "inch", None), (1, "centimeter", None), (600, "none", None), (4000, "centimeter", 0.00025)])
def test_a_placeholder_resolution_is_no_scale(program, resolution, unit, size):
    tifffile.imwrite(program.folder / "a.tif", np.zeros((5, 6), "u1"), resolution=(resolution,) * 2,
                     resolutionunit=unit)
    assert info(program, "a.tif")["pixel_size"] == (size and {"x": size, "y": size, "unit": "cm"})


def test_an_ome_stack_becomes_an_imagej_hyperstack(program, rng):
    stack = random_samples(rng, (2, 3, 6, 7), "f4")
    metadata = {"axes": "CZYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 500, "PhysicalSizeYUnit": "nm",
                "Channel": {"Name": ["DAPI", "SHG"]}}
    tifffile.imwrite(program.folder / "a.ome.tif", stack, metadata=metadata)
    program.call("run", "a.ome.tif", "-o", "b.tif")
    for name in ("a.ome.tif", "b.tif"):
        facts = info(program, name)
        assert facts["stack"] == {"channels": 2, "slices": 3, "frames": 1, "channel_names": ["DAPI", "SHG"]}
        assert facts["pixel_size"] == {"x": 0.25, "y": 0.5, "unit": "µm"}
    with tifffile.TiffFile(program.folder / "b.tif") as tiff:
        assert tiff.series[0].axes == "ZCYX"
        assert_same(tiff.asarray(), stack.transpose(1, 0, 2, 3))
        assert tiff.imagej_metadata["Labels"] == ["DAPI", "SHG"] * 3
        assert (tiff.imagej_metadata["unit"], tiff.pages[0].tags["XResolution"].value) == ("micron", (4, 1))


def test_a_metamorph_stack(program, rng):
    stack = random_samples(rng, (3, 5, 6), "u1")
    planes = [(33629, "2I", 3, (1,) * 6)]
    tifffile.imwrite(program.folder / "a.stk", stack, photometric="minisblack", truncate=True, extratags=planes)
    assert_same(program.run("a.stk", flags=["--raw"]), stack)
    tifffile.imwrite(program.folder / "b.stk", stack[0], compression="zlib", extratags=planes)
    assert "only the first of its 3" in program.call("info", "b.stk").stderr


def test_planes_in_other_files_are_reported(program):
    xml = ('<OME UUID="here"><Image><Pixels DimensionOrder="XYCZT" SizeC="2" SizeZ="1" SizeT="1">'
           '<Channel Name="one"/><Channel Name="two"/><TiffData IFD="0"><UUID>there</UUID></TiffData>'
           '<TiffData FirstC="1" IFD="0"><UUID>here</UUID></TiffData></Pixels></Image></OME>')
    tifffile.imwrite(program.folder / "a.tif", np.zeros((5, 6), "u1"), description=xml, metadata=None)
    assert "1 of the 2 planes" in program.call("info", "a.tif").stderr
    assert info(program, "a.tif")["channel_names"] == ["two"]


@cases("rows", [3, 2200])
def test_compressed_strips_larger_than_memory_allows(program, rows):
    y, x = np.mgrid[:2200, :2000]
    samples = (x // 3 + 7 * y).astype("f4")
    tifffile.imwrite(program.folder / "a.tif", samples, compression="zlib", rowsperstrip=rows)
    got = program.run("a.tif", "rotate:angle=90,canvas=expand", flags=["--memory", "32M", "--tile-size", 512])
    assert np.array_equal(got, np.rot90(samples))


def test_a_compressed_stack_with_more_slices_than_descriptors(program, rng):
    stack = rng.integers(0, 4, (48, 1, 1024), "u1") + np.arange(48 * 600, dtype="u1").reshape(48, 600, 1)
    tifffile.imwrite(program.folder / "a.tif", stack, compression="zlib", rowsperstrip=600)
    program.call("run", "a.tif", "--raw", "--projection", "mean", "--memory", "16M", "--tile-size", 256, "--engine",
                 "cpu", "-o", "a.npy", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert_same(np.load(program.folder / "a.npy"), stack.mean(0))
