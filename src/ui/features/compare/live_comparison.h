#pragma once

#include <tuple>

#include "analysis/comparison.h"
#include "ui/feature.h"
#include "ui/services/latest.h"
#include "ui/view/live_picture.h"

namespace tensorscope::ui {

/// The numbers and the picture of the difference between the view's result and its reference.
class LiveComparison {
public:
    explicit LiveComparison(Services& services);

    /// In each frame in which either is wanted. The two must be comparable.
    void follow(const Shown& result, const Shown& reference);
    /// In the other frames.
    void rest();

    /// Null until the first have come. They may still be those of an earlier pair.
    [[nodiscard]] const analysis::Comparison* numbers() const;
    [[nodiscard]] bool is_current() const { return asked_ && numbers_.answered() == asked_; }
    [[nodiscard]] const std::string& error() const { return numbers_.error(); }
    /// Of the chosen channel, or of all.
    [[nodiscard]] std::optional<analysis::Discrepancy> chosen_numbers() const;
    [[nodiscard]] std::optional<Shown> picture() const;

    /// Nothing is all of them.
    [[nodiscard]] std::optional<int> channel() const { return channel_; }
    void choose_channel(std::optional<int> channel) { channel_ = channel; }

private:
    /// The two nodes, the data range and the engine.
    using Key = std::tuple<std::uint64_t, std::uint64_t, double, EngineKind>;

    Services& services_;
    std::optional<Key> asked_;
    Latest<Key, analysis::Comparison> numbers_;
    std::optional<int> channel_;
    std::string channel_name_;
    PlanPtr difference_;
};

}  // namespace tensorscope::ui
