#include "ui/widgets/number_slider.h"

#include "core/text.h"

namespace tensorscope::ui {

std::optional<std::string> slider_with_field(std::string_view name, double value, std::string text,
                                             const SliderRange& range, std::string_view help) {
    const bool slid = slider(name, value, range, help, ImGui::GetContentRegionAvail().x - px(64));
    ImGui::SameLine(0, px(4));
    const Scope scope(name);
    if (text_field("value", text, help)) return std::string(trim(text));
    return slid ? std::optional(format_number(value)) : std::nullopt;
}

}  // namespace tensorscope::ui
