#include "ui/features/orientation/distribution_view.h"

#include <fmt/core.h>

#include "figure/display.h"
#include "figure/field_marks.h"
#include "figure/orientation_plots.h"
#include "figure/statistics_text.h"
#include "ui/imgui_painter.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

using analysis::RegionStatistics;
using figure::fixed_text;

struct SummaryColumn {
    const char* heading;
    const char* help;
    double (*value)(const RegionStatistics&);
    int decimals;
    const char* unit;
    const char* widest;
};

constexpr std::array<SummaryColumn, 6> summary_columns{{
    {"Mean", "The circular mean of the pixels' orientations.",
     [](const RegionStatistics& r) { return r.mean; }, 1, "°", "−00.0°"},
    {"Order", "0 for no alignment, 1 for parallel fibres.", [](const RegionStatistics& r) { return r.order; },
     3, "", "0.000"},
    {"SD", "The circular standard deviation.",
     [](const RegionStatistics& r) { return analysis::circular_spread(r.order); }, 1, "°", "00.0°"},
    {"Dominant", "The direction of the mean tensor: OrientationJ's Dominant Direction.",
     [](const RegionStatistics& r) { return r.orientation; }, 1, "°", "−00.0°"},
    {"Coherence", "The mean coherence of the pixels that vote.",
     [](const RegionStatistics& r) { return r.mean_coherence; }, 3, "", "0.000"},
    {"Pixels", "How many entered the distribution.", [](const RegionStatistics& r) { return r.valid_pixels; },
     0, "", "000000000"},
}};

std::vector<std::pair<std::string, std::string>> detail_lines(std::span<const RegionStatistics> plotted,
                                                              const Params& settings) {
    if (plotted.size() > 1) return {{"Details", "select a region"}};
    const RegionStatistics& region = plotted[0];
    std::vector<std::pair<std::string, std::string>> lines;
    if (region.confidence) {
        lines.emplace_back(
            "95% CI", fmt::format("{}, order {}", figure::mean_text(region), figure::order_text(region)));
    } else if (settings.flag("interval")) {
        lines.emplace_back("95% CI", "too few blocks in this region");
    }
    if (!region.fit) {
        lines.emplace_back("Pixels", fmt::format("{:.0f} of {:.0f}, coherence {}", region.valid_pixels,
                                                 region.pixels, fixed_text(region.mean_coherence, 2)));
        return lines;
    }
    for (std::size_t i = 0; i < region.fit->peaks.size(); ++i) {
        lines.emplace_back(fmt::format("Peak {}", i + 1), figure::peak_text(region.fit->peaks[i]));
    }
    lines.emplace_back("Fit", fmt::format("R² {}, background {}", fixed_text(region.fit->goodness, 3),
                                          fixed_text(100 * region.fit->background, 0, "%")));
    return lines;
}

double highlighted_share(std::span<const RegionStatistics> regions, const analysis::AngleRange& range) {
    double inside = 0;
    double all = 0;
    for (const RegionStatistics& region : regions) {
        for (int bin = 0; bin < analysis::angle_bins; ++bin) {
            all += region.distribution.weight[bin];
            if (range.contains(analysis::bin_angle(bin))) inside += region.distribution.weight[bin];
        }
    }
    return inside / all;
}

void add_highlight_guides(figure::Plot& plot, const analysis::AngleRange& range, double share) {
    const figure::Ink ink = ink_of(theme().text);
    plot.title = fmt::format("{} to {}: {}", fixed_text(analysis::wrap_orientation(range.from + 0.5), 0, "°"),
                             fixed_text(analysis::wrap_orientation(range.to - 0.5), 0, "°"),
                             fixed_text(100 * share, 1, "%"));
    for (const double turn : {-180, 0, 180}) {
        const double from = std::max(range.from + turn, -90.0);
        const double to = std::min(range.to + turn, 90.0);
        if (from < to) plot.guides.push_back({.from = from, .to = to, .ink = ink});
    }
}

/// As many of the columns as fit in `row`, from the right, each with its text. Returns what is left for
/// names.
Box draw_summary_cells(const Box& row, const std::function<void(const SummaryColumn&, const Box&)>& cell) {
    std::vector<double> widths;
    double used = 0;
    for (const SummaryColumn& column : summary_columns) {
        const double width = std::max(text_width(column.heading), text_width(column.widest)) + px(8);
        if (used + width > row.width - px(92)) break;
        used += widths.emplace_back(width);
    }
    double x = row.right() - used - px(4);
    for (std::size_t c = 0; c < widths.size(); x += widths[c++])
        cell(summary_columns[c], {x, row.y, widths[c], row.height});
    return {row.x, row.y, row.width - used - px(4), row.height};
}

}  // namespace

DistributionView::DistributionView(MeasureState& state)
    : state_(state), measured_(state.services.jobs, "orientation/statistics") {}

void DistributionView::request() {
    const FieldSourcePtr& source = state_.source;
    const std::optional<int> live = source->live_level(true);
    const bool previewed = measured_.answered() && measured_.answered()->source == source;
    const bool exact =
        previewed && (measured_.answered()->level == 0 || !state_.services.workspace.dragging());
    const int level = exact ? 0 : live.value_or(0);
    measured_.request({source, level}, live == level ? Priority::live : Priority::analysis,
                      [source, level](Evaluator& evaluator, Job& job) {
                          Params settings = source->settings();
                          if (level > 0) settings.reset("block");
                          Regions regions = analysis::measure_regions(
                              evaluator, source->field(evaluator, job, level), settings, true, job);
                          for (RegionStatistics& region : regions) {
                              region.pixels = std::ldexp(region.pixels, 2 * level);
                              region.valid_pixels = std::ldexp(region.valid_pixels, 2 * level);
                          }
                          return regions;
                      });
}

std::string DistributionView::status() const {
    const bool preview = measured_.answered() && measured_.answered()->level > 0;
    const bool slow = state_.source && state_.source->live_level(true) != 0;
    if (!slow || measured_.is_current() || state_.services.workspace.dragging())
        return preview ? "Preview" : "";
    return fmt::format("{}easuring {:.0f}%", preview ? "Preview; m" : "M", 100 * measured_.progress());
}

void DistributionView::draw() {
    request();
    if (!measured_.error().empty()) return paragraph(measured_.error(), theme().error);
    if (!measured_.result()) return;
    const Regions& regions = *measured_.result();
    const Params& settings = measured_.answered()->source->settings();
    std::span<const RegionStatistics> plotted = regions;
    if (state_.selected && *state_.selected < regions.size()) plotted = plotted.subspan(*state_.selected, 1);
    const figure::Distributions shown{plotted, settings.number("reference"),
                                      figure::chosen_wheel(state_.services.workspace.document().display)};

    const Point room = point(ImGui::GetContentRegionAvail());
    const double table_width = std::min(std::clamp<double>(0.4 * room.x, px(316), px(500)), room.x / 2);
    // A rose too small to read leaves its room to the histogram.
    const double rose_room = std::min(room.y + px(12), 0.36 * (room.x - table_width));
    const double rose_width = std::min(rose_room, room.y) < px(90) ? 0 : rose_room;
    const figure::PlotStyle style = window_plot_style();
    figure::Plot plot = figure::histogram_plot(shown, style);
    plot.legend = false;
    if (plot.series[0].name.empty()) plot.series[0].name = "% per degree";
    if (room.x < px(900)) plot.y.label = "%";
    if (state_.highlight)
        add_highlight_guides(plot, *state_.highlight, highlighted_share(plotted, *state_.highlight));
    draw_histogram(plot, {room.x - table_width - rose_width, room.y});

    if (rose_width > 0) {
        ImGui::SameLine(0, 0);
        ImGui::Dummy(vec(rose_width, room.y));
        tooltip(
            "The same distribution as a rose. Each sector points along its fibres, and its area is their "
            "share.");
        ImGuiPainter painter(ImGui::GetWindowDrawList());
        figure::paint_rose(painter, shown, item_box(), style);
    }

    ImGui::SameLine(0, px(6));
    ImGui::BeginGroup();
    const auto details = detail_lines(plotted, settings);
    const float details_height = static_cast<float>(details.size()) * px(17);
    const float needed = static_cast<float>(regions.size() + 1) * px(20) + px(6);
    draw_table(regions, std::clamp(static_cast<float>(room.y) - details_height, px(40), needed));
    const Box table = item_box();
    for (std::size_t i = 0; i < details.size(); ++i) {
        const double y = table.bottom() + static_cast<double>(i) * px(17);
        draw_text({table.x + px(4), y, px(52), px(17)}, details[i].first, theme().muted);
        draw_text({table.x + px(58), y, table.width - px(58), px(17)}, details[i].second, theme().text);
    }
    ImGui::EndGroup();
    report_number("orientation/level", measured_.answered()->level);
}

void DistributionView::draw_histogram(const figure::Plot& plot, const Point& size) {
    histogram_.draw(
        "histogram", plot,
        {.size = size, .left_drag_pans = false, .services = &state_.services, .export_name = "histogram"});

    const double angle = std::round(histogram_.pointer().x);
    if (ImGui::IsItemClicked()) {
        range_start_ = std::clamp(angle, -90.0, 90.0);
        state_.highlight.reset();
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(3))) {
        // Dragging past either end carries on round the other.
        const double end = std::clamp(angle, range_start_ - 179, range_start_ + 179);
        state_.highlight = {std::min(range_start_, end) - 0.5, std::max(range_start_, end) + 0.5};
    }
}

void DistributionView::draw_table(const Regions& regions, float height) {
    ImGui::BeginChild("table", {0, height});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    const ImVec2 row_size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), px(20));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    ImGui::Dummy(row_size);
    const Box head = item_box();
    const char* help = "";
    const Box corner = draw_summary_cells(head, [&](const SummaryColumn& column, const Box& box) {
        draw_text(box, column.heading, theme().muted, figure::Align::end);
        if (box.contains(point(ImGui::GetMousePos()))) help = column.help;
    });
    tooltip(help);
    draw_text(corner.grown(-px(4)), "Region", theme().muted);
    list.AddLine(vec(head.x, head.bottom() - 1), vec(head.right(), head.bottom() - 1), theme().line);
    for (std::size_t i = 0; i < regions.size(); ++i) {
        const Scope scope(i);
        const bool named = !regions[i].name.empty();
        if (ImGui::InvisibleButton("row", row_size) && named)
            state_.selected = state_.selected == i ? std::nullopt : std::optional(i);
        if (!ImGui::IsItemVisible()) continue;
        report_item("row");
        const Box row = item_box();
        if (named && (state_.selected == i || ImGui::IsItemHovered())) {
            list.AddRectFilled(top_left(row), bottom_right(row),
                               state_.selected == i ? theme().accent_wash : theme().control, px(3));
        }
        const Box name = draw_summary_cells(row, [&](const SummaryColumn& column, const Box& box) {
            draw_text(box, fixed_text(column.value(regions[i]), column.decimals, column.unit), theme().text,
                      figure::Align::end);
        });
        for (const SummaryColumn& column : summary_columns)
            report_number(fmt::format("orientation/{}/{}", i, column.heading), column.value(regions[i]));
        const double indent = px(named ? 16 : 4);
        if (named)
            ImGuiPainter(&list).fill_circle({name.x + px(8), name.centre().y}, px(4), figure::roi_ink(i));
        draw_text({name.x + indent, name.y, name.width - indent, name.height},
                  figure::region_label(regions[i].name), theme().text);
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

}  // namespace tensorscope::ui
