#pragma once

#include <memory>

#include "pipeline/engine_thread.h"
#include "ui/view/live_picture.h"

namespace tensorscope::ui {

/// Lets work on one engine read what the other computes.
class OtherEngine {
public:
    explicit OtherEngine(EngineThread& thread);
    /// Its nodes may live on, but reading them then throws Cancelled.
    ~OtherEngine();
    OtherEngine(const OtherEngine&) = delete;
    OtherEngine& operator=(const OtherEngine&) = delete;

    [[nodiscard]] EngineKind kind() const { return kind_; }
    /// `shown` as this engine computes it, whichever engine asks. See derived_plan for `known`.
    [[nodiscard]] PlanPtr computing(const Shown& shown, const PlanPtr& known) const;

private:
    struct Line;

    EngineKind kind_;
    std::shared_ptr<Line> line_;
};

}  // namespace tensorscope::ui
