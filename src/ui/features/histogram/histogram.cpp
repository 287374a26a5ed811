#include <algorithm>
#include <bit>

#include "analysis/channel_statistics.h"
#include "core/text.h"
#include "figure/legend.h"
#include "ui/feature.h"
#include "ui/plot_widget.h"
#include "ui/services/actions.h"
#include "ui/services/engines.h"
#include "ui/services/latest.h"
#include "ui/services/layout.h"
#include "ui/services/preferences.h"
#include "ui/services/workspace.h"
#include "ui/view/view.h"
#include "ui/widgets/columns.h"
#include "ui/widgets/number_table.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

constexpr const char* histogram_tab = "Histogram";
constexpr const char* log_counts_key = "histogram.log";
constexpr double shown_histogram_bins = 256;

struct ValueSurvey {
    ImageInfo info;
    std::vector<analysis::ChannelStatistics> statistics;
    std::vector<analysis::Histogram> histograms;
};

ValueSurvey survey_values(const NodePtr& node, Evaluator& evaluator, Job& job) {
    ValueSurvey survey{node->info, analysis::channel_statistics(evaluator, node, job)};
    survey.histograms = analysis::channel_histograms(evaluator, node, survey.statistics, job);
    return survey;
}

/// With about `shown_histogram_bins` in `span`.
figure::Series histogram_series(const analysis::Histogram& fine, const Interval& span) {
    const double factor = std::clamp((span.high - span.low) / fine.width / shown_histogram_bins, 1.0, 16.0);
    const analysis::Histogram histogram = fine.merged(std::bit_floor(static_cast<std::size_t>(factor)));
    figure::Series series{
        .kind = figure::SeriesKind::step, .bar_width = histogram.width, .weight = 0.7, .filled = true};
    for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
        series.x.push_back(histogram.first + (static_cast<double>(i) + 0.5) * histogram.width);
        series.y.push_back(static_cast<double>(histogram.counts[i]));
    }
    return series;
}

void report_histogram_counts(const figure::Series& series) {
    std::string counts;
    for (const double count : series.y) counts += format_number(count) + " ";
    report_text("histogram.counts", counts);
}

class HistogramFeature final : public Feature {
public:
    explicit HistogramFeature(Services& services) : services_(services), survey_(services.jobs, "histogram") {
        services.layout.add_tab({histogram_tab, "The values of what is shown, and the range that is coloured",
                                 320, [this] { draw(); }});
        services.actions.add({"Show the histogram", "Explore", 310, "H",
                              "With each channel's statistics, and its NaN and Inf",
                              [&services] { services.layout.show(histogram_tab); }});
    }

    void update() override {
        const std::optional<Shown> shown = services_.view.result();
        if (!shown || !services_.layout.is_visible(histogram_tab)) return survey_.pause();
        wanted_ = {shown->node()->key, services_.engines.kind()};
        if (services_.workspace.dragging() && !survey_.is_current()) return;
        survey_.request(wanted_, Priority::analysis, std::bind_front(survey_values, shown->node()));
    }

private:
    using Key = std::pair<std::uint64_t, EngineKind>;

    [[nodiscard]] Params& settings() const { return services_.workspace.document().display; }

    void draw() {
        if (!services_.workspace.plan()) return paragraph("Open an image to see its values.");
        if (!survey_.result()) return paragraph(survey_.error().empty() ? "Counting…" : survey_.error());
        const ValueSurvey& survey = *survey_.result();
        if (std::exchange(plotted_, survey.info.channels) != survey.info.channels) plot_.fit();
        // Resolved here, so that the channels are those of the survey even while the view is ahead of it.
        figure::Display display = figure::resolve_display(settings(), {&survey.info, nullptr});
        if (settings().text("range") != "manual") display.range = services_.view.picture().display().range;

        TabColumns{survey.info.channel_count() > 1 ? 390.0F : 330.0F, 260, false}.draw(
            [&](float height) { draw_plot(survey, display, height); },
            [&] {
                draw_statistics(survey, display);
                draw_options(display);
            });
    }

    [[nodiscard]] figure::Plot make_plot(const ValueSurvey& survey, const figure::Display& display) const {
        const bool rgb = display.kind == figure::Display::Kind::rgb;
        const bool log = services_.preferences.flag(log_counts_key, false);
        figure::Plot plot{.x = {.label = rgb || survey.info.channel_count() == 1 ? "value" : display.label,
                                .degrees = display.is_angle},
                          .y = {.label = "pixels",
                                .scale = log ? figure::AxisScale::log : figure::AxisScale::linear,
                                .low = log ? 0.5 : 0},
                          .legend = false};
        for (std::size_t i = 0; i < (rgb ? 3 : 1); ++i) {
            const int channel = display.channels[i];
            if (channel < 0) continue;
            const analysis::Histogram& histogram = survey.histograms[channel];
            figure::Series& series = plot.series.emplace_back(
                histogram_series(histogram, plot_.zoom() ? plot_.zoom()->x : histogram.span()));
            series.name = survey.info.channels[channel].name;
            if (rgb) series.ink = figure::rgb_inks[i];
            if (log) std::ranges::replace(series.y, 0.0, 0.1);
        }
        return plot;
    }

    void draw_plot(const ValueSurvey& survey, const figure::Display& display, float height) {
        const bool has_range = display.kind != figure::Display::Kind::survey;
        const double scale = display.file_scale;
        const std::array<double, 2> ends{display.range.low * scale, display.range.high * scale};
        const figure::Plot plot = make_plot(survey, display);
        if (reporting()) report_histogram_counts(plot.series[0]);
        const std::optional<std::size_t> near = has_range ? handle_near_pointer(ends) : std::nullopt;
        plot_.draw("plot", plot,
                   {.size = {0, height},
                    .left_drag_pans = !held_,
                    .frozen = held_.has_value(),
                    .readout = !near,
                    .services = &services_,
                    .export_name = "histogram"});
        if (!has_range) return;
        const bool hovered = ImGui::IsItemHovered();
        if (ImGui::IsItemActivated() && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) held_ = near;
        if (!ImGui::IsItemActive()) held_.reset();
        if (held_ || (near && hovered)) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        if (near && !held_)
            tooltip("Drag to set the " + settings().spec(*near == 0 ? "min" : "max").label +
                    " of the display range");
        if (held_ && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) move_handle(ends, scale);
        for (std::size_t end = 0; end < 2; ++end)
            draw_handle(end, ends[end], held_ == end || (hovered && near == end));
    }

    /// An end that lies outside the plot waits at its edge.
    [[nodiscard]] double handle_x(double value) const {
        const figure::PlotFrame& frame = plot_.frame();
        return std::round(std::clamp(frame.to_painter({value, 1}).x, frame.area.x, frame.area.right()));
    }

    [[nodiscard]] std::optional<std::size_t> handle_near_pointer(const std::array<double, 2>& ends) const {
        const double x = ImGui::GetIO().MousePos.x;
        const double to_low = std::abs(handle_x(ends[0]) - 1 - x);
        const double to_high = std::abs(handle_x(ends[1]) + 1 - x);
        if (std::min(to_low, to_high) > px(8)) return std::nullopt;
        return to_low < to_high ? 0 : 1;
    }

    void move_handle(std::array<double, 2> ends, double scale) {
        const Interval& axis = plot_.frame().range.x;
        const double gap = (axis.high - axis.low) / 500;
        const double value = std::clamp(plot_.pointer().x, axis.low, axis.high);
        ends[*held_] = held_ == 0 ? std::min(value, ends[1] - gap) : std::max(value, ends[0] + gap);
        figure::set_manual_range(settings(), {ends[0] / scale, ends[1] / scale});
    }

    void draw_handle(std::size_t end, double value, bool lit) const {
        const Box& area = plot_.frame().area;
        const double x = handle_x(value);
        ImDrawList& list = *ImGui::GetWindowDrawList();
        list.AddRectFilled(vec(end == 0 ? area.x : x, area.y),
                           vec(end == 0 ? x : area.right(), area.bottom()),
                           with_opacity(theme().panel, 0.55F));
        const ImU32 colour = lit ? theme().text : theme().muted;
        list.AddRectFilled(vec(x, area.y), vec(x + px(1), area.bottom()), colour);
        const Box grip{x - px(3), area.y, px(7), px(18)};
        list.AddRectFilled(top_left(grip), bottom_right(grip), colour, px(3));
        report_box(end == 0 ? "min" : "max", grip);
    }

    void draw_statistics(const ValueSurvey& survey, const figure::Display& display) {
        NumberTable table{.headings = {"Channel", "Min", "Max", "Mean", "SD", "NaN", "Inf"},
                          .stale = survey_.answered() != wanted_};
        const int count = survey.info.channel_count();
        if (display.kind == figure::Display::Kind::mapped && count > 1) table.selected = display.channels[0];
        for (int c = 0; c < count; ++c) {
            const analysis::ChannelStatistics& found = survey.statistics[c];
            std::vector<std::string>& row = table.rows.emplace_back(1, survey.info.channels[c].name);
            for (const double value : {found.min, found.max, found.mean, found.deviation}) {
                const double number = value * analysis::file_scale_of(survey.info, c);
                row.push_back(
                    std::isnan(number) ? "–" : figure::short_number(number, std::abs(number) < 0.01 ? 2 : 4));
            }
            row.push_back(std::to_string(found.nan));
            row.push_back(std::to_string(found.infinite));
            if (reporting()) report_text("histogram." + row[0], join(std::span(row).subspan(1), " "));
        }
        const auto row =
            draw_number_table(table, count > 1 ? "Click to show this channel alone, and again for all"
                                               : "In the file's own numbers");
        if (!row || count == 1) return;
        figure::choose_channel(settings(), survey.info,
                               row == table.selected ? std::nullopt : std::optional(static_cast<int>(*row)));
        plot_.fit();
    }

    void draw_options(const figure::Display& display) {
        ImGui::Dummy({0, px(4)});
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(6));
        bool log = services_.preferences.flag(log_counts_key, false);
        if (toggle("log", log, "Counts on a logarithmic axis, where rare values show"))
            services_.preferences.set_flag(log_counts_key, log);
        ImGui::SameLine();
        ImGui::AlignTextToFramePadding();
        label("Log counts", theme().muted);
        if (display.kind == figure::Display::Kind::survey) return;
        ImGui::SameLine();
        align_right(button_width("Auto range"));
        ImGui::BeginDisabled(settings().is_default("range"));
        if (button("Auto range", "Let the display range follow the data again")) settings().reset("range");
        ImGui::EndDisabled();
    }

    Services& services_;
    Key wanted_;
    Latest<Key, ValueSurvey> survey_;
    PlotWidget plot_;
    std::vector<Channel> plotted_;
    /// The handle being dragged: 0 is the low end.
    std::optional<std::size_t> held_;
};

}  // namespace

std::unique_ptr<Feature> make_histogram_feature(Services& services) {
    return std::make_unique<HistogramFeature>(services);
}

}  // namespace tensorscope::ui
