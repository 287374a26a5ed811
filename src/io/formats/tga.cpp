#include "io/formats/readers.h"
#include "io/sources/adapters.h"
#include "io/sources/raster.h"

namespace tensorscope::io {
namespace {

struct TgaHeader {
    static constexpr std::size_t size = 18;
    enum Kind { indexed = 1, colour = 2, grey = 3 };

    explicit TgaHeader(std::string_view bytes) {
        const auto field = [&](std::size_t offset, std::size_t length) {
            return static_cast<int>(load_integer(bytes.substr(offset, length), false));
        };
        id_length = field(0, 1);
        has_palette = field(1, 1);
        kind = field(2, 1) & ~8;
        has_runs = (field(2, 1) & 8) != 0;
        first_entry = field(3, 2);
        entries = field(5, 2);
        entry_bits = field(7, 1);
        width = field(12, 2);
        height = field(14, 2);
        bits = field(16, 1);
        descriptor = field(17, 1);
    }

    [[nodiscard]] int colour_bits() const { return kind == indexed ? entry_bits : bits; }
    [[nodiscard]] Origin origin() const {
        constexpr Origin corners[] = {Origin::bottom_left, Origin::bottom_right, Origin::top_left,
                                      Origin::top_right};
        return corners[(descriptor >> 4) & 3];
    }

    int id_length, has_palette, kind, first_entry, entries, entry_bits, width, height, bits, descriptor;
    bool has_runs;
};

/// Writes one pixel from its stored form: grey or BGR with optional alpha, or 5 bits a colour.
void put_tga_pixel(std::string_view stored, bool grey, char* to) {
    if (grey) {
        stored.copy(to, stored.size());
    } else if (stored.size() == 2) {
        const std::uint64_t packed = load_integer(stored, false);
        for (int c = 0; c < 3; ++c) to[c] = static_cast<char>((packed >> (10 - 5 * c)) & 31);
    } else {
        stored.copy(to, stored.size());
        std::swap(to[0], to[2]);
    }
}

/// Many writers leave the alpha byte of an opaque image at 0 and declare no alpha bits.
void fill_unused_tga_alpha(Raster& raster) {
    for (std::size_t at = raster.channels - 1; at < raster.bytes.size(); at += raster.channels) {
        if (raster.bytes[at] != 0) return;
    }
    for (std::size_t at = raster.channels - 1; at < raster.bytes.size(); at += raster.channels)
        raster.bytes[at] = '\xff';
}

}  // namespace

bool looks_like_tga(std::string_view head) {
    if (head.size() < TgaHeader::size) return false;
    const TgaHeader header(head);
    if (header.has_palette > 1 || header.width == 0 || header.height == 0 || header.descriptor >= 64)
        return false;
    const bool one_or_two_bytes = header.bits == 8 || header.bits == 16;
    if (header.kind == TgaHeader::grey) return one_or_two_bytes;
    const int bits = header.colour_bits();
    if (bits != 15 && bits != 16 && bits != 24 && bits != 32) return false;
    return header.kind == TgaHeader::colour ||
           (header.kind == TgaHeader::indexed && header.has_palette == 1 && one_or_two_bytes);
}

OpenedImage open_tga(const InputPtr& input, const Params& options) {
    Cursor cursor(*input);
    const TgaHeader header(cursor.take(TgaHeader::size));
    cursor.take(header.id_length);
    const Index entry_bytes = ceil_div(header.entry_bits, 8);
    const std::string_view palette = cursor.take(header.has_palette * header.entries * entry_bytes);

    const bool grey = header.kind == TgaHeader::grey;
    const Index pixel_bytes = ceil_div(header.bits, 8);
    Raster raster{uint8_samples, header.width, header.height, ceil_div(header.colour_bits(), 8)};
    if (!grey && raster.channels == 2) {
        raster.channels = 3;
        raster.type.maximum = 31;
    }
    if (raster.channels % 2 == 0) raster.last_channel = ChannelRole::alpha;
    input->require_decodable(raster.width, raster.height, raster.channels, 1);
    input->require_bytes(cursor.position(),
                         raster.width * raster.height * pixel_bytes / (header.has_runs ? 128 : 1));

    std::string_view pixel;
    int packet = 0;
    int left_in_packet = 0;
    for (Index y = 0; y < raster.height; ++y) {
        char* row = raster.add_row();
        for (Index x = 0; x < raster.width; ++x) {
            const bool starts_packet = header.has_runs && left_in_packet-- == 0;
            if (starts_packet) {
                packet = cursor.byte();
                left_in_packet = packet & 127;
            }
            if (starts_packet || packet < 128) pixel = cursor.take(pixel_bytes);
            std::string_view colour = pixel;
            if (header.kind == TgaHeader::indexed) {
                const Index entry = static_cast<Index>(load_integer(pixel, false)) - header.first_entry;
                if (entry < 0 || entry >= header.entries)
                    input->fail("the TGA is damaged: a pixel is not in its palette");
                colour = palette.substr(entry * entry_bytes, entry_bytes);
            }
            put_tga_pixel(colour, grey, row + x * raster.channels);
        }
    }
    if (raster.last_channel == ChannelRole::alpha && (header.descriptor & 15) == 0)
        fill_unused_tga_alpha(raster);
    if (header.kind == TgaHeader::indexed) merge_equal_colours(raster);
    const FileFacts facts = basic_facts("TGA", raster.type);
    return single_page(facts,
                       reorient(raster_source(std::move(raster), options.flag("raw")), header.origin()));
}

}  // namespace tensorscope::io
