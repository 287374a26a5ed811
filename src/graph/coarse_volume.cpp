#include "graph/coarse_volume.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "kernels/halve.h"

namespace tensorscope {
namespace {

/// Unlike a pyramid level it reads no more than it is asked for, which for a slice is a thin strip of each
/// plane.
class CoarsePlane final : public ImageSource {
public:
    CoarsePlane(const ImageInfo& info, SourcePtr plane, int level)
        : ImageSource(info), plane_(std::move(plane)), level_(level) {}

    void read_stored(const Region& region, std::span<std::byte> out) const override {
        const Index side = Index{1} << level_;
        const Region under =
            intersect({region.x * side, region.y * side, region.width * side, region.height * side},
                      plane_->info().bounds());
        const Image fine = plane_->read(under);
        const Index channels = fine.channels();
        const Index row_length = fine.row_length();
        auto* to = reinterpret_cast<float*>(out.data());
        for (Index y = 0; y < under.height; y += side) {
            const float* first_row = fine.row(under.y + y);
            const Index rows = std::min(side, under.height - y);
            for (Index x = 0; x < under.width; x += side) {
                const Index columns = std::min(side, under.width - x);
                for (Index c = 0; c < channels; ++c) {
                    const float* row = first_row + x * channels + c;
                    float sum = 0;
                    int count = 0;
                    for (Index j = 0; j < rows; ++j, row += row_length) {
                        for (Index i = 0; i < columns; ++i) {
                            const float value = row[i * channels];
                            sum += std::isnan(value) ? 0 : value;
                            count += std::isnan(value) ? 0 : 1;
                        }
                    }
                    *to++ = sum / static_cast<float>(count);
                }
            }
        }
    }

private:
    SourcePtr plane_;
    int level_;
};

}  // namespace

VolumePtr coarse_volume(const VolumePtr& volume, int level) {
    const Index step = Index{1} << level;
    ImageInfo info = volume->info;
    for (int i = 0; i < level; ++i) info = halved(info);
    const std::optional<double>& z_step = volume->z_step_um;
    return make_volume(info, ceil_div(volume->depth, step),
                       z_step ? std::optional(std::ldexp(*z_step, level)) : std::nullopt,
                       hash_text(fmt::format("coarse {}", level), volume->key), [=](Index z) {
                           const NodePtr plane = volume_plane(volume, z * step);
                           if (!plane->source) return shrunk_node(plane, level);
                           return source_node(std::make_shared<CoarsePlane>(info, plane->source, level));
                       });
}

}  // namespace tensorscope
