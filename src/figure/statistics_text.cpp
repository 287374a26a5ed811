#include "figure/statistics_text.h"

#include <fmt/core.h>

namespace tensorscope::figure {

std::string fixed_text(double value, int decimals, std::string_view unit) {
    if (!std::isfinite(value)) return "–";
    const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
    const bool negative = value < 0 && digits.find_first_not_of("0.") != std::string::npos;
    return fmt::format("{}{}{}", negative ? "−" : "", digits, unit);
}

std::string region_label(const std::string& name) {
    return name.empty() ? "Whole image" : name;
}

std::string mean_text(const analysis::RegionStatistics& region) {
    const std::string mean = fixed_text(region.mean, 1, "°");
    return region.confidence
               ? fmt::format("{} ± {}", mean, fixed_text(region.confidence->mean_margin, 1, "°"))
               : mean;
}

std::string order_text(const analysis::RegionStatistics& region) {
    if (!region.confidence) return fixed_text(region.order, 3);
    return fmt::format("{} ({}–{})", fixed_text(region.order, 2), fixed_text(region.confidence->order.low, 2),
                       fixed_text(region.confidence->order.high, 2));
}

std::string peak_text(const analysis::Peak& peak) {
    return fmt::format("{}, SD {}, {}", fixed_text(peak.angle, 1, "°"), fixed_text(peak.spread(), 1, "°"),
                       fixed_text(100 * peak.share, 0, "%"));
}

}  // namespace tensorscope::figure
