#include "ui/features/interp1/method_controls.h"

#include <algorithm>

#include "core/text.h"
#include "ui/widgets/plot_controls.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {

void draw_method_controls(Interp1Method& method, std::vector<Interp1Method>& overlays) {
    const std::vector<std::string>& names = interp1_method_names();
    control_label("Method");
    int index = static_cast<int>(method);
    if (dropdown("method", index, names,
                 "How values between the samples are found. This is the curve that is exported.")) {
        method = static_cast<Interp1Method>(index);
    }

    std::vector<std::string> shown;
    for (const Interp1Method other : overlays) {
        if (other != method) shown.push_back(to_string(other));
    }
    control_label("Overlay");
    dropdown("overlay", shown.empty() ? "none" : join(shown, ", "),
             "Further methods, drawn thinner for comparison.", 0, [&] {
                 if (menu_item("none", {}, shown.empty())) overlays.clear();
                 if (menu_item("all")) {
                     overlays.clear();
                     for (std::size_t i = 0; i < names.size(); ++i)
                         overlays.push_back(static_cast<Interp1Method>(i));
                 }
                 ImGui::Separator();
                 for (std::size_t i = 0; i < names.size(); ++i) {
                     const auto other = static_cast<Interp1Method>(i);
                     if (other == method || !menu_item(names[i], {}, std::ranges::count(overlays, other) > 0))
                         continue;
                     if (std::erase(overlays, other) == 0)
                         overlays.insert(std::ranges::upper_bound(overlays, other), other);
                 }
             });
}

std::vector<Interp1Method> methods_drawn(Interp1Method method, const std::vector<Interp1Method>& overlays) {
    std::vector<Interp1Method> methods = overlays;
    std::erase(methods, method);
    methods.push_back(method);
    return methods;
}

}  // namespace tensorscope::ui
