#pragma once

#include <optional>

#include "io/image_file.h"
#include "project/json.h"
#include "project/planes.h"

namespace tensorscope::project {

/// An image and the passes that make the reference from it. A plain file has none.
struct PinnedReference {
    io::Path path;
    Params open{io::open_schema()};
    Params plane{plane_schema()};
    Chain chain;

    bool operator==(const PinnedReference&) const = default;
};

/// The settings of the Compare, Sweep and Packing panels.
struct ExploreSection {
    ExploreSection();

    /// With none, the result is compared with the chain's input.
    std::optional<PinnedReference> reference;
    /// The result as the other engine computes it takes the place of `reference`.
    bool other_engine = false;
    /// "difference" (signed, absolute or relative), "amplify" and "data_range".
    Params comparison;

    /// "across" and "down", each a name such as "gaussian.sigma" or empty; "across_values" and "down_values";
    /// "statistic" and "rate". Names, unlike places, survive changes to the rest of the chain.
    Params sweep;

    /// "source" (counting, image or file), "shape", "show" (values or loss) and "max_texture".
    Params packing;
    /// A .npy array, or else a raw dump that is read as `dump` says.
    io::Path tensor_file;
    /// Over analysis::dump_schema().
    Params dump;

    bool operator==(const ExploreSection&) const = default;
};

Json section_to_json(const ExploreSection& section, const JsonFile& file);
void read_section(const Json& json, ExploreSection& section, JsonFile& file);

}  // namespace tensorscope::project
