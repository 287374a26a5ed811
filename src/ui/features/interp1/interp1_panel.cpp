#include "ui/features/interp1/interp1_panel.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "pipeline/interp1.h"
#include "ui/features/interp1/method_controls.h"
#include "ui/features/interp1/table_export.h"
#include "ui/services/actions.h"
#include "ui/services/layout.h"
#include "ui/services/workspace.h"
#include "ui/widgets/plot_controls.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {

Interp1Panel::Interp1Panel(Services& services)
    : services_(services), curves_(services, "interp1"), import_(services, [this] { reveal(); }) {
    services.layout.add_tab(
        {.label = interp1_tab,
         .help = "Interpolate between knots. Drag them, double-click to add one, or load a table.",
         .order = 100,
         .draw = [this] { draw(); }});
    add_actions();
}

void Interp1Panel::add_actions() {
    Actions& actions = services_.actions;
    actions.add({.label = "Load a table…",
                 .menu = "File",
                 .order = 150,
                 .help = "Knots for the Interp1 panel, from a CSV file or an array.",
                 .run = [this] { import_.choose_file(); }});
    actions.add({.label = "Paste a table",
                 .menu = "Edit",
                 .order = 250,
                 .shortcut = "Ctrl+V",
                 .help = "Knots for the Interp1 panel, from cells copied in a spreadsheet.",
                 .run = [this] { import_.paste(); }});
    // Early in the order, so that the key goes to the knot that is pointed at and not to a selected region.
    actions.add(
        {.label = "Delete the knot",
         .order = 0,
         .shortcut = "Delete",
         .help = "The one under the mouse.",
         .run = [this] { editor_.delete_hovered(section()); },
         .enabled = [this] { return services_.layout.is_visible(interp1_tab) && editor_.has_pointer(); }});
    actions.add({.label = "Interp1 curve…",
                 .menu = "File/Export",
                 .order = 700,
                 .help = "Every series under the chosen method, at even steps, as CSV.",
                 .run = [this] { export_curve(); }});
    actions.add({.label = "Interp1 plot…",
                 .menu = "File/Export",
                 .order = 701,
                 .help = "The plot as it is shown, as SVG or PNG.",
                 .run = [this] { export_canvas(services_, widget_.canvas(plot()), "curve.svg"); },
                 .enabled = [this] { return services_.layout.is_visible(interp1_tab); }});
}

project::CurveSection& Interp1Panel::section() const {
    return services_.workspace.document().curves;
}

void Interp1Panel::reveal() {
    widget_.fit();
    services_.layout.show(interp1_tab);
}

/// Unless zoomed, it reaches past the knots, to show what lies outside them.
Interval Interp1Panel::shown_span() const {
    if (editor_.dragging()) return widget_.frame().range.x;
    if (widget_.zoom()) return widget_.zoom()->x;
    const std::vector<double>& x = section().knots->x.values;
    const double margin = x.back() / 12 - x.front() / 12;
    return {x.front() - margin, x.back() + margin};
}

figure::Plot Interp1Panel::plot() const {
    const project::CurveSection& state = section();
    const io::Table& knots = *state.knots;
    const Interval span = shown_span();
    figure::Plot plot{
        .x = {knots.x.name,
              knots.time && !knots.time->date.empty() ? figure::AxisScale::date : figure::AxisScale::linear,
              span.low, span.high},
        .y = {state.difference ? "f32 − f64" : knots.series[state.series].name},
        .series = curves_.curves()};
    if (knots.time && knots.time->date.empty()) plot.x.label += " (s)";
    if (knots.time && !knots.time->zone.empty()) plot.x.label += " (UTC)";
    if (!state.difference) {
        figure::Series markers = knot_markers(knots, state.series, span);
        markers.palette_index = 7;
        markers.weight = 1.15;
        // A crowd of knots would hide the curves.
        const auto place = markers.x.size() > 100 ? plot.series.begin() : plot.series.end();
        plot.series.insert(place, std::move(markers));
    }
    // A constant outside the knots belongs in view; a cubic that runs away does not.
    for (figure::Series& series : plot.series) series.fitted |= state.settings.text("extrap") != "extend";
    return plot;
}

void Interp1Panel::draw_plot(float height) {
    project::CurveSection& state = section();
    figure::Plot shown = plot();
    // The tab is low, and these two say nothing.
    if (shown.x.label == "x") shown.x.label.clear();
    if (shown.y.label == "y") shown.y.label.clear();
    widget_.draw("plot", shown,
                 {.size = {0, height},
                  .left_drag_pans = !editor_.has_pointer(),
                  .double_click_fits = state.difference,
                  .frozen = editor_.dragging(),
                  .readout = !editor_.has_pointer(),
                  .services = &services_,
                  .export_name = "curve",
                  .menu = [&] { editor_.draw_menu(widget_, state); }});
    editor_.edit(widget_, state);
    draw_plot_error(widget_.frame(), curves_.error());
}

void Interp1Panel::draw() {
    draw_plot_with_controls(
        [this](float height) { draw_plot(height); },
        [this] {
            draw_buttons();
            draw_settings();
            if (section().difference || ImGui::GetContentRegionAvail().y < 2.2F * ImGui::GetFontSize())
                return;
            paragraph("Drag a knot, or double-click the plot to add one.", theme().faint);
        });
    const project::CurveSection& state = section();
    curves_.request({state.knots,
                     {state.series},
                     methods_drawn(state.settings.choice<Interp1Method>("method"), state.overlays),
                     state.settings,
                     state.difference,
                     shown_span()});
    report_number("knots", static_cast<double>(state.knots->x.values.size()));
    report_text("curve_error", curves_.error());
}

void Interp1Panel::draw_buttons() {
    if (icon_button("load", icons::folder,
                    "Load a table: x, then any number of series. Dropping a CSV file does the same.")) {
        import_.choose_file();
    }
    ImGui::SameLine();
    if (icon_button("paste", icons::copy, "Paste cells copied from a spreadsheet (Ctrl+V).")) import_.paste();
    ImGui::SameLine();
    ImGui::BeginDisabled(!import_.can_review());
    if (icon_button("reading", icons::settings, "Choose the table's columns, and how it is read."))
        import_.review();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (icon_button("fit", icons::fit, "Show all of the knots again.")) widget_.fit();
    ImGui::SameLine();
    const bool exporting = button("Export", "Save the curve, the knots or the plot.", Emphasis::normal,
                                  ImGui::GetContentRegionAvail().x);
    popup("exports", exporting, [this] { draw_export_menu(); });
}

void Interp1Panel::draw_export_menu() {
    project::CurveSection& state = section();
    std::string steps = std::to_string(state.steps);
    if (text_field("steps", steps, "The rows of the exported curve, from the first knot to the last.",
                   px(170), "steps")) {
        state.steps =
            std::clamp<std::int64_t>(parse_integer(steps).value_or(static_cast<std::int64_t>(state.steps)), 2,
                                     project::max_knot_values);
    }
    if (menu_item("Curve as CSV…", "Every series under the chosen method, as the interp1 command gives it."))
        export_curve();
    if (menu_item("Knots as CSV…", "The table itself, with your edits.")) export_knots();
    ImGui::Separator();
    widget_.draw_export_items(services_, plot(), "curve");
}

void Interp1Panel::draw_settings() {
    project::CurveSection& state = section();
    if (state.knots->series.size() > 1) {
        control_label("Series");
        dropdown("series", state.knots->series[state.series].name, "The column that is shown and edited.", 0,
                 [&] {
                     for (std::size_t i = 0; i < state.knots->series.size(); ++i) {
                         const Scope scope(i);
                         if (!menu_item(state.knots->series[i].name, {}, i == state.series)) continue;
                         state.series = i;
                         widget_.fit();
                     }
                 });
    }
    auto method = state.settings.choice<Interp1Method>("method");
    draw_method_controls(method, state.overlays);
    state.settings.set("method", to_string(method));
    if (method == Interp1Method::nearest) {
        const ParamSpec& spec = state.settings.spec("tie");
        int tie = state.settings.choice_index("tie");
        control_label(spec.label);
        if (dropdown("tie", tie, spec.choices, spec.help)) state.settings.set("tie", spec.choices[tie]);
    }
    draw_extrapolation();

    static const std::vector<std::string> precisions{"f64", "f32", "diff"};
    static const std::vector<std::string> helps{
        "Search and evaluate in float64.", "Search and evaluate in float32.", "Plot float32 less float64."};
    int precision = state.difference ? 2 : state.settings.choice_index("precision");
    control_label("Precision");
    if (!segmented("precision", precision, precisions, helps)) return;
    if (state.difference != (precision == 2)) widget_.fit();
    state.difference = precision == 2;
    if (!state.difference) state.settings.set("precision", precisions[precision]);
}

void Interp1Panel::draw_extrapolation() {
    static const std::vector<std::string> choices{"nan", "extend", "number"};
    Params& settings = section().settings;
    std::string text = settings.text("extrap");
    int choice = text == "nan" ? 0 : text == "extend" ? 1 : 2;
    const bool is_number = choice == 2;
    control_label("Outside");
    if (dropdown("extrap", choice, choices, "What lies outside the knots, where the curves are dashed.",
                 is_number ? px(88) : 0)) {
        settings.set("extrap", choice < 2 ? choices[choice] : is_number ? text : "0");
    }
    if (!is_number) return;
    ImGui::SameLine();
    if (text_field("fill", text, "The value outside the knots.") && parse_number(text)) {
        settings.set("extrap", format_number(*parse_number(text)));
    }
}

void Interp1Panel::export_curve() {
    export_table(services_, "curve.csv", section().settings.text("precision") == "f32",
                 [curve = section()](Engine& engine, Job& job) {
                     return interpolate_table(engine, *curve.knots, interp1_settings(curve.settings),
                                              even_queries(*curve.knots, curve.steps), job);
                 });
}

void Interp1Panel::export_knots() {
    export_table(services_, "knots.csv", false, [knots = section().knots](Engine&, Job&) { return *knots; });
}

}  // namespace tensorscope::ui
