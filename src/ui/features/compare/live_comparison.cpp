#include "ui/features/compare/live_comparison.h"

#include <algorithm>

#include "ui/services/engines.h"
#include "ui/services/workspace.h"

namespace tensorscope::ui {

LiveComparison::LiveComparison(Services& services)
    : services_(services), numbers_(services.jobs, "comparison") {}

void LiveComparison::follow(const NodePtr& result, const NodePtr& reference) {
    const Params& settings = services_.workspace.document().explore.comparison;
    const double data_range = settings.number("data_range");
    asked_ = {result->key, reference->key, data_range, services_.engines.kind()};
    // Starting afresh at every step of a drag would never give a number.
    if (!services_.workspace.dragging() || numbers_.is_current()) {
        numbers_.request(*asked_, Priority::analysis, [=](Evaluator& evaluator, Job& job) {
            analysis::Comparison comparison{.data_range = data_range};
            comparison.add(evaluator, result, reference, job);
            return comparison;
        });
    }
    if (channel_ >= result->info.channel_count()) channel_.reset();
    channel_name_ = channel_ ? result->info.channels[*channel_].name : "";
    const NodePtr node = analysis::difference_node(
        result, reference, settings.choice<analysis::DifferenceKind>("difference"), channel_);
    if (!difference_ || difference_->stage(0)->key != node->key)
        difference_ = std::make_shared<const Plan>(node, Chain{});
}

void LiveComparison::rest() {
    numbers_.pause();
    asked_.reset();
    difference_.reset();
}

const analysis::Comparison* LiveComparison::numbers() const {
    return asked_ && numbers_.result() ? &*numbers_.result() : nullptr;
}

std::optional<analysis::Discrepancy> LiveComparison::chosen_numbers() const {
    const analysis::Comparison* all = numbers();
    if (all == nullptr || channel_ >= std::ssize(all->channels)) return std::nullopt;
    return channel_ ? all->channels[*channel_] : all->total();
}

std::optional<Shown> LiveComparison::picture() const {
    if (!difference_) return std::nullopt;
    const Params& settings = services_.workspace.document().explore.comparison;
    const std::string& kind = settings.text("difference");
    Shown shown{.plan = difference_,
                .caption = kind + " difference" + (channel_ ? " of " + channel_name_ : "")};
    shown.caption[0] = static_cast<char>(std::toupper(shown.caption[0]));
    shown.display.set("map", kind == "signed" ? "aurora" : "ember");
    const std::optional<analysis::Discrepancy> found = chosen_numbers();
    if (!found && kind != "relative") return shown;

    const bool has_scale = kind != "relative" && found->largest > 0 && found->largest < 1e38;
    // A few large errors, as at a border, must not leave all the others black.
    const double end =
        (has_scale ? std::min(found->largest, 5 * found->rmse()) : 1) / settings.number("amplify");
    figure::set_manual_range(shown.display, {kind == "signed" ? -end : 0, end});
    return shown;
}

}  // namespace tensorscope::ui
