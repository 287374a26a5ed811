#pragma once

#include <functional>
#include <vector>

#include "ui/view/live_picture.h"

namespace tensorscope::ui {

/// Null if nothing can be made of those.
using Derive = std::function<NodePtr(const std::vector<NodePtr>& inputs)>;

/// A plan that is just the node that `derive` makes of `inputs`, and whose preview is what it makes of their
/// previews. It is `known` itself if that has the same pixels. `derive` also runs on the engine's thread.
PlanPtr derived_plan(const std::vector<Shown>& inputs, const Derive& derive, const PlanPtr& known);

}  // namespace tensorscope::ui
