"""Image files built byte by byte, for what NumPy, Pillow and tifffile cannot write."""
import json
import struct

import numpy as np

from support.kernels import assert_close


def info(program, name, *flags):
    return json.loads(program.call("info", name, "--json", *flags).stdout)


def random_samples(rng, shape, kind):
    """Over the whole range of an integer type."""
    kind = np.dtype(kind)
    if kind.kind == "f":
        return rng.normal(0, 100, shape).astype(kind)
    limits = np.iinfo(kind)
    return rng.integers(limits.min, limits.max, shape, kind.newbyteorder("="), endpoint=True).astype(kind)


def normalised(samples):
    scale = np.iinfo(samples.dtype).max if samples.dtype.kind == "u" else 1
    return (samples.astype("f8") / float(scale)).astype("f4")


def assert_same(got, want, tolerance=0):
    """Against `want` rounded to float32."""
    assert_close(got, np.asarray(want, "f4"), tolerance)


def pack_rows(values, bits):
    """Fields of any width, most significant bit first, each row padded to a byte."""
    fields = values.astype("u8").reshape(len(values), -1, 1) >> np.arange(bits - 1, -1, -1, dtype="u8") & 1
    return np.packbits(fields.astype("u1").reshape(len(values), -1), axis=1).tobytes()


def bare_tiff(width, height, data, tags):
    """One little-endian directory and one strip. Each tag is a list of shorts."""
    tags = {259: [1], 262: [1], **tags}
    data += bytes(len(data) % 2)
    entries = {tag: struct.pack("<HII", 4, 1, value) for tag, value in
               {256: width, 257: height, 273: 8, 278: height, 279: len(data)}.items()}
    for tag, values in tags.items():
        packed = struct.pack(f"<{len(values)}H", *values)
        field = packed.ljust(4, b"\0") if len(packed) <= 4 else struct.pack("<I", 8 + len(data))
        entries[tag] = struct.pack("<HI", 3, len(values)) + field
        data += packed
    table = b"".join(struct.pack("<H", tag) + entries[tag] for tag in sorted(entries))
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(entries)) + table + bytes(4)


def bare_bmp(width, height, bits, coding, table, data):
    """`table` is the palette or the masks."""
    header = struct.pack("<IiiHHIIiiII", 40, width, height, 1, bits, coding, len(data), 0, 0, 0, 0)
    offset = 14 + len(header) + len(table)
    return b"BM" + struct.pack("<III", offset + len(data), 0, offset) + header + table + data
