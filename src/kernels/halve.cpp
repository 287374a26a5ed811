#include "kernels/halve.h"

#include <cmath>

#include "kernels/gl_tiles.h"
#include "kernels/mix/channel_mix.h"
#include "pixels/parallel.h"

namespace tensorscope {
namespace {

float mean_without_nan(std::initializer_list<float> values) {
    float sum = 0;
    float count = 0;
    for (const float value : values) {
        sum += std::isnan(value) ? 0 : value;
        count += std::isnan(value) ? 0.0F : 1.0F;
    }
    return sum / count;
}

/// With a known channel count (0 for any other) the loop is vectorised. Returns whether it met a NaN.
template <int known_channels>
bool plain_means(const float* top, const float* bottom, Index channels, Index pixels, float* __restrict out) {
    if (known_channels != 0) channels = known_channels;
    int nans = 0;
    for (Index x = 0; x < pixels; ++x) {
#pragma GCC unroll 4
        for (Index c = 0; c < channels; ++c) {
            const Index left = 2 * x * channels + c;
            const float mean =
                (top[left] + top[left + channels] + bottom[left] + bottom[left + channels]) * 0.25F;
            out[x * channels + c] = mean;
            nans |= static_cast<int>(std::isnan(mean));
        }
    }
    return nans != 0;
}

/// Past an odd edge the last pixel is repeated, which leaves the mean as it is.
void halve_row(const float* top, const float* bottom, Index channels, Index width, float* out) {
    const auto plain = channels == 1   ? plain_means<1>
                       : channels == 3 ? plain_means<3>
                       : channels == 4 ? plain_means<4>
                                       : plain_means<0>;
    const bool met_nan = plain(top, bottom, channels, width / 2, out);
    for (Index x = met_nan ? 0 : width / 2; x < ceil_div(width, 2); ++x) {
        const Index left = 2 * x * channels;
        const Index right = std::min(2 * x + 1, width - 1) * channels;
        for (Index c = 0; c < channels; ++c) {
            out[x * channels + c] =
                mean_without_nan({top[left + c], top[right + c], bottom[left + c], bottom[right + c]});
        }
    }
}

class Halve final : public UnaryOperation {
public:
    explicit Halve(const ImageInfo& input) : UnaryOperation(input, halved(input)) {}

    [[nodiscard]] Region input_region(const Region& region) const override {
        return intersect({2 * region.x, 2 * region.y, 2 * region.width, 2 * region.height}, input().bounds());
    }

    [[nodiscard]] std::optional<Affine> input_position() const override {
        return Affine{{2, 0}, {0, 2}, {0.5, 0.5}};
    }

    void run_cpu(const Image& input, Image& output) const override {
        parallel_ranges(output.height(), 32, [&](Index begin, Index end) {
            for (Index y = output.region().y + begin; y < output.region().y + end; ++y) {
                halve_row(input.row(2 * y), input.row(std::min(2 * y + 1, input.region().bottom() - 1)),
                          input.channels(), input.width(), output.row(y));
            }
        });
    }

    void run_gl(gpu::Device& device, const GpuTiles& tiles) const override {
        for (int layer = 0; layer < tiles.output.layers(); ++layer) {
            gpu::Launch launch =
                launch_on_tiles(device.program("kernels/halve.comp"), tiles, input().bounds(), layer);
            run_per_pixel(launch, tiles.output_region);
        }
    }
};

}  // namespace

ImageInfo halved(ImageInfo image) {
    image.width = ceil_div(image.width, 2);
    image.height = ceil_div(image.height, 2);
    if (image.pixel_size)
        image.pixel_size = {2 * image.pixel_size->x, 2 * image.pixel_size->y, image.pixel_size->unit};
    return image;
}

Operations halving(const ImageInfo& input) {
    // Only for directions whose tensor is gone. Their largest part is positive, so few of them cancel.
    if (input.content == Content::orientation3) return {std::make_shared<Halve>(input)};
    return averaging(input, {}, NanRule::spread, [](const ImageInfo& image, const BorderRule&) {
        return Operations{std::make_shared<Halve>(image)};
    });
}

}  // namespace tensorscope
