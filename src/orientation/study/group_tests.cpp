#include "orientation/study/group_tests.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "orientation/analysis/student.h"

namespace tensorscope {
namespace {

/// Up to here every split of the specimens is tried, which is enough for two groups of 8.
constexpr double most_exact_splits = 20'000;
constexpr int random_splits = 9'999;

using Doubled = std::complex<double>;

Doubled doubled_angle(double degrees) {
    return std::polar(1.0, 2 * degrees / degrees_per_radian);
}

Doubled doubled_sum(std::span<const double> degrees) {
    return std::transform_reduce(degrees.begin(), degrees.end(), Doubled(), std::plus(), doubled_angle);
}

/// How well one group's mean is known.
struct MeanError {
    double variance;
    double count;
};

double welch_freedom(const MeanError& a, const MeanError& b) {
    const double share = a.variance / (a.variance + b.variance);
    return 1 / (share * share / (a.count - 1) + (1 - share) * (1 - share) / (b.count - 1));
}

Difference welch_test(double estimate, const MeanError& a, const MeanError& b) {
    const double variance = a.variance + b.variance;
    if (!std::isnormal(variance)) return {estimate};
    const double freedom = welch_freedom(a, b);
    const double error = std::sqrt(variance);
    const double margin = student_critical_value(freedom) * error;
    return {estimate, estimate - margin, estimate + margin, student_two_tails(estimate / error, freedom)};
}

/// Of the mean doubled angle, in radians. For close angles it is their variance over their count. The floor
/// keeps rounding errors from ranking the splits of angles that are all equal.
MeanError direction_error(const Doubled& sum, double count) {
    const double length = std::abs(sum) / count;
    return {2 * std::max(1 - length, 1e-10) / ((count - 1) * length * length), count};
}

/// Welch's t, with the chord between the two mean directions for their difference, as a normal score by
/// Wallace's approximation. Allowing for the variances, and for how well they are known, is what keeps the
/// test near its level when the groups' spreads differ.
double direction_statistic(std::span<const Doubled> angles, std::span<const char> in_first,
                           double first_count) {
    Doubled first;
    Doubled second;
    for (std::size_t i = 0; i < angles.size(); ++i) (in_first[i] != 0 ? first : second) += angles[i];
    if (std::min(std::norm(first), std::norm(second)) < 1e-24) return 0;
    const MeanError a = direction_error(first, first_count);
    const MeanError b = direction_error(second, static_cast<double>(angles.size()) - first_count);
    const double t_squared =
        std::norm(first / std::abs(first) - second / std::abs(second)) / (a.variance + b.variance);
    const double freedom = welch_freedom(a, b);
    return (8 * freedom + 1) / (8 * freedom + 3) * std::sqrt(freedom * std::log1p(t_squared / freedom));
}

double split_count(Index first, Index second) {
    double count = 1;
    for (Index i = 1; i <= first; ++i)
        count = count * static_cast<double>(second + i) / static_cast<double>(i);
    return count;
}

double permutation_p(std::span<const double> group, std::span<const double> control) {
    std::vector<Doubled> angles;
    for (const std::span<const double> part : {group, control})
        std::ranges::transform(part, std::back_inserter(angles), doubled_angle);
    std::vector<char> in_first(angles.size());
    std::fill_n(in_first.begin(), group.size(), 1);
    const auto statistic = [&] {
        return direction_statistic(angles, in_first, static_cast<double>(group.size()));
    };
    // Splits that tie with the real one count against it, whatever the rounding.
    const double observed = statistic() * (1 - 1e-6) - 1e-6;
    double tried = 1;
    double as_far = 1;
    const auto try_split = [&] {
        ++tried;
        as_far += statistic() >= observed ? 1 : 0;
    };
    if (split_count(std::ssize(group), std::ssize(control)) <= most_exact_splits) {
        while (std::ranges::prev_permutation(in_first).found) try_split();
        return as_far / tried;
    }
    // The standard fixes this engine's output, but not that of std::shuffle.
    std::mt19937_64 random(1);
    for (int split = 0; split < random_splits; ++split) {
        for (std::size_t i = in_first.size() - 1; i > 0; --i)
            std::swap(in_first[i], in_first[random() % (i + 1)]);
        try_split();
    }
    return as_far / tried;
}

MeanError mean_error(std::span<const double> values, ValueKind kind) {
    const auto count = static_cast<double>(values.size());
    if (kind == ValueKind::number) return {std::pow(deviation_of(values, kind), 2) / count, count};
    return {direction_error(doubled_sum(values), count).variance * std::pow(degrees_per_radian / 2, 2),
            count};
}

}  // namespace

void Mean::add(double value) {
    sum_ += kind_ == ValueKind::number ? value : doubled_angle(value);
    ++count_;
}

void Mean::add(const Mean& other) {
    sum_ += other.sum_;
    count_ += other.count_;
}

double Mean::value() const {
    if (count_ == 0) return undefined;
    const Doubled mean = sum_ / static_cast<double>(count_);
    if (kind_ == ValueKind::number) return mean.real();
    // Rounding must not turn 90 into -90.
    const double degrees = std::round(halved_angle(mean.real(), mean.imag()) * 1e10) / 1e10;
    return std::abs(mean) < 1e-12 ? undefined : wrap_orientation(degrees) + 0.0;
}

double mean_of(std::span<const double> values, ValueKind kind) {
    Mean mean(kind);
    for (const double value : values) mean.add(value);
    return mean.value();
}

double deviation_of(std::span<const double> values, ValueKind kind) {
    const auto count = static_cast<double>(values.size());
    if (count < 2) return undefined;
    if (std::ranges::count(values, values[0]) == std::ssize(values)) return 0;
    if (kind == ValueKind::orientation)
        return circular_spread(std::min(std::abs(doubled_sum(values)) / count, 1.0));
    const double mean = mean_of(values, kind);
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return std::sqrt(squares / (count - 1));
}

Difference compare_means(std::span<const double> group, std::span<const double> control, ValueKind kind) {
    double estimate = mean_of(group, kind) - mean_of(control, kind);
    if (kind == ValueKind::orientation) estimate = wrap_orientation(estimate);
    if (group.size() < 2 || control.size() < 2 || std::isnan(estimate)) return {estimate};
    Difference difference = welch_test(estimate, mean_error(group, kind), mean_error(control, kind));
    if (kind == ValueKind::number) return difference;
    return {estimate, std::max(difference.low, estimate - 90), std::min(difference.high, estimate + 90),
            permutation_p(group, control)};
}

double least_permutation_p(Index first, Index second) {
    // With equal sizes, the split with the two groups swapped is as far out as the real one.
    return (first == second ? 2 : 1) / split_count(first, second);
}

std::vector<double> holm_adjusted(std::span<const double> p) {
    std::vector<std::size_t> ascending;
    for (std::size_t i = 0; i < p.size(); ++i) {
        if (!std::isnan(p[i])) ascending.push_back(i);
    }
    std::ranges::sort(ascending, {}, [&](std::size_t i) { return p[i]; });
    std::vector<double> adjusted(p.size(), undefined);
    double highest = 0;
    auto tests_left = static_cast<double>(ascending.size());
    for (const std::size_t i : ascending) {
        highest = std::max(highest, std::min(p[i] * tests_left--, 1.0));
        adjusted[i] = highest;
    }
    return adjusted;
}

}  // namespace tensorscope
