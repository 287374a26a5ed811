#include <fmt/core.h>

#include <algorithm>

#include "figure/canvas.h"
#include "figure/display_stage.h"
#include "io/atomic_file.h"
#include "io/image_writer.h"
#include "project/command_line.h"
#include "project/export.h"
#include "ui/feature.h"
#include "ui/services/actions.h"
#include "ui/services/clipboard.h"
#include "ui/services/dialogs.h"
#include "ui/services/jobs.h"
#include "ui/services/notices.h"
#include "ui/services/window_control.h"
#include "ui/services/workspace.h"
#include "ui/view/view.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

struct ExportFormat {
    const char* label;
    const char* extension;
    const char* depth;
    bool as_shown;
    const char* note;
};

constexpr std::array<ExportFormat, 9> export_formats{{
    {"TIFF, float", ".tif", "auto", false, "Exact values, pixel size and channel names. Opens in Fiji."},
    {"NumPy .npy", ".npy", "auto", false, "Exact values. The recipe goes into a small file beside it."},
    {"OpenEXR, float", ".exr", "auto", false, "Exact values, with the channel names."},
    {"TIFF, 16-bit", ".tif", "16", false, "0 to 1 becomes 0 to 65535. Values outside that are clipped."},
    {"PNG, 16-bit", ".png", "16", false, "0 to 1 becomes 0 to 65535. Values outside that are clipped."},
    {"PNG, 8-bit", ".png", "8", false, "0 to 1 becomes 0 to 255. Values outside that are clipped."},
    {"PNG", ".png", "auto", true, "The colours on screen, without legends or overlays."},
    {"JPEG", ".jpg", "auto", true, "The colours on screen, without legends or overlays. Small, and lossy."},
    {"TIFF", ".tif", "auto", true, "The colours on screen, without legends or overlays."},
}};
constexpr std::size_t first_shown_format = 6;
constexpr Index most_copied_pixels = Index{4096} * 4096;

/// All of a stage as shown, halved until it suits a clipboard.
figure::Bitmap render_for_clipboard(const Shown& shown, Evaluator& evaluator, Job& job) {
    const figure::ShownStage stage(evaluator, *shown.plan, shown.stage, shown.display, job);
    int level = 0;
    while ((stage.node()->info.bounds().area() >> 2 * level) > most_copied_pixels) ++level;
    const Region region = shrunk_node(stage.node(), level)->info.bounds();
    return figure::bitmap_of(region, stage.render(evaluator, region, job, level));
}

/// The ways in which a result leaves the window: files, screenshots and the clipboard.
class ExportDialog final : public Feature {
public:
    explicit ExportDialog(Services& services) : services_(services), workspace_(services.workspace) {
        Actions& actions = services.actions;
        const auto ready = [this] { return workspace_.plan() != nullptr; };
        actions.add({"Export result…", "File", 300, "Ctrl+E",
                     "Write the full-resolution result, as data or as shown", [this] { modal_.open(); },
                     ready});
        actions.add({"Export as shown…", "File", 310, "Ctrl+Shift+E", "Write it in the colours on screen",
                     [this] {
                         format_ = std::max(format_, first_shown_format);
                         modal_.open();
                     },
                     ready});
        actions.add({"Save screenshot…", "File", 390, "F12", "Save the whole window as a PNG",
                     [this] { take_screenshot(); }});
        actions.add({"Copy picture", "Edit", 300, "Ctrl+C", "Copy the result as shown to the clipboard",
                     [this] { copy_picture(); }, ready});
        actions.add({"Copy as command line", "Edit", 310, "Ctrl+Shift+C",
                     "Copy the command that computes this result with no window",
                     [this] {
                         copy_text(project::command_line(shown_document()));
                         services_.notices.info("Copied the command line");
                     },
                     ready});
    }

    void draw_popups() override {
        if (!workspace_.plan()) modal_.close();
        modal_.draw("Export", 440, [this] { draw(); });
    }

private:
    /// The document up to the stage that is shown.
    [[nodiscard]] project::Document shown_document() const {
        project::Document document = workspace_.runnable_document();
        while (document.chain.size() > workspace_.stage()) document.chain.pop_back();
        return document;
    }

    [[nodiscard]] bool offers_every_plane() const {
        return workspace_.image() != nullptr && workspace_.image()->file->page_count() > 1 &&
               io::holds_pages(std::string("name") + export_formats[format_].extension);
    }

    void draw() {
        const Shown shown = *services_.view.result();
        const ImageInfo& info = shown.node()->info;
        paragraph(fmt::format("{}, {} × {} pixels, with the recipe that made it.", shown.caption, info.width,
                              info.height));
        ImGui::Dummy({0, px(2)});
        static const std::array<std::string, 2> kinds{"Data", "As shown"};
        static const std::array<std::string, 2> kind_helps{"The numbers, for further analysis",
                                                           "8-bit colour, for slides and papers"};
        int kind = export_formats[format_].as_shown ? 1 : 0;
        row_label("Content");
        if (segmented("content", kind, kinds, kind_helps)) format_ = kind == 0 ? 0 : first_shown_format;
        row_label("Format");
        dropdown("format", export_formats[format_].label, "The kind of file", 0, [&] {
            for (std::size_t i = 0; i < export_formats.size(); ++i) {
                const ExportFormat& format = export_formats[i];
                if (format.as_shown == (kind == 1) && menu_item(format.label, format.note, i == format_))
                    format_ = i;
            }
        });
        if (std::string_view(export_formats[format_].extension) == ".jpg") edit_param(options_, "quality");
        if (offers_every_plane()) {
            row_label("Whole stack");
            toggle("whole stack", every_plane_,
                   "Every page, slice and time of this channel, and not only the one shown");
        }
        paragraph(export_formats[format_].note, theme().faint);
        if (modal_.confirm_row("Export…", "Choose where to write it")) choose_output();
    }

    void choose_output() {
        const ExportFormat& format = export_formats[format_];
        project::ExportRequest request{.document = shown_document(),
                                       .format = options_,
                                       .every_plane = every_plane_ && offers_every_plane()};
        request.format.set("as_shown", format.as_shown ? "on" : "off");
        request.format.set("depth", format.depth);
        project::ImageEntry* entry = request.document.current_image();
        if (entry == nullptr) return;
        if (request.every_plane) {
            for (const char* key : {"page", "z", "time"}) entry->plane.reset(key);
        }
        const LoadedImage* image = workspace_.image();
        if (image != nullptr && image->entry.path == entry->path && image->entry.open == entry->open)
            request.file = image->file;

        const Chain& chain = request.document.chain;
        const std::string name = workspace_.image_stem() + "-" +
                                 (chain.empty() ? "copy" : chain.back().type->name) + format.extension;
        services_.dialogs.save_file({"Export", {format.extension}, name},
                                    [this, request](const io::Path& path) mutable {
                                        request.output = path;
                                        write(request);
                                    });
    }

    void write(const project::ExportRequest& request) {
        const auto warnings = std::make_shared<std::vector<std::string>>();
        const std::string name = request.output.filename().string();
        services_.jobs.run(
            "Exporting " + name,
            [=](Evaluator& evaluator, Job& job) {
                *warnings = project::export_image(request, evaluator, job);
            },
            [=, this] {
                services_.notices.info("Exported " + name);
                for (const std::string& warning : *warnings) services_.notices.warn(warning);
            });
    }

    /// Runs `step` on a thread, and says how it went.
    void finish_in_background(std::function<void(Job&)> step, const std::string& news) {
        services_.jobs.run_thread("", std::move(step), [this, news](const std::string& error) {
            error.empty() ? services_.notices.info(news) : services_.notices.error(error);
        });
    }

    void take_screenshot() {
        services_.window.capture = [this](figure::Bitmap pixels) {
            const auto held = std::make_shared<const figure::Bitmap>(std::move(pixels));
            services_.dialogs.save_file(
                {"Save screenshot", {".png"}, workspace_.image_stem() + "-screenshot.png"},
                [this, held](const io::Path& path) {
                    finish_in_background([=](Job&) { io::write_file(path, figure::encode_png(*held)); },
                                         "Saved " + path.filename().string());
                });
        };
    }

    void copy_picture() {
        const auto bitmap = std::make_shared<figure::Bitmap>();
        services_.jobs.run(
            "Copying the picture",
            [bitmap, shown = *services_.view.result()](Evaluator& evaluator, Job& job) {
                *bitmap = render_for_clipboard(shown, evaluator, job);
            },
            [this, bitmap] {
                finish_in_background(
                    [bitmap](Job&) { copy_png(figure::encode_png(*bitmap)); },
                    fmt::format("Copied the picture, {} × {} pixels", bitmap->width, bitmap->height));
            });
    }

    Services& services_;
    Workspace& workspace_;
    Modal modal_;
    std::size_t format_ = 0;
    Params options_{project::export_schema()};
    bool every_plane_ = false;
};

}  // namespace

std::unique_ptr<Feature> make_exporting_feature(Services& services) {
    return std::make_unique<ExportDialog>(services);
}

}  // namespace tensorscope::ui
