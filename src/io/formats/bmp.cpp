#include <array>
#include <cstring>

#include "io/formats/readers.h"
#include "io/sources/adapters.h"
#include "io/sources/raster.h"

namespace tensorscope::io {
namespace {

enum class BmpCoding : std::uint32_t {
    plain = 0,
    runs_of_8 = 1,
    runs_of_4 = 2,
    masks = 3,
    masks_with_alpha = 6
};

struct BmpHeader {
    std::uint32_t data_offset = 0;
    Index width = 0;
    Index height = 0;
    bool top_down = false;
    int bits = 0;
    BmpCoding coding = BmpCoding::plain;
    /// Red, green, blue and alpha.
    std::array<std::uint32_t, 4> masks{};
    /// Blue, green, red, and in all but the oldest files a spare byte.
    std::string_view palette;
    std::size_t palette_step = 4;

    [[nodiscard]] bool has_runs() const {
        return coding == BmpCoding::runs_of_8 || coding == BmpCoding::runs_of_4;
    }
    [[nodiscard]] Index row_bytes() const { return ceil_div(width * bits, 32) * 4; }
};

void check_bmp_header(const Input& input, const BmpHeader& header) {
    using enum BmpCoding;
    const int bits = header.bits;
    const bool masked =
        (header.coding == masks || header.coding == masks_with_alpha) && (bits == 16 || bits == 32);
    const bool runs = (header.coding == runs_of_8 && bits == 8) || (header.coding == runs_of_4 && bits == 4);
    const bool packed = header.coding == plain && bits <= 32 &&
                        (bits == 24 || std::has_single_bit(static_cast<unsigned>(bits)));
    if (!masked && !runs && !packed) {
        input.fail("a BMP of {} bits a pixel with compression {} is not supported", bits,
                   static_cast<std::uint32_t>(header.coding));
    }
    input.require_decodable(header.width, header.height, 4, 1);
    // Two bytes make a run of at most 255 pixels, and skipping leaves only so much undrawn.
    const Index area = header.width * header.height;
    input.require_bytes(header.data_offset, runs ? std::max<Index>(0, area - (1 << 24)) / 128
                                                 : header.row_bytes() * header.height);
}

BmpHeader read_bmp_header(const Input& input, Cursor& cursor) {
    BmpHeader header;
    cursor.seek(10);
    header.data_offset = cursor.integer(4);
    const std::uint32_t size = cursor.integer(4);
    const int side_bytes = size == 12 ? 2 : 4;
    header.width = static_cast<std::int32_t>(cursor.integer(side_bytes));
    header.height = static_cast<std::int32_t>(cursor.integer(side_bytes));
    header.top_down = header.height < 0;
    header.height = std::abs(header.height);
    cursor.take(2);
    header.bits = static_cast<int>(cursor.integer(2));
    std::uint32_t colours = 0;
    if (size >= 40) {
        header.coding = static_cast<BmpCoding>(cursor.integer(4));
        cursor.take(12);
        colours = cursor.integer(4);
        cursor.take(4);
    }
    check_bmp_header(input, header);

    if (header.bits <= 8) {
        cursor.seek(14 + std::uint64_t{size});
        if (size == 12) header.palette_step = 3;
        const std::uint64_t room =
            header.data_offset - std::min<std::uint64_t>(header.data_offset, cursor.position());
        header.palette = cursor.take(std::min<std::uint64_t>(
            (colours != 0 ? colours : 1U << header.bits) * header.palette_step, room));
    } else if (header.coding != BmpCoding::plain) {
        const int count = size >= 56 || header.coding == BmpCoding::masks_with_alpha ? 4 : 3;
        for (int c = 0; c < count; ++c) header.masks[c] = cursor.integer(4);
    } else if (header.bits == 16) {
        header.masks = {0x7c00, 0x3e0, 0x1f, 0};
    } else {
        header.masks = {0xff0000, 0xff00, 0xff, 0};
    }
    return header;
}

/// A palette index for each pixel. Pixels that the runs skip get index 0.
std::string expand_bmp_runs(const Input& input, Cursor& cursor, const BmpHeader& header) {
    std::string indices(header.width * header.height, '\0');
    Index x = 0;
    Index y = 0;
    const auto put = [&](std::uint64_t index) {
        if (y >= header.height) input.fail("the BMP is damaged: its runs leave the image");
        // Some writers fill the padding at the end of a row too.
        if (x < header.width) indices[y * header.width + x] = static_cast<char>(index);
        ++x;
    };
    while (true) {
        const int count = cursor.byte();
        const char value = cursor.take(1)[0];
        const int code = static_cast<std::uint8_t>(value);
        if (count > 0) {
            for (int i = 0; i < count; ++i) put(packed_field(&value, i % (8 / header.bits), header.bits));
        } else if (code == 0) {
            x = 0;
            ++y;
        } else if (code == 1) {
            return indices;
        } else if (code == 2) {
            x += cursor.byte();
            y += cursor.byte();
        } else {
            const char* literal = cursor.take(ceil_div(code * header.bits, 16) * 2).data();
            for (int i = 0; i < code; ++i) put(packed_field(literal, i, header.bits));
        }
    }
}

Raster read_indexed_bmp(const Input& input, Cursor& cursor, const BmpHeader& header) {
    const std::string expanded = header.has_runs() ? expand_bmp_runs(input, cursor, header) : "";
    Raster raster{uint8_samples, header.width, header.height, 3};
    for (Index y = 0; y < header.height; ++y) {
        const char* indices =
            header.has_runs() ? &expanded[y * header.width] : cursor.take(header.row_bytes()).data();
        char* row = raster.add_row();
        for (Index x = 0; x < header.width; ++x) {
            const std::size_t entry =
                packed_field(indices, x, header.has_runs() ? 8 : header.bits) * header.palette_step;
            if (entry + 3 > header.palette.size())
                input.fail("the BMP is damaged: a pixel is not in its palette");
            for (int c = 0; c < 3; ++c) *row++ = header.palette[entry + 2 - c];
        }
    }
    merge_equal_colours(raster);
    return raster;
}

Raster read_masked_bmp(Cursor& cursor, const BmpHeader& header) {
    const bool alpha = header.masks[3] != 0;
    Raster raster{uint8_samples, header.width, header.height, alpha ? 4 : 3,
                  alpha ? ChannelRole::alpha : ChannelRole::value};
    for (const std::uint32_t mask : header.masks) {
        if (std::popcount(mask) > 8) raster.type = uint16_samples;
    }
    const auto full = static_cast<std::uint64_t>(raster.type.divisor(false));
    const int pixel_bytes = header.bits / 8;
    for (Index y = 0; y < header.height; ++y) {
        const std::string_view stored = cursor.take(header.row_bytes());
        char* row = raster.add_row();
        for (Index x = 0; x < header.width; ++x) {
            const std::uint64_t pixel = load_integer(stored.substr(x * pixel_bytes, pixel_bytes), false);
            for (Index c = 0; c < raster.channels; ++c, row += raster.type.bytes) {
                const std::uint64_t mask = header.masks[c];
                const std::uint64_t value = mask == 0 ? 0 : ((pixel & mask) * full + mask / 2) / mask;
                std::memcpy(row, &value, raster.type.bytes);
            }
        }
    }
    return raster;
}

}  // namespace

OpenedImage open_bmp(const InputPtr& input, const Params& options) {
    Cursor cursor(*input);
    const BmpHeader header = read_bmp_header(*input, cursor);
    cursor.seek(header.data_offset);
    Raster raster =
        header.bits <= 8 ? read_indexed_bmp(*input, cursor, header) : read_masked_bmp(cursor, header);
    const FileFacts facts = basic_facts("BMP", raster.type);
    return single_page(facts, reorient(raster_source(std::move(raster), options.flag("raw")),
                                       header.top_down ? Origin::top_left : Origin::bottom_left));
}

}  // namespace tensorscope::io
