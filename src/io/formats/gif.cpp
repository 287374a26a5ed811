#include <gif_lib.h>

#include <algorithm>
#include <cstring>

#include "io/formats/readers.h"
#include "io/limits.h"
#include "io/sources/raster.h"

namespace tensorscope::io {
namespace {

struct GifFrame {
    Region place;
    GraphicsControlBlock control{};
    std::vector<GifColorType> palette;
    /// Rows in the order in which they are stored.
    std::vector<GifPixelType> indices;
    bool interlaced = false;

    /// Where a row lies in `indices`. Interlacing stores every 8th row, those halfway between, and so on.
    [[nodiscard]] Index stored_row(Index y) const {
        if (!interlaced) return y;
        if (y % 8 == 0) return y / 8;
        const Index step = y % 2 == 1 ? 2 : y % 4 == 2 ? 4 : 8;
        return ceil_div(place.height, step) + y / step;
    }
};

class GifParser {
public:
    explicit GifParser(const Input& input) : input_(input), content_(input.read_all()), unread_(content_) {
        int error = 0;
        gif_ = DGifOpen(this, on_read, &error);
        if (gif_ == nullptr) fail(error);
    }
    ~GifParser() { DGifCloseFile(gif_, nullptr); }
    GifParser(const GifParser&) = delete;
    GifParser& operator=(const GifParser&) = delete;

    [[nodiscard]] Region screen() const { return {0, 0, gif_->SWidth, gif_->SHeight}; }

    /// Nothing after the last.
    std::optional<GifFrame> next_frame() {
        GifFrame frame;
        frame.control.TransparentColor = NO_TRANSPARENT_COLOR;
        while (true) {
            GifRecordType record{};
            check(DGifGetRecordType(gif_, &record));
            if (record == TERMINATE_RECORD_TYPE) return std::nullopt;
            if (record == IMAGE_DESC_RECORD_TYPE) break;
            int code = 0;
            GifByteType* block = nullptr;
            check(DGifGetExtension(gif_, &code, &block));
            if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr)
                DGifExtensionToGCB(block[0], block + 1, &frame.control);
            while (block != nullptr) check(DGifGetExtensionNext(gif_, &block));
        }
        read_pixels(frame);
        return frame;
    }

private:
    void read_pixels(GifFrame& frame) {
        check(DGifGetImageDesc(gif_));
        const GifImageDesc& image = gif_->Image;
        frame.place = {image.Left, image.Top, image.Width, image.Height};
        frame.interlaced = image.Interlace;
        input_.require_decodable(image.Width, image.Height, 4, 1);
        const ColorMapObject* palette = image.ColorMap != nullptr ? image.ColorMap : gif_->SColorMap;
        if (palette == nullptr) fail(D_GIF_ERR_NO_COLOR_MAP);
        frame.palette.assign(palette->Colors, palette->Colors + palette->ColorCount);
        frame.palette.resize(256);
        for (int y = 0; y < image.Height; ++y) {
            frame.indices.resize(frame.indices.size() + image.Width);
            check(DGifGetLine(gif_, &frame.indices[frame.indices.size() - image.Width], image.Width));
        }
    }

    static int on_read(GifFileType* gif, GifByteType* out, int count) {
        auto& self = *static_cast<GifParser*>(gif->UserData);
        const std::size_t got = self.unread_.copy(reinterpret_cast<char*>(out), count);
        self.unread_.remove_prefix(got);
        return static_cast<int>(got);
    }

    void check(int result) const {
        if (result == GIF_ERROR) fail(gif_->Error);
    }

    [[noreturn]] void fail(int error) const {
        if (unread_.empty()) input_.fail_cut_short();
        const char* cause = GifErrorString(error);
        input_.fail("the GIF is damaged: {}", cause != nullptr ? cause : "unknown error");
    }

    const Input& input_;
    std::string content_;
    std::string_view unread_;
    GifFileType* gif_ = nullptr;
};

/// Each frame is drawn over what the ones before it left, so going forward is quickest.
class GifAnimation {
public:
    explicit GifAnimation(const Input& input) {
        GifParser parser(input);
        Region screen = parser.screen();
        while (std::optional<GifFrame> frame = parser.next_frame()) {
            screen = {0, 0, std::max(screen.width, frame->place.right()),
                      std::max(screen.height, frame->place.bottom())};
            frames_.push_back(std::move(*frame));
            input.require_page_count(frame_count());
            if (static_cast<std::uint64_t>(screen.area() * 4 * frame_count()) > max_decoded_bytes) {
                input.fail("its frames of {} x {} pixels are past the limit of {} GiB", screen.width,
                           screen.height, max_decoded_bytes >> 30);
            }
        }
        input.require_page_count(frame_count());
        const GifFrame& first = frames_.front();
        const bool alpha = first.place != screen || first.control.TransparentColor != NO_TRANSPARENT_COLOR;
        canvas_ = {uint8_samples, screen.width, screen.height, alpha ? 4 : 3,
                   alpha ? ChannelRole::alpha : ChannelRole::value};
    }

    [[nodiscard]] Index frame_count() const { return std::ssize(frames_); }

    Raster show(Index index) {
        if (index < drawn_ || drawn_ == 0) {
            canvas_.bytes.assign(canvas_.row_bytes() * canvas_.height, '\0');
            drawn_ = 0;
        }
        for (; drawn_ <= index; ++drawn_) {
            if (drawn_ > 0) dispose(frames_[drawn_ - 1]);
            draw(frames_[drawn_]);
        }
        Raster shown = canvas_;
        if (std::ranges::all_of(frames_, has_grey_palette)) merge_equal_colours(shown);
        return shown;
    }

private:
    static bool has_grey_palette(const GifFrame& frame) {
        return std::ranges::all_of(frame.palette,
                                   [](GifColorType c) { return c.Red == c.Green && c.Red == c.Blue; });
    }

    char* canvas_pixel(Index x, Index y) {
        return &canvas_.bytes[(y * canvas_.width + x) * canvas_.channels];
    }

    void dispose(const GifFrame& frame) {
        if (frame.control.DisposalMode == DISPOSE_PREVIOUS) canvas_.bytes.swap(before_frame_);
        if (frame.control.DisposalMode != DISPOSE_BACKGROUND) return;
        for (Index y = frame.place.y; y < frame.place.bottom(); ++y) {
            std::memset(canvas_pixel(frame.place.x, y), 0, frame.place.width * canvas_.channels);
        }
    }

    void draw(const GifFrame& frame) {
        if (frame.control.DisposalMode == DISPOSE_PREVIOUS) before_frame_ = canvas_.bytes;
        for (Index y = 0; y < frame.place.height; ++y) {
            const GifPixelType* indices = &frame.indices[frame.stored_row(y) * frame.place.width];
            for (Index x = 0; x < frame.place.width; ++x) {
                if (indices[x] == frame.control.TransparentColor) continue;
                const GifColorType colour = frame.palette[indices[x]];
                const GifByteType pixel[] = {colour.Red, colour.Green, colour.Blue, 255};
                std::memcpy(canvas_pixel(frame.place.x + x, frame.place.y + y), pixel, canvas_.channels);
            }
        }
    }

    std::vector<GifFrame> frames_;
    Raster canvas_;
    std::string before_frame_;
    Index drawn_ = 0;
};

}  // namespace

OpenedImage open_gif(const InputPtr& input, const Params& options) {
    const auto animation = std::make_shared<GifAnimation>(*input);
    FileFacts facts = basic_facts("GIF", uint8_samples);
    facts.stack.frames = animation->frame_count();
    return {facts, [animation, raw = options.flag("raw")](Index page) {
                return raster_source(animation->show(page), raw);
            }};
}

}  // namespace tensorscope::io
