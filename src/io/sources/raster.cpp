#include "io/sources/raster.h"

#include "io/sources/adapters.h"
#include "io/sources/array_source.h"

namespace tensorscope::io {

char* Raster::add_row() {
    if (bytes.empty()) bytes.reserve(row_bytes() * height);
    bytes.resize(bytes.size() + row_bytes());
    return bytes.data() + bytes.size() - row_bytes();
}

SourcePtr raster_source(Raster raster, bool raw) {
    const auto input = std::make_shared<const Input>("a decoded image", std::move(raster.bytes));
    return with_channels(
        array_source(input, {raster.type, raster.width, raster.height, raster.channels}, raw),
        default_channels(static_cast<int>(raster.channels), raster.last_channel));
}

void merge_equal_colours(Raster& raster) {
    std::string& bytes = raster.bytes;
    for (std::size_t at = 0; at < bytes.size(); at += raster.channels) {
        if (bytes[at] != bytes[at + 1] || bytes[at] != bytes[at + 2]) return;
    }
    std::size_t kept = 0;
    for (std::size_t at = 0; at < bytes.size(); at += raster.channels) {
        for (Index c = 2; c < raster.channels; ++c) bytes[kept++] = bytes[at + c];
    }
    bytes.resize(kept);
    raster.channels -= 2;
}

}  // namespace tensorscope::io
