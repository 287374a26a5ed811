#pragma once

#include <string>
#include <string_view>

#include "analysis/statistics.h"

// Measured numbers as figures and the window spell them.
namespace tensorscope::figure {

/// With a true minus sign, and a dash for what is undefined.
std::string fixed_text(double value, int decimals, std::string_view unit = {});
/// The region's name, or words for the whole image.
std::string region_label(const std::string& name);
std::string mean_text(const analysis::RegionStatistics& region);
std::string order_text(const analysis::RegionStatistics& region);
/// Its angle, spread and share.
std::string peak_text(const analysis::Peak& peak);

}  // namespace tensorscope::figure
