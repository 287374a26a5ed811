#pragma once

#include <optional>

#include "ui/services/actions.h"
#include "ui/widgets/modal.h"

namespace tensorscope::ui {

/// Finds any action by part of its name, and runs it.
class CommandPalette {
public:
    explicit CommandPalette(Actions& actions) : actions_(actions) {}

    void open();
    /// Every frame.
    void draw();

private:
    [[nodiscard]] std::vector<Action> matches() const;
    /// Returns the action that was picked.
    std::optional<Action> draw_content();

    Actions& actions_;
    Modal modal_;
    std::string query_;
    std::size_t chosen_ = 0;
};

}  // namespace tensorscope::ui
