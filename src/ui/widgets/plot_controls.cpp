#include "ui/widgets/plot_controls.h"

#include <algorithm>

#include "ui/widgets/widgets.h"

namespace tensorscope::ui {

Point plot_size_beside_controls() {
    const Point room = point(ImGui::GetContentRegionAvail());
    return {std::max(room.x - px(220), 1.0), room.y};
}

void draw_plot_controls(const std::function<void()>& content) {
    ImGui::SameLine();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, vec(px(4), px(4)));
    if (ImGui::BeginChild("controls")) content();
    ImGui::EndChild();
    ImGui::PopStyleVar();
}

void control_label(std::string_view text) {
    ImGui::AlignTextToFramePadding();
    label(text, theme().muted);
    ImGui::SameLine(px(66));
}

void draw_plot_error(const figure::PlotFrame& frame, const std::string& message) {
    if (message.empty()) return;
    const float margin = px(8);
    const float wrap = std::max(static_cast<float>(frame.area.width) - 2 * margin, margin);
    const ImVec2 size = ImGui::CalcTextSize(message.c_str(), nullptr, false, wrap);
    const Box text{frame.area.x + margin, frame.area.y + margin, size.x, size.y};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(top_left(text.grown(px(5))), bottom_right(text.grown(px(5))), theme().raised, px(4));
    list.AddText(nullptr, 0, top_left(text), theme().error, message.c_str(), nullptr, wrap);
}

}  // namespace tensorscope::ui
