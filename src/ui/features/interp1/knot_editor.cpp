#include "ui/features/interp1/knot_editor.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "ui/imgui_painter.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

Point knot_at(const project::CurveSection& section, std::size_t knot) {
    return {section.knots->x.values[knot], section.knots->series[section.series].values[knot]};
}

std::optional<std::size_t> knot_under_pointer(const figure::PlotFrame& frame,
                                              const project::CurveSection& section) {
    const Point pointer = point(ImGui::GetIO().MousePos);
    const std::vector<double>& x = section.knots->x.values;
    double nearest = px(8);
    const double last_x = frame.to_data(pointer + nearest).x;
    std::optional<std::size_t> found;
    for (auto knot = std::ranges::lower_bound(x, frame.to_data(pointer - nearest).x);
         knot != x.end() && *knot <= last_x; ++knot) {
        const Point offset = frame.to_painter(knot_at(section, knot - x.begin())) - pointer;
        if (const double distance = std::hypot(offset.x, offset.y); distance < nearest) {
            nearest = distance;
            found = knot - x.begin();
        }
    }
    return found;
}

/// The shortest decimal that lies within `reach` of `value`.
double short_decimal(double value, double reach) {
    if (std::abs(value) <= reach) return 0;
    for (int digits = 1; digits < 17; ++digits) {
        const double rounded = parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
        if (std::abs(rounded - value) <= reach) return rounded;
    }
    return value;
}

/// The data under a screen position, with no more digits than a pixel is worth.
Point round_data_at(const figure::PlotFrame& frame, const Point& position) {
    const Point data = frame.to_data(position);
    const Point half_pixel = frame.to_data(position + Point{0.5, -0.5}) - data;
    return {short_decimal(data.x, half_pixel.x), short_decimal(data.y, half_pixel.y)};
}

/// x stays as it is where it would pass a neighbour.
void move_knot(project::CurveSection& section, std::size_t knot, const Point& to) {
    io::Table table = *section.knots;
    std::vector<double>& x = table.x.values;
    if (std::isfinite(to.x) && (knot == 0 || to.x > x[knot - 1]) &&
        (knot + 1 == x.size() || to.x < x[knot + 1]))
        x[knot] = to.x;
    table.series[section.series].values[knot] = to.y;
    section.knots = project::Knots(std::move(table));
}

/// The series that are not shown get a sample on their straight line.
void add_knot(project::CurveSection& section, const Point& at) {
    io::Table table = *section.knots;
    std::vector<double>& x = table.x.values;
    if (std::ranges::binary_search(x, at.x) ||
        (x.size() + 1) * (table.series.size() + 1) > project::max_knot_values)
        return;
    const std::ptrdiff_t place = std::ranges::lower_bound(x, at.x) - x.begin();
    const std::ptrdiff_t right = std::clamp<std::ptrdiff_t>(place, 1, std::ssize(x) - 1);
    const double share = (at.x - x[right - 1]) / (x[right] - x[right - 1]);
    for (std::size_t i = 0; i < table.series.size(); ++i) {
        std::vector<double>& y = table.series[i].values;
        y.insert(y.begin() + place, i == section.series ? at.y : std::lerp(y[right - 1], y[right], share));
    }
    x.insert(x.begin() + place, at.x);
    section.knots = project::Knots(std::move(table));
}

bool can_delete_knot(const project::CurveSection& section) {
    return section.knots->x.values.size() > 2;
}

void delete_knot(project::CurveSection& section, std::size_t knot) {
    io::Table table = *section.knots;
    const auto place = static_cast<std::ptrdiff_t>(knot);
    table.x.values.erase(table.x.values.begin() + place);
    for (io::TableColumn& series : table.series) series.values.erase(series.values.begin() + place);
    section.knots = project::Knots(std::move(table));
}

void highlight_knot(const figure::PlotFrame& frame, const project::CurveSection& section, std::size_t knot,
                    bool dragged) {
    const Point data = knot_at(section, knot);
    const Point position = frame.to_painter(data);
    if (!frame.area.grown(1).contains(position)) return;
    ImGuiPainter(ImGui::GetWindowDrawList()).stroke_circle(position, px(6), {ink_of(theme().accent), px(2)});
    ImGui::BeginTooltip();
    label(fmt::format("{},  {}", section.knots->spell(data.x), format_number(data.y)));
    label(dragged ? "Shift keeps x" : "Drag to move, right-click to type or delete", theme().muted);
    ImGui::EndTooltip();
}

void report_knots(const figure::PlotFrame& frame, const project::CurveSection& section) {
    constexpr std::size_t most = 32;
    for (std::size_t i = 0; reporting() && i < std::min(section.knots->x.values.size(), most); ++i) {
        const Point position = frame.to_painter(knot_at(section, i));
        if (frame.area.contains(position))
            report_box(fmt::format("knot/{}", i), Box{position.x, position.y}.grown(4));
    }
}

}  // namespace

void KnotEditor::edit(const PlotWidget& plot, project::CurveSection& section) {
    hovered_ =
        plot.hovered() && !section.difference ? knot_under_pointer(plot.frame(), section) : std::nullopt;
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) {
        menu_knot_ = hovered_;
        menu_position_ = point(ImGui::GetIO().MousePos);
    }
    if (section.difference) return;
    if (hovered_ && ImGui::IsItemClicked()) begin_drag(plot, section);
    if (dragged_) {
        drag(plot, section);
    } else if (!hovered_ && plot.hovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
        add_knot(section, round_data_at(plot.frame(), point(ImGui::GetIO().MousePos)));
    }
    report_knots(plot.frame(), section);
    if (const std::optional<std::size_t> knot = dragged_ ? dragged_ : hovered_) {
        highlight_knot(plot.frame(), section, *knot, dragged_.has_value());
    }
}

void KnotEditor::delete_hovered(project::CurveSection& section) {
    const std::optional<std::size_t> knot = std::exchange(hovered_, std::nullopt);
    if (knot && *knot < section.knots->x.values.size() && can_delete_knot(section))
        delete_knot(section, *knot);
}

void KnotEditor::begin_drag(const PlotWidget& plot, const project::CurveSection& section) {
    dragged_ = hovered_;
    grip_ = plot.frame().to_painter(knot_at(section, *dragged_)) - point(ImGui::GetIO().MousePos);
}

void KnotEditor::drag(const PlotWidget& plot, project::CurveSection& section) {
    const std::vector<double>& x = section.knots->x.values;
    const std::size_t knot = *dragged_;
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) || knot >= x.size()) {
        dragged_.reset();
        return;
    }
    if (!ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2) || !ImGui::IsMousePosValid()) return;
    const figure::PlotFrame& frame = plot.frame();
    Point position = point(ImGui::GetIO().MousePos) + grip_;
    if (knot > 0) position.x = std::max(position.x, frame.to_painter({x[knot - 1], 0}).x + 2);
    if (knot + 1 < x.size()) position.x = std::min(position.x, frame.to_painter({x[knot + 1], 0}).x - 2);
    Point to = round_data_at(frame, position);
    if (ImGui::GetIO().KeyShift || std::abs(ImGui::GetMouseDragDelta(ImGuiMouseButton_Left, 0).x) < 1)
        to.x = x[knot];
    if (to != knot_at(section, knot)) move_knot(section, knot, to);
}

void KnotEditor::draw_menu(const PlotWidget& plot, project::CurveSection& section) {
    if (section.difference) return;
    if (!menu_knot_ || *menu_knot_ >= section.knots->x.values.size()) {
        if (menu_item("Add a knot here", "A double click does the same."))
            add_knot(section, round_data_at(plot.frame(), menu_position_));
        return;
    }
    const Point knot = knot_at(section, *menu_knot_);
    std::string x = section.knots->spell(knot.x);
    std::string y = format_number(knot.y);
    if (text_field("x", x, "The knot's x, which stays between its neighbours'.", px(170), "x")) {
        move_knot(section, *menu_knot_, {io::parse_query(x, *section.knots).value_or(knot.x), knot.y});
    }
    if (text_field("y", y, "The knot's y.", px(170), "y"))
        move_knot(section, *menu_knot_, {knot.x, parse_number(y).value_or(knot.y)});
    ImGui::BeginDisabled(!can_delete_knot(section));
    if (menu_item("Delete the knot", "Two knots always remain.", false, "Delete")) {
        delete_knot(section, *std::exchange(menu_knot_, std::nullopt));
    }
    ImGui::EndDisabled();
}

}  // namespace tensorscope::ui
