#include <array>
#include <bit>
#include <cmath>

#include "core/text.h"
#include "figure/colour_map.h"
#include "ui/features/packing/grid_pane.h"
#include "ui/features/packing/tensor_source.h"
#include "ui/services/actions.h"
#include "ui/services/layout.h"
#include "ui/services/notices.h"
#include "ui/services/workspace.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

struct PackingColumn {
    const char* title;
    /// Nothing for the tensor itself.
    std::optional<tensorscope::Layout> layout;
    const char* help;
};

constexpr std::array<PackingColumn, 4> packing_columns{{
    {"Tensor", std::nullopt, "The matrices of the last two dimensions, in order; or an image's pixels."},
    {"Unpacked", tensorscope::Layout::unpacked, "One value to a texel, in flat order."},
    {"Packed", tensorscope::Layout::packed,
     "A 2×2 block of a matrix to a texel, as the lanes R G above B A."},
    {"Dense", tensorscope::Layout::dense,
     "Four values to a texel in flat order, as the lanes R G above B A."},
}};

/// One column in one frame.
struct PackedForm {
    std::optional<Arrangement> texture;
    Box box;
    std::optional<Index> lit;

    [[nodiscard]] std::optional<Index> value_in(Index slot) const {
        return texture ? texture->value_in(slot) : slot;
    }
};

/// As many digits as fit, and nothing rather than a whole number with digits missing.
std::string number_in_cell(double value, int characters) {
    for (int digits = 7; digits >= 2; --digits) {
        std::string text = fmt::format("{:.{}g}", value, digits);
        if (std::ssize(text) - (text.find('.') == std::string::npos ? 0 : 1) <= characters) return text;
    }
    return {};
}

std::string element_name(std::span<const Index> dimensions, Index flat_index) {
    std::vector<std::string> parts(dimensions.size());
    for (std::size_t i = dimensions.size(); i-- > 0; flat_index /= dimensions[i])
        parts[i] = std::to_string(flat_index % dimensions[i]);
    return "[" + join(parts, ", ") + "]";
}

std::string slot_name(const Arrangement& texture, Index slot) {
    const Index texel = slot / texture.lanes;
    return fmt::format("row {}, col {}, lane {}", texel / texture.width, texel % texture.width,
                       "RGBA"[slot % texture.lanes]);
}

std::string half_loss_text(const analysis::InspectedTensor& tensor) {
    const analysis::HalfLoss& loss = tensor.loss;
    if (loss.changed == 0) return "float16 would keep every value";
    std::string text = fmt::format("float16 would change {} of {}", loss.changed, tensor.values.size());
    if (loss.changed > loss.overflowed) text += fmt::format(", by up to {:.3g}", loss.largest_error);
    if (loss.overflowed > 0) text += fmt::format("; {} to Inf", loss.overflowed);
    if (loss.vanished > 0) text += fmt::format("; {} to 0", loss.vanished);
    return text;
}

/// A tensor beside the three textures that TensorFlow.js can keep it in.
class Packing final : public Feature {
public:
    explicit Packing(Services& services) : services_(services), source_(services) {
        services.layout.add_tab(
            {"Packing", "Where a tensor's values go in each texture layout", 400, [this] { draw(); }});
        services.actions.add({"Open tensor or texture dump…", "Explore", 720, "",
                              "Show a .npy tensor or a texture's raw bytes in the Packing panel",
                              [this] { source_.choose_file(); }});
    }

    void draw_popups() override { source_.draw_dialog(); }

    bool open_file(const io::Path& path) override {
        const std::string extension = io::lower_extension(path);
        if (extension != ".bin" && extension != ".raw") return false;
        // Anywhere else such a file is far more likely to be an image.
        if (!services_.layout.is_visible("Packing")) return false;
        source_.open(path);
        return true;
    }

private:
    [[nodiscard]] const analysis::InspectedTensor& tensor() const { return *drawn_; }

    [[nodiscard]] Params& settings() const { return services_.workspace.document().explore.packing; }
    [[nodiscard]] bool shows_loss() const { return settings().text("show") == "loss"; }

    void repaint_if_changed() {
        if (drawn_ == source_.tensor() && drawn_settings_ == settings()) return;
        drawn_ = source_.tensor();
        drawn_settings_ = settings();
        for (GridPane& pane : panes_) pane.repaint();
    }

    /// Returns the room that is left for a summary.
    Box draw_controls() {
        source_.draw_controls();
        ImGui::SameLine(0, px(4));
        popup("settings", icon_button("settings", icons::settings, "The largest texture"), [this] {
            std::string side = settings().text("max_texture");
            label("Longest side of a texture", theme().muted);
            if (text_field("max_texture", side, settings().spec("max_texture").help, px(150), "texels"))
                services_.notices.guard([&] { settings().set("max_texture", side); });
        });
        ImGui::SameLine(0, px(4));
        static const std::array<std::string, 2> choices{"Values", "Loss"};
        static const std::array<std::string, 2> helps{
            "Colour each cell by its value",
            "Show what float16 would add to each value: grey is exact, amber is rounded, and red loses more "
            "than rounding does"};
        int shown = settings().choice_index("show");
        if (segmented("show", shown, choices, helps)) settings().set("show", to_lower(choices[shown]));
        same_line_if_room(px(160));
        const ImVec2 start = ImGui::GetCursorScreenPos();
        const Box rest{start.x, start.y, std::max(ImGui::GetContentRegionAvail().x, 1.0F),
                       ImGui::GetFrameHeight()};
        hit_area("summary", size_of(rest),
                 source_.error().empty() ? half_loss_text(*source_.tensor()) : source_.error());
        return rest;
    }

    void draw() {
        const Box summary = draw_controls();
        repaint_if_changed();
        const Point start = point(ImGui::GetCursorScreenPos());
        const Point room = point(ImGui::GetContentRegionAvail());
        const double line = px(18);
        const double width = std::max<double>(std::floor((room.x - 3 * px(8)) / 4), px(16));
        const double height = std::max<double>(std::floor(room.y - 2 * line), px(16));

        std::array<PackedForm, 4> forms;
        std::optional<Index> element;
        for (std::size_t i = 0; i < forms.size(); ++i) {
            PackedForm& form = forms[i];
            if (const auto layout = packing_columns[i].layout) {
                form.texture = arrange(TensorShape(tensor().dimensions), *layout,
                                       static_cast<Index>(settings().number("max_texture")));
            }
            form.box = {start.x + static_cast<double>(i) * (width + px(8)), start.y + line, width, height};
            form.lit =
                panes_[i].interact(to_lower(packing_columns[i].title), form.box,
                                   form.texture ? figure::texture_grid(*form.texture)
                                                : figure::tensor_grid(tensor().dimensions, width / height));
            if (form.lit) element = form.value_in(*form.lit);
        }
        for (std::size_t i = 0; i < forms.size(); ++i) {
            PackedForm& form = forms[i];
            if (element) form.lit = form.texture ? form.texture->slot_of(*element) : *element;
            panes_[i].draw(cells_of(form), form.lit, form.texture && form.texture->lanes > 1);
            draw_captions(packing_columns[i], form, line);
        }
        const std::string text = element                   ? element_text(*element)
                                 : source_.error().empty() ? half_loss_text(tensor())
                                                           : source_.error();
        draw_text(summary, text,
                  element                   ? theme().text
                  : source_.error().empty() ? theme().muted
                                            : theme().error,
                  figure::Align::end);
        report_text("packing summary", text);
    }

    [[nodiscard]] figure::Ink value_ink(float value) const {
        if (shows_loss()) {
            const double loss = analysis::relative_half_loss(value);
            return figure::Ink::hex(loss == 0 ? 0x555962 : loss <= 0x1p-11 ? 0xe0b055 : 0xc9302c);
        }
        if (!std::isfinite(value)) return figure::Ink::hex(0xd02fb4);
        const auto [low, high] = tensor().range;
        return figure::Ink::of(
            figure::map_colour(figure::ColourMap::ocean, high > low ? (value - low) / (high - low) : 0.5));
    }

    [[nodiscard]] GridPane::Cells cells_of(const PackedForm& form) const {
        return {[this, &form](Index slot) {
                    const std::optional<Index> element = form.value_in(slot);
                    return element ? std::optional(value_ink(tensor().values[*element])) : std::nullopt;
                },
                [this, &form](Index slot, int characters) {
                    const float value = tensor().values[*form.value_in(slot)];
                    const double error =
                        std::isfinite(value) ? double{analysis::nearest_half(value)} - value : 0;
                    return number_in_cell(shows_loss() ? error : value, characters);
                }};
    }

    [[nodiscard]] std::string element_text(Index element) const {
        const float value = tensor().values[element];
        const bool exact = analysis::relative_half_loss(value) == 0;
        std::string text =
            fmt::format("value {}, {} float16", format_number(value),
                        exact ? "exact in" : format_number(analysis::nearest_half(value)) + " in");
        if (!source_.from_bytes()) return text;
        const auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(value);
        return text + fmt::format(", RGBA {} {} {} {}", bytes[0], bytes[1], bytes[2], bytes[3]);
    }

    void draw_captions(const PackingColumn& column, const PackedForm& form, double line) const {
        const std::string name = to_lower(column.title);
        const Box above{form.box.x, form.box.y - line, form.box.width, line};
        ImGui::SetCursorScreenPos(top_left(above));
        hit_area(
            name + "/title", size_of(above),
            fmt::format("{}{}\nPoint at a cell to find it everywhere. The wheel zooms, a drag moves, and a "
                        "double click fits.",
                        column.help, form.texture ? " Padding is hatched." : ""));
        const double waste = form.texture ? 100 * analysis::wasted_share(*form.texture) : 0;
        const std::string note = form.texture
                                     ? fmt::format("{:.{}f}% wasted", waste, waste > 0 && waste < 10 ? 1 : 0)
                                     : fmt::format("rank {}", tensor().dimensions.size());
        double title_width = px(7);
        {
            const FontScope bold(figure::Font::bold);
            draw_text(above, column.title, theme().text);
            title_width += text_width(column.title);
        }
        const Box beside{above.x + title_width, above.y, above.width - title_width, line};
        if (text_width(note) <= beside.width)
            draw_text(beside, note, waste >= 25 ? theme().warning : theme().muted);
        report_text("packing_note " + name, note);

        std::string below;
        if (!form.lit) {
            below = form.texture ? fmt::format("{} × {} {} texels", form.texture->height, form.texture->width,
                                               form.texture->lanes == 1 ? "R" : "RGBA")
                                 : fmt::format("{} value{}", tensor().values.size(),
                                               tensor().values.size() == 1 ? "" : "s");
        } else if (form.texture) {
            below = form.value_in(*form.lit) ? slot_name(*form.texture, *form.lit) : "padding";
        } else {
            below = fmt::format("{}, flat {}", element_name(tensor().dimensions, *form.lit), *form.lit);
        }
        draw_text({above.x, form.box.bottom() + px(1), above.width, line}, below,
                  form.lit ? theme().text : theme().muted);
        report_text("packing " + name, below);
    }

    Services& services_;
    TensorSource source_;
    TensorSource::TensorPtr drawn_;
    std::optional<Params> drawn_settings_;
    std::array<GridPane, 4> panes_;
};

}  // namespace

std::unique_ptr<Feature> make_packing_feature(Services& services) {
    return std::make_unique<Packing>(services);
}

}  // namespace tensorscope::ui
