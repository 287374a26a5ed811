#include "ui/features/orientation/directions_page.h"

#include "orientation/volume/angle_plots.h"
#include "orientation/volume/volume_table.h"
#include "ui/services/saving.h"
#include "ui/widgets/imgui_painter.h"

namespace tensorscope::ui {
namespace {

/// A narrower one has no room for the ticks at its ends.
constexpr float histogram_with_ticks = 190;

/// A row of the list of numbers. Returns what is left of it after the name.
Box draw_number_name(std::string_view name, std::string_view help) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(17)});
    tooltip(help);
    const Box row = item_box();
    draw_text(row, name, theme().muted);
    const double indent = text_width(name) + px(6);
    return {row.x + indent, row.y, row.width - indent, row.height};
}

void draw_orientation_tensor(const DirectionStatistics& numbers, ImU32 ink) {
    constexpr std::array<std::array<const char*, 3>, 3> terms{
        {{"axx", "axy", "axz"}, {"axy", "ayy", "ayz"}, {"axz", "ayz", "azz"}}};
    const double width = text_width("−0.000") + px(6);
    for (std::size_t row = 0; row < 3; ++row) {
        const Box line = draw_number_name(row == 1 ? "A" : "",
                                          "The orientation tensor, with its rows and columns in the order X, "
                                          "Y, Z. The diagonal says how much "
                                          "of the fibres runs along each axis.");
        for (std::size_t column = 0; column < 3; ++column) {
            draw_text({line.right() - static_cast<double>(3 - column) * width, line.y, width, line.height},
                      direction_quantity(terms[row][column]).text(numbers),
                      row == column || ink != theme().text ? ink : theme().muted, Align::end);
        }
    }
}

/// So that they stay within a plot of that size. Each is centred on what the ticks leave of it.
void shorten_axis_titles(Plot& plot, const Point& size) {
    if (size.x < px(260) || text_width(plot.y.label) > size.y - px(44)) {
        plot.y.label.clear();
        plot.y.tick_suffix = "%";
    }
    if (size.x >= px(histogram_with_ticks) - 1) return;
    const std::string name = plot.x.label.substr(0, plot.x.label.find(' '));
    for (const std::string& title : {name + " (±90°)", name, name.substr(0, 2) + "."}) {
        plot.x.label = title;
        if (text_width(title) <= size.x - px(32)) return;
    }
}

}  // namespace

void DirectionsPage::follow(const VolumeSourcePtr& source) {
    measured_.follow(source, [source](Evaluator& evaluator, Job& job) {
        Measured made;
        source->with_field(evaluator, job, [&](const VolumeField& field) {
            made.measurement = measure_volume(evaluator, field, VolumeReduction::Bins::poles, job);
            made.table = {
                volume_columns(MeasurementTable::regions, field.settings).all(),
                volume_rows(evaluator, field, MeasurementTable::regions, {}, &made.measurement, job)};
            made.label = region_label("", !source->section().mask_file.empty(), field.settings, true);
        });
        made.poles = PoleFigure(made.measurement.pool);
        return made;
    });

    // A region that is selected in the picture is chosen here, once it has been measured.
    const Roi* selected = state_.selected_roi();
    const std::size_t from_file = state_.selected.value_or(SIZE_MAX) - state_.shown().rois.size();
    if (selected == nullptr && from_file < state_.file_rois.size())
        selected = &state_.file_rois.all()[from_file];
    const std::string name = selected != nullptr ? selected->name : "";
    if (measured_.result() == nullptr || measured_.is_stale() || std::exchange(selected_name_, name) == name)
        return;
    const std::vector<VolumeRegion>& regions = measured_.result()->measurement.regions;
    chosen_ = std::ranges::find(regions, name, &VolumeRegion::name) - regions.begin();
}

MeasuredTable DirectionsPage::numbers() const {
    return measured_.result() != nullptr && !measured_.is_stale() ? measured_.result()->table
                                                                  : MeasuredTable{};
}

const VolumeRegion* DirectionsPage::chosen_region() const {
    const std::vector<VolumeRegion>& regions = measured_.result()->measurement.regions;
    const bool can_choose = regions.size() > 1 && !regions[0].bins.poles.empty();
    return can_choose && chosen_ && *chosen_ < regions.size() ? &regions[*chosen_] : nullptr;
}

void DirectionsPage::draw_region_choice() {
    if (measured_.result() == nullptr) return;
    const std::vector<VolumeRegion>& regions = measured_.result()->measurement.regions;
    if (regions.size() < 2 || regions[0].bins.poles.empty()) return;
    const VolumeRegion* chosen = chosen_region();
    ImGui::SameLine();
    dropdown("region", chosen != nullptr ? chosen->name : "All regions", "Which region to show.", px(110),
             [&] {
                 if (menu_item("All regions", {}, chosen == nullptr)) chosen_.reset();
                 for (std::size_t i = 0; i < regions.size(); ++i) {
                     const Scope scope(i);
                     if (menu_item(regions[i].name, {}, chosen == &regions[i])) chosen_ = i;
                 }
             });
}

void DirectionsPage::draw() {
    if (!measured_.is_ready()) return;
    if (measured_.result()->measurement.regions.empty())
        return paragraph("No region lies in this volume, so it gives no numbers.");
    const Point room = point(ImGui::GetContentRegionAvail());
    const double numbers_width = std::min<double>(px(172), room.x / 2);
    const double rest = room.x - numbers_width - px(10);
    // In a tall tab the histograms have a row of their own, below the others.
    const bool tall = room.y > std::max<double>(0.45 * room.x, px(340));
    const double height = tall ? 0.55 * room.y : room.y;
    const double beside_histograms = rest - 2 * px(histogram_with_ticks);
    const double poles_width = tall
                                   ? rest
                                   : std::min(pole_figure_width(height, ImGuiPainter::font_size()),
                                              beside_histograms >= px(200) ? beside_histograms : 0.42 * rest);
    // A pole figure too small to read leaves its room to the histograms.
    const bool has_poles = tall || (poles_width >= px(150) && height >= px(90));
    if (has_poles) draw_poles({poles_width, height});
    if (!tall) {
        if (has_poles) ImGui::SameLine(0, 0);
        draw_histograms({rest - (has_poles ? poles_width : 0), height});
    }
    ImGui::SameLine(0, px(10));
    ImGui::BeginChild("numbers", vec(0, height));
    draw_numbers();
    ImGui::EndChild();
    if (tall) draw_histograms(point(ImGui::GetContentRegionAvail()));
    report_number("orientation/measurements", static_cast<double>(measured_.arrivals()));
}

void DirectionsPage::draw_poles(const Point& size) {
    const VolumeRegion* region = chosen_region();
    if (std::exchange(poles_of_, {measured_.arrivals(), region}) != poles_of_) {
        poles_ = region != nullptr ? PoleFigure(*region) : measured_.result()->poles;
        disc_.emplace(poles_.disc, true);
    }
    hit_area(
        "poles", vec(size),
        "The pole figure: how densely the fibres point each way, in multiples of a uniform distribution. It "
        "is seen as an XY slice is, with Z in the middle, and equal areas stand for equal solid angles. The "
        "ring marks the main direction.");
    const Box box = item_box();
    context_menu("poles menu", [&] {
        if (menu_item("Plot as figure…",
                      "Save the pole figure as PDF, SVG, PNG or TIFF, at its size on paper."))
            save_figure(state_.services, figure_of_poles(poles_),
                        state_.services.editor.image_stem() + "-poles");
    });
    const PlotStyle style = window_plot_style();
    disc_->draw(*ImGui::GetWindowDrawList(), pole_disc_box(box, style.font_size));
    ImGuiPainter painter(ImGui::GetWindowDrawList());
    paint_pole_axes(painter, poles_, box, style);
    report_number("orientation/pole peak", poles_.peak);
}

void DirectionsPage::draw_histograms(const Point& size) {
    const VolumeRegion* region = chosen_region();
    const std::span<const VolumeRegion> regions =
        region != nullptr ? std::span(region, 1) : plotted_regions(measured_.result()->measurement);
    const DisplaySettings display = *state_.services.editor.document().display;
    const Point own(size.x / 2, size.y);
    ImGui::BeginGroup();
    for (std::size_t i = 0; i < 2; ++i) {
        const auto make_plot = i == 0 ? azimuth_plot : elevation_plot;
        const char* name = i == 0 ? "azimuth" : "elevation";
        Plot plot = make_plot(regions, display, window_plot_style());
        plot.legend = false;
        if (plot.series[0].name.empty()) plot.series[0].name = plot.y.label;
        shorten_axis_titles(plot, own);
        report_text(fmt::format("orientation/{} titles", name),
                    plot.x.label + "|" + plot.y.label + plot.y.tick_suffix);
        // On paper it needs its legend, its full labels and inks for white.
        const auto menu = [&] {
            histograms_[i].draw_export_items(state_.services, make_plot(regions, display, light_plot_style()),
                                             name);
        };
        if (i > 0) ImGui::SameLine(0, 0);
        histograms_[i].draw(name, plot, {.size = own, .menu = menu});
    }
    ImGui::EndGroup();
}

void DirectionsPage::draw_numbers() {
    const Measured& measured = *measured_.result();
    const std::vector<VolumeRegion>& regions = measured.measurement.regions;
    const VolumeRegion* chosen = regions.size() == 1 ? regions.data() : chosen_region();
    const DirectionStatistics& numbers = (chosen != nullptr ? *chosen : measured.measurement.pool).numbers;
    const ImU32 ink = measured_.is_stale() ? theme().faint : theme().text;
    const std::string name = chosen == nullptr      ? fmt::format("{} regions together", regions.size())
                             : chosen->name.empty() ? measured.label
                                                    : chosen->name;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(17)});
    draw_text(item_box(), name, ink);
    report_text("orientation/roi", name);
    const auto draw_quantity = [&](const char* column) {
        const auto& quantity = direction_quantity(column);
        const std::string help =
            fmt::format("{} In a CSV file it is the column {}.", quantity.meaning, column);
        draw_text(draw_number_name(quantity.label, help), quantity.text(numbers), ink, Align::end);
    };
    for (const char* column : {"azimuth_deg", "elevation_deg", "order"}) draw_quantity(column);
    draw_orientation_tensor(numbers, ink);
    draw_quantity("mean_linearity");
    draw_text(
        draw_number_name("Valid voxels",
                         fmt::format("{:.0f} of {:.0f} voxels entered these numbers. Flat ones, and those "
                                     "below the minimum linearity or energy, do not.",
                                     numbers.valid_voxels, numbers.voxels)),
        fixed_text(numbers.valid_voxels, 0), ink, Align::end);
    ImGui::PopStyleVar();
    for (const auto& quantity : direction_quantities())
        report_number(fmt::format("orientation/{}", quantity.column), quantity.value(numbers));
    report_number("orientation/valid_pixels", numbers.valid_voxels);
}

}  // namespace tensorscope::ui
