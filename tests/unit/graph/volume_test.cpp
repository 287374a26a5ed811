#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <atomic>
#include <glm/geometric.hpp>

#include "graph/coarse_volume.h"
#include "graph/test_images.h"
#include "passes/tensor3/eigen3.h"

namespace tensorscope {
namespace {

/// `planes_read` counts each time that one is asked for.
VolumePtr noise_volume(const std::array<Index, 3>& size, int channels,
                       std::atomic<int>* planes_read = nullptr) {
    std::vector<NodePtr> planes(size[2]);
    for (unsigned seed = 0; NodePtr & plane : planes)
        plane = source_node(noise_source(size[0], size[1], channels, ++seed * 7919));
    ImageInfo info = planes[0]->info;
    info.pixel_size = {1, 0.8, "um"};
    return make_volume(info, size[2], 1.5, planes[0]->key, [=](Index z) {
        if (planes_read != nullptr) ++*planes_read;
        return planes[z];
    });
}

VolumePtr through(VolumePtr volume, const std::vector<std::string>& passes) {
    for (const Pass& pass : chain_of(passes)) volume = apply_pass(volume, pass);
    return volume;
}

Image cut_from(const Brick& whole, VolumeAxis across, Index index) {
    const auto [width, height, depth] = whole.cuboid.size();
    Image slice(across == VolumeAxis::x ? depth : width, across == VolumeAxis::y ? depth : height,
                whole.tile.pixels.channels());
    for (const Region& at : split_region(slice.region(), 1, 1)) {
        const float* voxel = across == VolumeAxis::x   ? whole.voxel(index, at.y, at.x)
                             : across == VolumeAxis::y ? whole.voxel(at.x, index, at.y)
                                                       : whole.voxel(at.x, at.y, index);
        std::copy_n(voxel, slice.channels(), slice.pixel(at.x, at.y));
    }
    return slice;
}

TEST(Volume, EverySliceIsThatOfTheWholeOnAnyEngineAndInAnyBricks) {
    const auto cpu = make_cpu_engine();
    const auto gl = make_engine({.kind = EngineKind::gl});
    std::minstd_rand generator(1);
    const auto between = [&](Index low, Index high) {
        return std::uniform_int_distribution(low, high)(generator);
    };
    Job job;
    for (int round = 0; round < 20; ++round) {
        const std::array borders{"clamp", "mirror", "reflect", "wrap", "constant"};
        const std::string tensor = fmt::format("tensor3:sigma=0.{},rho={},border={}", between(2, 9),
                                               between(0, 2), borders[round % 5]);
        const std::array<std::vector<std::string>, 4> chains{
            {{tensor}, {"flip", tensor}, {tensor, "flip"}, {}}};
        // The first is higher, plane under plane, than a texture can be.
        const std::array size = round == 0 ? std::array<Index, 3>{3, 300, 120}
                                           : std::array{between(1, 40), between(1, 40), between(2, 40)};
        const VolumePtr volume = through(noise_volume(size, 1), chains[round % 4]);
        SCOPED_TRACE(fmt::format("round {}: {}", round, tensor));
        const BrickPtr whole = Evaluator(*cpu).read(volume, volume->bounds(), job);
        for (Engine* engine : {cpu.get(), gl.get()}) {
            Evaluator evaluator(*engine, {.tile_size = round % 3 == 0 ? 4096 : between(12, 30),
                                          .interactive = round % 7 < 4});
            for (const VolumeAxis across : {VolumeAxis::x, VolumeAxis::y, VolumeAxis::z}) {
                const Index index = between(0, size[static_cast<int>(across)] - 1);
                const NodePtr slice = slice_node(volume, across, index);
                SCOPED_TRACE(fmt::format("{}, {} = {} of {}", to_string(engine->kind()),
                                         "xyz"[static_cast<int>(across)], index, fmt::join(size, "x")));
                EXPECT_LT(largest_difference(evaluator.read(slice, slice->info.bounds(), job),
                                             cut_from(*whole, across, index)),
                          1e-6);
            }
            const Cuboid last = evaluator.bricks_of(volume, volume->bounds()).back();
            const Index z = last.z_end() - 1;
            const BrickPtr brick = evaluator.read(volume, last, job);
            EXPECT_NEAR(*brick->voxel(last.region.x, last.region.y, z),
                        *whole->voxel(last.region.x, last.region.y, z), 1e-6);
        }
    }
}

TEST(Volume, BricksCoverItOnceAndDoNotGrowWithIt) {
    const auto cpu = make_cpu_engine();
    const Evaluator evaluator(*cpu, {.memory = std::size_t{64} << 20});
    for (const Index side : {200, 1000, 3000}) {
        const VolumePtr volume = through(
            make_volume({side, side, default_channels(1)}, side, std::nullopt, 1, nullptr), {"tensor3"});
        Index voxels = 0;
        Index largest = 0;
        for (const Cuboid& brick : evaluator.bricks_of(volume, volume->bounds())) {
            voxels += brick.voxels();
            largest = std::max(largest, brick.voxels());
        }
        EXPECT_EQ(voxels, volume->bounds().voxels());
        EXPECT_LT(largest * 6 * sizeof(float), std::size_t{32} << 20);
    }
}

TEST(Volume, ASmallMoveOfRhoReadsNothingAgain) {
    const auto cpu = make_cpu_engine();
    Evaluator evaluator(*cpu, {.interactive = true});
    std::atomic<int> planes_read = 0;
    const VolumePtr picture = noise_volume({64, 64, 64}, 1, &planes_read);
    Job job;
    const auto show = [&](const std::string& tensor) {
        for (const VolumeAxis across : {VolumeAxis::x, VolumeAxis::y, VolumeAxis::z}) {
            const NodePtr slice = slice_node(through(picture, {tensor, "orientation3"}), across, 32);
            evaluator.read(slice, slice->info.bounds(), job);
        }
        return planes_read.exchange(0);
    };
    EXPECT_GT(show("tensor3:rho=1"), 0);
    EXPECT_EQ(show("tensor3:rho=2"), 0);
}

TEST(Volume, PlanesInOrderShareTheirWork) {
    const auto cpu = make_cpu_engine();
    Evaluator evaluator(*cpu);
    std::atomic<int> planes_read = 0;
    const VolumePtr maps = through(noise_volume({16, 16, 200}, 1, &planes_read), {"tensor3", "orientation3"});
    Job job;
    for (Index z = 0; z < maps->depth; ++z) evaluator.read(volume_plane(maps, z), maps->info.bounds(), job);
    EXPECT_LT(planes_read, 2 * maps->depth);
}

TEST(Volume, APreviewFindsTheSameDirection) {
    // A pattern that is constant along (2, 1, 2), in voxels that are twice as deep as wide.
    const ImageInfo info{
        .width = 61, .height = 60, .channels = default_channels(1), .pixel_size = PixelSize{1, 1, "um"}};
    const VolumePtr rods = make_volume(info, 31, 2, 1, [&](Index z) {
        Image plane(info.bounds(), 1);
        for (const Region& at : split_region(info.bounds(), 1, 1)) {
            *plane.pixel(at.x, at.y) = std::sin(static_cast<float>(at.x - 2 * z) / 7) +
                                       std::sin(static_cast<float>(at.x - 2 * at.y) / 9);
        }
        return source_node(make_memory_source(info, std::move(plane)));
    });
    const Plan plan(volume_plane(rods, 15), chain_of({"tensor3:sigma=3,rho=4", "orientation3"}));
    const Image small = read_whole(*make_cpu_engine(), plan.preview(1).value().result());
    ASSERT_EQ(small.region(), (Region{0, 0, 31, 30}));
    const float* found = small.pixel(15, 15);
    EXPECT_GT(std::abs(2 * found[0] + found[1] + 2 * found[2]) / 3, std::cos(0.02));
}

TEST(Volume, ACoarseCopyLeavesNanOutAsAPyramidDoes) {
    const ImageInfo info{.width = 3, .height = 2, .channels = default_channels(1)};
    Image plane(info.bounds(), 1);
    std::ranges::copy(std::array{1.0F, NAN, NAN, 2.0F, 6.0F, NAN}, plane.row(0));
    NodePtr fine = source_node(make_memory_source(info, std::move(plane)));
    const VolumePtr coarse = coarse_volume(make_volume(info, 2, 1, 1, [&](Index) { return fine; }), 1);
    const Image small = read_whole(*make_cpu_engine(), volume_plane(coarse, 0));
    EXPECT_EQ(*small.pixel(0, 0), 3);
    EXPECT_TRUE(std::isnan(*small.pixel(1, 0)));
}

TEST(Eigen3, GivesOrthonormalEigenvectorsInAscendingOrder) {
    std::minstd_rand generator(1);
    for (int round = 0; round < 2000; ++round) {
        // Small whole numbers make zeros and equal eigenvalues common.
        std::array<double, 6> t{};
        for (double& element : t)
            element = round % 2 == 0 ? std::uniform_int_distribution(-1, 1)(generator)
                                     : std::normal_distribution()(generator);
        const Eigen3 found = solve_tensor3(t);
        ASSERT_TRUE(std::ranges::is_sorted(found.values));
        for (int i = 0; i < 3; ++i) {
            const glm::dvec3& v = found.vectors[i];
            const glm::dvec3 mapped(glm::dot({t[0], t[1], t[2]}, v), glm::dot({t[1], t[3], t[4]}, v),
                                    glm::dot({t[2], t[4], t[5]}, v));
            ASSERT_LT(glm::distance(mapped, found.values[i] * v), 1e-13);
            ASSERT_NEAR(glm::length(v), 1, 1e-14);
            ASSERT_NEAR(glm::dot(v, found.vectors[(i + 1) % 3]), 0, 1e-14);
        }
    }
}

}  // namespace
}  // namespace tensorscope
