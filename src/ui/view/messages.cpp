#include "ui/view/messages.h"

#include <algorithm>
#include <cmath>

#include "ui/feature.h"
#include "ui/services/actions.h"
#include "ui/services/workspace.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {

void draw_view_message(const Box& box, std::string_view title, const std::string& detail) {
    const float wrap = std::min(px(420), static_cast<float>(box.width) - px(24));
    const ImVec2 size = ImGui::CalcTextSize(detail.c_str(), nullptr, false, wrap);
    const double top = std::floor(box.centre().y - size.y / 2 - px(34));
    {
        const FontScope bold(figure::Font::bold);
        draw_text({box.x, top, box.width, px(20)}, title, theme().text, figure::Align::middle);
    }
    ImGui::SetCursorScreenPos(vec(std::floor(box.centre().x - size.x / 2), top + px(26)));
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + wrap);
    label(detail, theme().muted);
    ImGui::PopTextWrapPos();
    report_text("message", detail);
}

void draw_missing_image(Services& services, const Box& box) {
    const Workspace& workspace = services.workspace;
    const project::ImageEntry* entry = workspace.document().current_image();
    if (entry != nullptr && workspace.loading())
        return draw_view_message(box, "Opening…", entry->path.filename().string());
    if (workspace.image_error().empty()) {
        draw_view_message(
            box, "Drop an image here",
            "TIFF, PNG, JPEG, OpenEXR, NumPy and more. File > Samples has images with known answers.");
    } else {
        draw_view_message(box, "This image cannot be opened", workspace.image_error());
    }
    ImGui::SetCursorScreenPos(
        vec(std::floor(box.centre().x - px(50)), ImGui::GetCursorScreenPos().y + px(10)));
    if (button("Open…", "Choose images to open", Emphasis::primary, px(100))) services.actions.run("Open…");
}

}  // namespace tensorscope::ui
