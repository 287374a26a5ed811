#include "orientation/analysis/statistics.h"

#include <random>

#include "core/error.h"
#include "orientation/analysis/student.h"
#include "pixels/parallel.h"

namespace tensorscope {
namespace {

constexpr double normal_quantile = 1.959964;
constexpr Index max_blocks = 100'000;

/// A bootstrap of few blocks is too narrow by this factor: its variance divides by n, and is itself
/// uncertain.
double small_sample_widening(std::span<const Sums> blocks, const Sums& all) {
    double squares = 0;
    for (const Sums& block : blocks) squares += std::pow(block.weight / all.weight, 2);
    const double count = std::max(1 / squares, 2.0);
    return std::sqrt(count / (count - 1)) * student_critical_value(count - 1) / normal_quantile;
}

double quantile_of(std::vector<double>& values, double fraction) {
    const auto place = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

RegionStatistics summarise_area(const AreaSums& sums, const MeasureSettings& settings) {
    const Sums all = sums.total();
    const Tensor tensor = all.mean_tensor();
    const double reference = settings.reference;
    RegionStatistics statistics{.pixels = all.pixels,
                                .valid_pixels = all.valid_pixels,
                                .orientation = wrap_orientation(tensor.orientation() - reference),
                                .coherence = tensor.coherence(),
                                .energy = tensor.energy(),
                                .mean = wrap_orientation(all.mean_angle() - reference),
                                .order = all.order(),
                                .mean_coherence = all.mean_coherence(),
                                .distribution = sums.distribution};
    if (const int peaks = settings.peak_count(); peaks > 0)
        statistics.fit = fit_peaks(sums.distribution, peaks);
    if (settings.interval) {
        statistics.confidence = block_bootstrap(sums.cells, settings.seed);
    }
    return statistics;
}

Shape shape_of(const PixelMoments& moments, const Field& field) {
    // A mask with no region has a shape of its own, and the image's would be taken for it.
    if (field.rois.empty() && !field.masks.empty()) return {};
    Shape shape = moments.shape(field.pixel_shape());
    shape.centre = field.tensor()->source_position.value_or(Affine{})(shape.centre);
    shape.axis = wrap_orientation(shape.axis - field.settings.reference);
    return shape;
}

}  // namespace

void cut_into_blocks(Area& area, std::optional<double> side, double rho) {
    if (area.bounds.empty()) return;
    const double wanted =
        side.value_or(std::max({std::sqrt(static_cast<double>(area.bounds.area()) / 16), 6 * rho, 8.0}));
    const auto even_side = [&](Index length) {
        return ceil_div(length, std::max<Index>(1, std::llround(static_cast<double>(length) / wanted)));
    };
    area.cell_width = even_side(area.bounds.width);
    area.cell_height = even_side(area.bounds.height);
    if (area.columns() * area.rows() > max_blocks) {
        throw Error("blocks of {:g} pixels would cut a region into more than {} blocks. Choose larger blocks",
                    wanted, max_blocks);
    }
}

std::optional<Confidence> block_bootstrap(std::span<const Sums> blocks, std::uint64_t seed) {
    std::vector<Sums> used;
    Sums all;
    for (const Sums& block : blocks) {
        if (block.weight > 0) used.push_back(block);
        all.add(block);
    }
    if (used.size() < 4 || std::isnan(all.mean_angle())) return std::nullopt;

    // The standard fixes this engine's output, but not that of its distributions.
    std::mt19937_64 random(seed);
    std::vector<double> deviations;
    std::vector<double> orders;
    for (int resample = 0; resample < bootstrap_resamples; ++resample) {
        Sums drawn;
        for (std::size_t i = 0; i < used.size(); ++i) drawn.add(used[random() % used.size()]);
        deviations.push_back(
            drawn.order() > 0 ? std::abs(wrap_orientation(drawn.mean_angle() - all.mean_angle())) : 90);
        orders.push_back(drawn.order());
    }
    const double widening = small_sample_widening(used, all);
    const auto order_end = [&](double fraction) {
        return std::clamp(all.order() + widening * (quantile_of(orders, fraction) - quantile_of(orders, 0.5)),
                          0.0, 1.0);
    };
    return Confidence{.mean_margin = std::min(widening * quantile_of(deviations, 0.95), 90.0),
                      .order = {order_end(0.025), order_end(0.975)},
                      .blocks = std::ssize(used)};
}

std::vector<RegionStatistics> measure_regions(Evaluator& evaluator, const Field& field,
                                              bool wants_distribution, Job& job,
                                              const std::function<void(const Region&)>& on_tile) {
    const MeasureSettings& settings = field.settings;
    std::vector<Area> areas = areas_of(field);
    if (settings.interval) {
        for (Area& area : areas) cut_into_blocks(area, settings.block, field.tensor_settings().rho);
    }
    const bool by_energy = field.weighting.weight == Weight::energy && field.peak_energy > 0;
    const Reduction reduction{.tensor = field.tensor(),
                              .masks = field.masks,
                              .weighting = field.weighting,
                              .averaged = field.tensor_with(0),
                              .averaged_within = field.tensor()->info.bounds().grown(-1),
                              .wants_distribution = wants_distribution || settings.peak_count() > 0,
                              .max_weight = by_energy ? *field.peak_energy : 1,
                              .on_tile = on_tile};
    const std::vector<AreaSums> sums = reduce(evaluator, reduction, areas, job);
    std::vector<RegionStatistics> statistics(areas.size());
    parallel_for(std::ssize(areas), [&](Index i) {
        statistics[i] = summarise_area(sums[i], settings);
        statistics[i].name = areas[i].roi.name;
        statistics[i].shape = shape_of(sums[i].moments, field);
    });
    return statistics;
}

}  // namespace tensorscope
