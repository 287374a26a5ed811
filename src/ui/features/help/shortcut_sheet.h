#pragma once

#include "ui/services/actions.h"

namespace tensorscope::ui {

/// What the mouse does, and every action that has a key, in as many columns as fit.
void draw_shortcut_sheet(const Actions& actions);

}  // namespace tensorscope::ui
