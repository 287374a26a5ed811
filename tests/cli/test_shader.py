"""The pass `shader`, and the examples that come with it."""
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from scipy import ndimage

from support.program import ROOT

EXAMPLES = ROOT / "examples/shaders"
SHIFT = """#version 450
#pragma reach(step_x + 1)
/* uniform vec3 unused; */
uniform int step_x = 1;     // [0, 40, px]
uniform float gain = 2.f;   // [-4, 4] A factor.
uniform bool negate = false;
vec4 shade(ivec2 p) { return (negate ? -gain : gain) * pixel(p + ivec2(step_x, -1)); }
"""
PLAIN = "vec4 shade(ivec2 p) { return pixel(p); }\n"


def write(program, text, name="my.glsl"):
    (program.folder / name).parent.mkdir(exist_ok=True)
    (program.folder / name).write_text(text)
    return f"shader:file={name}"


def test_the_unsharp_example(engine, rng):
    image = rng.random((20, 31, 3), np.float32)
    blurred = ndimage.gaussian_filter(image.astype(float), (1.2, 1.2, 0), mode="nearest", truncate=4 / 1.2)
    result = engine.run(image, f"shader:sigma=1.2,amount=2,file={EXAMPLES}/unsharp.glsl", flags=["--tile-size", 9])
    np.testing.assert_allclose(result, image + 2 * (image - blurred), atol=1e-5, rtol=0)


def test_the_local_range_example(program, rng):
    image = rng.random((20, 31, 3), np.float32)
    disc = np.hypot(*np.mgrid[-3:4, -3:4]) <= 3
    high = ndimage.maximum_filter(image.mean(2, float), footprint=disc, mode="nearest")
    low = ndimage.minimum_filter(image.mean(2, float), footprint=disc, mode="nearest")
    result = program.run(image, f"shader:file={EXAMPLES}/local_range.glsl,radius=3,relative=on")
    np.testing.assert_allclose(result, (high - low) / (high + low), atol=1e-5, rtol=0)


def test_the_overlay_example(program, rng):
    image, mask = rng.random((2, 6, 7), np.float32)
    np.save(program.folder / "mask.npy", mask)
    result = program.run(image, f"shader:file={EXAMPLES}/overlay.glsl,second_image=mask.npy,shift_y=2,border=wrap")
    weight = 0.6 * np.roll(mask, 2, 0)[..., None]
    np.testing.assert_allclose(result, (1 - weight) * image[..., None] + weight * [1, 0.4, 0], atol=1e-6)


@pytest.mark.parametrize("border, mode, channels", [
    ("clamp", "edge", 1), ("mirror", "reflect", 2), ("wrap", "wrap", 6), ("constant", "constant", 4)])
def test_borders_tiles_and_channels(engine, rng, border, mode, channels):
    image = rng.random((9, 14, channels), np.float32)
    for step in 3, 33:
        expected = -0.5 * np.pad(image, [(1, 0), (0, step), (0, 0)], mode)[:-1, step:]
        text = write(engine, SHIFT) + f",step_x={step},gain=0.5,negate=on,border={border}"
        result = engine.run(image, text, flags=["--tile-size", 4, "--axes", "HWC"])
        np.testing.assert_array_equal(result.reshape(image.shape), expected)


def test_reading_between_pixels_and_what_a_shader_knows(program, rng):
    image = rng.random((5, 7), np.float32)
    body = "vec4(pixel_between(vec2(p) + vec2(0.25, 1)).b, p.x + 10 * p.y, image_size.x * input_channels, pixel(p).a)"
    text = write(program, f"#pragma reach(1)\n#pragma channels(4)\nvec4 shade(ivec2 p) {{ return {body}; }}")
    result = program.run(image, text, flags=["--tile-size", 3])
    y, x = np.indices(image.shape)
    between = ndimage.map_coordinates(image.astype(float), [y + 1, x + 0.25], order=1, mode="nearest")
    np.testing.assert_allclose(result, np.dstack([between, x + 10 * y, 7 + 0 * x, 1 + 0 * x]), atol=1e-6)


def test_vectors_and_colours(program, rng):
    image = rng.random((6, 9, 4), np.float32)
    text = write(program, """#pragma reach(move.x + move.y)
uniform vec2 move = vec2(1, 0);           // [-3, 3, px]
uniform vec4 bias = vec4(0.25);           // [-1, 1]
uniform vec3 tint = vec3(1.0, 0.5, 0.1);  // [colour] Multiplies.
uniform vec4 wash = vec4(0);              // [color]
vec4 shade(ivec2 p) { return pixel(p + ivec2(move)) * vec4(tint, 1) + bias + wash; }
""") + ",border=wrap"
    np.testing.assert_allclose(program.run(image, text), np.roll(image, -1, 1) * [1, 0.5, 0.1, 1] + 0.25, atol=1e-6)
    expected = np.roll(image, (2, -1), (0, 1)) * [0.2, 0, 1, 1] + [0.25, 0.25, -1, 0.25] + [0.1, 0.2, 0.3, 1]
    changed = text + ",move_y=-2,bias_z=-1,tint=#3300FF,wash=0.1+0.2+0.3"
    np.testing.assert_allclose(program.run(image, changed, flags=["--tile-size", 4]), expected, atol=1e-6)
    assert "tint must be a colour" in program.error("run", image, "-p", text + ",tint=red", "-o", "out.npy", status=2)


BLEND = """#pragma reach(2)
#pragma second_image
vec4 shade(ivec2 p) { return pixel(p) - second_channels * second_pixel_between(vec2(p) + vec2(1.5, -1)); }
"""


@pytest.mark.parametrize("channels, second_channels, border", [(3, 1, "wrap"), (6, 6, "constant")])
def test_a_second_image(engine, rng, channels, second_channels, border):
    image, second = rng.random((9, 14, channels), np.float32), rng.random((9, 14, second_channels), np.float32)
    np.savez(engine.folder / "second.npz", other=np.zeros((2, 2)), mask=second.transpose(2, 0, 1))
    text = write(engine, BLEND) + f",second_image=second.npz,second_member=mask,second_axes=CHW,border={border}"
    padded = np.pad(second.astype(float), [(1, 0), (0, 2), (0, 0)], border)[:-1]
    expected = image - second_channels * (padded[:, 1:-1] + padded[:, 2:]) / 2
    np.testing.assert_allclose(engine.run(image, text, flags=["--tile-size", 4, "--axes", "HWC"]), expected, atol=2e-6)


def test_a_second_image_is_an_input_that_moves_with_the_project(program):
    text = write(program, BLEND, "here/my.glsl")
    np.save(program.folder / "here/mask.npy", np.full((2, 2), 0.25))
    command = ["run", np.ones((2, 2)), "-p", text + ",second_image=here/mask.npy", "-o"]
    assert "reads a second image" in program.error("run", np.ones((2, 2)), "-p", text, "-o", "out.npy", status=2)
    assert "second image is 2x2, but" in program.error("run", np.ones((3, 2)), *command[2:], "out.npy")
    assert "it is an input" in program.error(*command, "here/mask.npy")
    program.call(*command, "here/made.npy")
    shutil.move(program.folder / "here", program.folder / "there")
    assert (program.array("run", np.ones((2, 2)), "--project", "there/made.npy", "--allow-shaders") == 0.75).all()


def test_it_says_that_it_leaves_the_cpu_engine(program):
    command = ["run", np.ones((2, 2)), "-p", write(program, SHIFT), "-o", "out.npy", "--engine"]
    assert "my.glsl runs on OpenGL" in program.call(*command, "cpu").stderr
    assert program.call(*command, "gl").stderr == ""


@pytest.mark.parametrize("text, message", [
    ("#pragma reach(0)\n\nvec4 shade(ivec2 p) {\n    return pixel(q);\n}\n", "my.glsl:4: error"),
    ("#pragma reach(0)\nvec4 shade(ivec2 p);\n", "my.glsl"),
    ("#pragma reach(1)\nvec4 shade(ivec2 p) { return pixel(p - 3); }",
     "it reads 3 pixels from p, but its #pragma reach comes to 1"),
    ("#pragma reach(5000)\n" + PLAIN, "its reach is 5000"),
    (PLAIN, "my.glsl: it must say how far"),
    ("#pragma reach(0)\n", "my.glsl: it has no function"),
    ("\n#pragma reach(2 * size)\n" + PLAIN, "my.glsl:2: the reach"),
    ("#pragma reach 2\n" + PLAIN, "my.glsl:1: write it as"),
    ("#pragma channels(9)\n" + PLAIN, "my.glsl:1: channels must be"),
    ("uniform float gain = 1.0;\n", "my.glsl:1: gain needs a range"),
    ("uniform float gain = 9.0; // [0, 1]\n", "my.glsl:1: gain must be from 0 to 1"),
    ("uniform float gain; // [0, 1]\n", "my.glsl:1: write one uniform on a line"),
    ("uniform mat2 turn = mat2(1); // [0, 1]\n", "my.glsl:1: a uniform must be"),
    ("uniform vec3 place = vec3(0, 1); // [0, 1]\n", "my.glsl:1: the default of place must be vec3(...)"),
    ("uniform vec3 tint = vec3(2); // [colour]\n", "my.glsl:1: tint must be a colour"),
    ("uniform vec2 tint = vec2(1); // [colour]\n", "my.glsl:1: a colour must be a vec3 or a vec4"),
    ("uniform int border = 0; // [0, 1]\n", "my.glsl:1: the pass already has a setting named 'border'"),
    ('#include "other.glsl"\n', "my.glsl:1: a shader is one file")])
def test_a_faulty_file_is_named_with_its_line(program, text, message):
    assert message in program.error("run", np.ones((2, 2)), "-p", write(program, text), "-o", "out.npy")
    assert not (program.folder / "out.npy").exists()


def test_a_long_loop_is_right_or_refused(program):
    text = "#pragma reach(0)\nvec4 shade(ivec2 p) { vec4 n = vec4(0); while (n.r < 7e4) n += pixel(p); return n; }"
    done = subprocess.run(program.command("run", np.ones((1, 1)), "-p", write(program, text), "-o", "out.npy"),
                          cwd=program.folder, env=program.environment, capture_output=True, text=True)
    if done.returncode == 0:
        assert np.load(program.folder / "out.npy") == 70000
    else:
        assert "my.glsl: its loops run more often" in done.stderr


def test_bad_usage_and_files_that_cannot_be_read(program):
    command = ["run", np.ones((2, 2)), "-o", "out.npy", "-p"]
    assert "gain must be from -4 to 4" in program.error(*command, write(program, SHIFT) + ",gain=5", status=2)
    assert "Did you mean 'gain'" in program.error(*command, "shader:file=my.glsl,gian=1", status=2)
    assert "absent.glsl" in program.error(*command, "shader:file=absent.glsl")


def test_a_fifo_is_no_shader(program):
    os.mkfifo(program.folder / "pipe.glsl")
    assert "ordinary file" in program.error("run", np.ones((2, 2)), "-o", "out.npy", "-p", "shader:file=pipe.glsl")


def test_a_uniform_can_be_swept(program):
    pages = program.run(np.ones((2, 2)), write(program, SHIFT), flags=["--sweep", "shader.gain=1,3"])
    assert pages[:, 0, 0].tolist() == [1, 3]


def test_a_project_needs_consent_and_moves_with_its_shader(program):
    program.call("run", np.ones((2, 2)), "-p", write(program, SHIFT, "here/my.glsl") + ",gain=3", "-o", "here/made.npy")
    shutil.move(program.folder / "here", program.folder / "there")
    recipe = json.loads(next(program.folder.glob("there/made*.json")).read_text())["recipe"]
    assert recipe["chain"][0]["parameters"]["file"] == "my.glsl"
    command = ["run", np.ones((2, 2)), "--project", "there/made.npy"]
    assert "--allow-shaders" in program.error(*command, "-o", "out.npy")
    assert "--allow-shaders" in program.error(*command, "-p", "shader:file=there/my.glsl", "-o", "out.npy")
    assert np.allclose(program.array(*command, "--preset", "blur"), 1), "the preset takes the shader's place"
    assert (program.array(*command, "--allow-shaders") == 3).all()
    (program.folder / "there/my.glsl").unlink()
    assert "there/my.glsl" in program.error(*command, "--allow-shaders", "-o", "out.npy")


def test_resume_notices_a_changed_shader(program):
    np.save(program.folder / "in.npy", np.ones((2, 2)))
    command = ["run", "in.npy", "-p", write(program, SHIFT), "-o", "out.npy", "--resume"]
    program.call(*command)
    assert "already done" in program.call(*command).stderr
    write(program, SHIFT.replace("* pixel", "+ pixel"))
    assert "already done" not in program.call(*command).stderr
    assert (np.load(program.folder / "out.npy") == 3).all()
