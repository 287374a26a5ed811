#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstring>
#include <random>

#include "core/error.h"
#include "formats/image_file.h"
#include "formats/image_writer.h"
#include "formats/npy.h"
#include "formats/tiff/encoder.h"
#include "platform/atomic_file.h"
#include "scratch_folder.h"

namespace tensorscope {
namespace {

using ImageFiles = InScratchFolder;

/// Whole numbers over `levels`, or any bits at all for 0.
Image random_pixels(const ImageInfo& info, std::uint32_t seed, std::uint32_t levels) {
    std::mt19937 random(seed);
    Image pixels(info.bounds(), info.channel_count());
    for (float& sample : pixels.samples()) {
        const auto bits = static_cast<std::uint32_t>(random());
        sample = levels == 0 ? std::bit_cast<float>(bits)
                             : static_cast<float>(bits % (levels + 1)) / static_cast<float>(levels);
    }
    return pixels;
}

void write_image(const Path& path, const ImageInfo& info, const Image& pixels, WriteOptions options = {}) {
    ImageWriter writer(path, std::move(options));
    writer.begin_page(info);
    writer.write_rows(pixels);
    writer.commit();
}

bool same_pixel_bits(const Image& a, const Image& b) {
    return std::ranges::equal(std::as_bytes(a.samples()), std::as_bytes(b.samples()));
}

/// False if the file is refused, which has to be with an Error that names it.
bool reads_to_the_end(const Path& path) {
    try {
        const ImageFilePtr file = open_image(path);
        for (Index page = 0; page < file->page_count(); ++page) {
            const SourcePtr source = file->page(page);
            static_cast<void>(source->read(intersect(source->info().bounds(), {0, 0, 256, 256})));
        }
        return true;
    } catch (const Error& error) {
        EXPECT_NE(std::string_view(error.what()).find(path.string()), std::string_view::npos) << error.what();
        return false;
    }
}

/// Without the wait for the disk that an atomic write has.
void overwrite_in_place(const Path& path, std::string_view content) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.string().c_str(), "wb"), std::fclose);
    ASSERT_EQ(std::fwrite(content.data(), 1, content.size(), file.get()), content.size());
}

TEST_F(ImageFiles, AnyRegionOfWhatWasWrittenInBandsReadsBackExactly) {
    const std::pair<const char*, Depth> formats[] = {
        {"a.npy", Depth::f32}, {"a.npy", Depth::u8},  {"a.tif", Depth::f32},
        {"a.tif", Depth::u16}, {"a.tif", Depth::u8},  {"a.exr", Depth::f32},
        {"a.pfm", Depth::f32}, {"a.png", Depth::u16}, {"a.png", Depth::u8}};
    EXPECT_TRUE(rc::check([&] {
        const auto [name, depth] = formats[*rc::gen::resize(100, rc::gen::inRange(0, 9))];
        const Path path = folder / name;
        const auto pick = [](Index low, Index high) {
            return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
        };
        const auto channels = static_cast<int>(path.extension() == ".pfm" ? 1 + 2 * pick(0, 1) : pick(1, 4));
        const ImageInfo info{.width = pick(1, 40),
                             .height = pick(1, 40),
                             .channels = default_channels(channels),
                             .pixel_size = PixelSize{0.1, 1.0 / 3, "Å"}};
        const Image pixels = random_pixels(info, *rc::gen::arbitrary<std::uint32_t>(),
                                           depth == Depth::f32  ? 0
                                           : depth == Depth::u8 ? 255
                                                                : 65535);
        const std::string recipe = "{\n  \"note\": \"größe\"\n}\n";

        ImageWriter writer(path, {.depth = depth, .recipe = recipe});
        writer.begin_page(info);
        for (const Region& band : split_region(info.bounds(), info.width, pick(1, 40)))
            writer.write_rows(pixels.copy(band));
        writer.commit();

        const SourcePtr source = open_image(path)->page(0);
        const Region region = intersect(
            info.bounds(), {pick(0, info.width - 1), pick(0, info.height - 1), pick(1, 40), pick(1, 40)});
        RC_ASSERT(same_pixel_bits(source->read(region), pixels.copy(region)));
        RC_ASSERT(source->info().pixel_size == info.pixel_size);
        RC_ASSERT(read_recipe(path) == recipe);
    }));
}

TEST_F(ImageFiles, ALongRecipeFitsInEveryFormat) {
    const ImageInfo info{8, 8, default_channels(1)};
    const std::string recipe = R"({"note": ")" + std::string(70'000, 'x') + "\"}";
    for (const std::string& extension : writable_extensions()) {
        const Path path = folder / ("a" + extension);
        write_image(path, info, random_pixels(info, 1, 255), {.recipe = recipe});
        EXPECT_EQ(read_recipe(path), recipe) << extension;
    }
}

TEST_F(ImageFiles, EveryTruncationIsRefusedAndNoDamageCrashes) {
    const ImageInfo info{9, 7, default_channels(3)};
    std::mt19937 random(1);
    for (const char* name : {"a.npy", "a.tif", "a.exr", "a.pfm", "a.png", "a.jpg"}) {
        write_image(folder / name, info, random_pixels(info, 1, 255));
        const std::string whole = read_file(folder / name, 1 << 20);
        for (std::size_t length = 0; length + 1 < whole.size(); length += 7) {
            overwrite_in_place(folder / "cut", whole.substr(0, length));
            EXPECT_FALSE(reads_to_the_end(folder / "cut")) << name << " cut to " << length;
        }
        for (int trial = 0; trial < 100; ++trial) {
            std::string damaged = whole;
            damaged[random() % whole.size()] = static_cast<char>(random());
            overwrite_in_place(folder / "damaged", damaged);
            reads_to_the_end(folder / "damaged");
        }
    }
}

TEST_F(ImageFiles, AFileWrittenOverIsAnErrorButItsCopyInMemoryStays) {
    const ImageInfo info{9, 7, default_channels(1)};
    const Image pixels = random_pixels(info, 1, 255);
    write_image(folder / "a.tif", info, pixels, {.depth = Depth::u8});
    const SourcePtr source = open_image(folder / "a.tif")->page(0);
    const SourcePtr copy = load_into_memory(source);
    overwrite_in_place(folder / "a.tif", std::string(5000, 'x'));
    EXPECT_THROW(static_cast<void>(source->read(info.bounds())), Error);
    EXPECT_TRUE(same_pixel_bits(copy->read(info.bounds()), pixels));
}

TEST_F(ImageFiles, BigTiffDirectoriesAreRead) {
    TiffDirectoryWriter directory(true);
    for (const auto& [tag, value] : {std::pair{256, 2}, {257, 1}, {258, 8}, {262, 1}})
        directory.add_shorts(static_cast<std::uint16_t>(tag), static_cast<std::uint16_t>(value));
    directory.add_word(273, 16);
    directory.add_word(279, 2);
    directory.add_text(270, "ImageJ=1.11a\nunit=nm\n");
    directory.add_rational(282, 1 / 0.3459);
    write_file(folder / "big.tif",
               TiffDirectoryWriter::file_header(true, 18) + "\xff\x33" + directory.bytes(18, true));
    const SourcePtr source = open_image(folder / "big.tif")->page(0);
    EXPECT_EQ(source->read({1, 0, 1, 1}).samples()[0], 0.2F);
    EXPECT_EQ(source->info().pixel_size, (PixelSize{0.3459, 0.3459, "nm"}));
}

TEST_F(ImageFiles, ArraysOfAnyRankKeepEveryBit) {
    EXPECT_TRUE(rc::check([&] {
        std::vector<Index> shape(*rc::gen::inRange(0, 7));
        Index count = 1;
        for (Index& length : shape) count *= length = *rc::gen::inRange(1, 4);
        const Image values =
            random_pixels({count, 1, default_channels(1)}, *rc::gen::arbitrary<std::uint32_t>(), 0);
        write_npy(folder / "a.npy", shape, values.samples());
        const Array<float> array = read_npy<float>(folder / "a.npy");
        RC_ASSERT(array.shape == shape);
        RC_ASSERT(
            std::ranges::equal(std::as_bytes(std::span(array.values)), std::as_bytes(values.samples())));
    }));
}

TEST_F(ImageFiles, AnAbandonedWriteLeavesTheOlderFileAlone) {
    write_file(folder / "new" / "a.txt", "older");
    AtomicFile(folder / "new" / "a.txt").write("newer");
    EXPECT_EQ(read_file(folder / "new" / "a.txt", 99), "older");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "new"), {}), 1);
    EXPECT_THROW(write_file(folder / "new", "over a folder"), Error);
}

TEST_F(ImageFiles, OneFileIsKnownByAllItsNames) {
    write_file(folder / "a", "");
    std::filesystem::create_hard_link(folder / "a", folder / "hard");
#ifdef _WIN32
    // Only an administrator may make a symbolic link.
    std::filesystem::create_hard_link(folder / "a", folder / "soft");
#else
    std::filesystem::create_symlink("a", folder / "soft");
#endif
    for (const char* name : {"soft", "hard", "./a", "missing/../a", "missing/../soft", "missing/../hard"}) {
        EXPECT_TRUE(same_file(folder / "a", folder / name)) << name;
    }
    EXPECT_FALSE(same_file(folder / "a", folder / "b"));
}

}  // namespace
}  // namespace tensorscope
