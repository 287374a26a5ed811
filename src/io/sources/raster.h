#pragma once

#include <string>

#include "core/image_source.h"
#include "io/sample_type.h"

namespace tensorscope::io {

/// A decoded image: interleaved and tightly packed, from the top down.
struct Raster {
    SampleType type;
    Index width = 0;
    Index height = 0;
    Index channels = 1;
    ChannelRole last_channel = ChannelRole::value;
    std::string bytes;

    [[nodiscard]] Index row_bytes() const { return width * channels * type.bytes; }
    /// Adds a row of zeros. Growing as the data arrives keeps a false claim of size from taking memory.
    char* add_row();
};

SourcePtr raster_source(Raster raster, bool raw);

/// Keeps one of the three colours of an 8-bit raster if they are equal everywhere, as with a grey palette.
void merge_equal_colours(Raster& raster);

}  // namespace tensorscope::io
