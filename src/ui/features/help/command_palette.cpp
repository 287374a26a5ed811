#include "ui/features/help/command_palette.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "ui/widgets/keys.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

std::string palette_text(const Action& action) {
    const std::size_t slash = action.menu.find('/');
    return slash == std::string::npos ? action.label : action.menu.substr(slash + 1) + ": " + action.label;
}

/// Lower is better: the label starts with the query, holds all its words, or does so together with the help.
std::optional<int> palette_rank(const Action& action, const std::string& query) {
    const auto holds_all = [&](const std::string& text) {
        return std::ranges::all_of(split(query, ' '), [lower = to_lower(text)](std::string_view word) {
            return lower.find(word) != std::string::npos;
        });
    };
    const std::string shown = palette_text(action);
    if (to_lower(shown) == query) return 0;
    if (to_lower(shown).starts_with(query)) return 1;
    if (holds_all(action.menu + " " + shown)) return 2;
    return holds_all(shown + " " + action.help) ? std::optional(3) : std::nullopt;
}

}  // namespace

void CommandPalette::open() {
    query_.clear();
    chosen_ = 0;
    modal_.open();
}

void CommandPalette::draw() {
    std::optional<Action> picked;
    modal_.draw("", 540, [&] { picked = draw_content(); });
    if (picked) actions_.run(*picked);
}

std::vector<Action> CommandPalette::matches() const {
    const std::string query = to_lower(trim(query_));
    std::array<std::vector<Action>, 4> by_rank;
    for (Action& action : actions_.all()) {
        const std::optional<int> rank = action.is_enabled() ? palette_rank(action, query) : std::nullopt;
        if (rank) by_rank[*rank].push_back(std::move(action));
    }
    for (std::size_t rank = 1; rank < by_rank.size(); ++rank)
        by_rank[0].insert(by_rank[0].end(), by_rank[rank].begin(), by_rank[rank].end());
    return by_rank[0];
}

std::optional<Action> CommandPalette::draw_content() {
    if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
    bool moved =
        live_text_field("search", query_, "Type a command", "Up and Down choose, Enter runs, Escape closes");
    if (moved) chosen_ = 0;
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) &&
        !ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows |
                                ImGuiHoveredFlags_AllowWhenBlockedByActiveItem))
        modal_.close();
    const std::vector<Action> found = matches();
    if (found.empty()) {
        paragraph("No command matches.", theme().faint);
        return std::nullopt;
    }
    if (key_pressed_anywhere("Down") || key_pressed_anywhere("Up")) {
        chosen_ += key_pressed_anywhere("Down") ? 1 : found.size() - 1;
        moved = true;
    }
    chosen_ %= found.size();
    bool picked = key_pressed_anywhere("Enter") && !ImGui::IsWindowAppearing();

    const float rows = std::min(
        {static_cast<float>(found.size()), 12.0F, std::floor(ImGui::GetIO().DisplaySize.y / px(48))});
    ImGui::BeginChild("matches", {0, rows * ImGui::GetFrameHeightWithSpacing()});
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Scope scope(i);
        if (list_row("row", palette_text(found[i]), i == chosen_, found[i].shortcut)) {
            chosen_ = i;
            picked = true;
        }
        if (moved && i == chosen_) ImGui::SetScrollHereY();
    }
    ImGui::EndChild();
    paragraph(found[chosen_].help, theme().faint);
    if (!picked) return std::nullopt;
    modal_.close();
    return found[chosen_];
}

}  // namespace tensorscope::ui
