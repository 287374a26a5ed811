#pragma once

#include <optional>

#include "ui/widgets/widgets.h"

namespace tensorscope::ui {

/// The rest of a row as a slider, reported as `name`, and a field that shows `text`, as `name`/value. For a
/// number that is no parameter as it stands. Returns what the user has slid to or typed, which may be no
/// number.
std::optional<std::string> slider_with_field(std::string_view name, double value, std::string text,
                                             const SliderRange& range, std::string_view help);

}  // namespace tensorscope::ui
