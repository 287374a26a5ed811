// Radiance's RGBE pictures.
#include <cmath>
#include <cstring>

#include "core/text.h"
#include "io/formats/readers.h"
#include "io/sources/adapters.h"
#include "io/sources/raster.h"

namespace tensorscope::io {
namespace {

std::string_view read_hdr_line(Cursor& cursor) {
    const std::string_view line = cursor.take(cursor.rest().find('\n'));
    cursor.take(1);
    return trim(line);
}

/// From a line such as "-Y 480 +X 640", which gives the rows' direction and number, then the columns'.
Origin read_hdr_size(const Input& input, std::string_view line, Raster& raster) {
    constexpr std::string_view directions[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                               "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    std::vector<std::string_view> words = split(line, ' ');
    std::erase(words, "");
    for (int i = 0; i < 8 && words.size() == 4; ++i) {
        if (fmt::format("{}{}", words[0], words[2]) != directions[i]) continue;
        raster.height = parse_integer(words[1]).value_or(0);
        raster.width = parse_integer(words[3]).value_or(0);
        return static_cast<Origin>(i + 1);
    }
    input.fail("the HDR header's size is damaged");
}

/// Each of a pixel's four bytes has its own runs.
void read_hdr_runs(const Input& input, Cursor& cursor, std::string& row) {
    const std::size_t width = row.size() / 4;
    if (load_integer(cursor.take(4).substr(2), true) != width)
        input.fail("the HDR is damaged: a row has the wrong length");
    for (std::size_t c = 0; c < 4; ++c) {
        for (std::size_t x = 0; x < width;) {
            const std::size_t code = cursor.byte();
            const bool repeats = code > 128;
            const std::size_t count = repeats ? code - 128 : code;
            if (count == 0 || count > width - x) input.fail("the HDR is damaged: a run leaves its row");
            const std::string_view values = cursor.take(repeats ? 1 : count);
            for (std::size_t i = 0; i < count; ++i) row[4 * x++ + c] = values[repeats ? 0 : i];
        }
    }
}

/// Whole pixels, where (1, 1, 1, n) repeats the one before, and several such give a longer count.
void read_hdr_pixels(const Input& input, Cursor& cursor, std::string& row) {
    int shift = 0;
    for (std::size_t at = 0; at < row.size();) {
        const std::string_view pixel = cursor.take(4);
        if (!pixel.starts_with("\1\1\1")) {
            at += pixel.copy(&row[at], 4);
            shift = 0;
            continue;
        }
        const std::uint64_t count = load_integer(pixel.substr(3), false) << shift;
        if (at == 0 || shift > 16 || 4 * count > row.size() - at)
            input.fail("the HDR is damaged: a run leaves its row");
        for (std::uint64_t i = 0; i < count; ++i, at += 4) std::memcpy(&row[at], &row[at - 4], 4);
        shift += 8;
    }
}

}  // namespace

OpenedImage open_hdr(const InputPtr& input, const Params&) {
    Cursor cursor(*input);
    bool xyz = false;
    for (std::string_view line = read_hdr_line(cursor); !line.empty(); line = read_hdr_line(cursor)) {
        xyz |= line == "FORMAT=32-bit_rle_xyze";
    }
    Raster raster{.type = float32_samples, .channels = 3};
    const Origin origin = read_hdr_size(*input, read_hdr_line(cursor), raster);
    input->require_decodable(raster.width, raster.height, 3, 4);
    // Eight bytes make a run of at most 127 pixels.
    input->require_bytes(cursor.position(), raster.width * raster.height / 16);

    std::string rgbe(4 * raster.width, '\0');
    for (Index y = 0; y < raster.height; ++y) {
        const std::string_view next = cursor.rest();
        const bool runs = raster.width >= 8 && raster.width < 32768 && next.size() > 2 &&
                          next.starts_with("\2\2") && (next[2] & 128) == 0;
        (runs ? read_hdr_runs : read_hdr_pixels)(*input, cursor, rgbe);
        char* row = raster.add_row();
        for (std::size_t at = 0; at < rgbe.size(); at += 4) {
            const int exponent = static_cast<std::uint8_t>(rgbe[at + 3]);
            const float unit = exponent == 0 ? 0 : std::ldexp(1.0F, exponent - 136);
            for (std::size_t c = 0; c < 3; ++c, row += sizeof(float)) {
                const float value = static_cast<float>(static_cast<std::uint8_t>(rgbe[at + c])) * unit;
                std::memcpy(row, &value, sizeof value);
            }
        }
    }
    const SourcePtr source = reorient(raster_source(std::move(raster), true), origin);
    return single_page(basic_facts("Radiance HDR", float32_samples),
                       xyz ? with_channels(source, {{"X"}, {"Y"}, {"Z"}}) : source);
}

}  // namespace tensorscope::io
