#include <fmt/core.h>

#include "core/text.h"
#include "display/legend.h"
#include "document/path_template.h"
#include "orientation/figure/overlays.h"
#include "orientation/measurement_section.h"
#include "orientation/region_export.h"
#include "orientation/tables/measurement_text.h"
#include "regions/mask.h"
#include "ui/features/orientation/measure_state.h"
#include "ui/features/orientation/region_drawing.h"
#include "ui/services/actions.h"
#include "ui/services/dialogs.h"
#include "ui/services/layout.h"
#include "ui/services/live_result.h"
#include "ui/services/notices.h"
#include "ui/services/saving.h"
#include "ui/services/wake.h"
#include "ui/view/view.h"
#include "ui/widgets/imgui_painter.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

constexpr std::size_t most_listed_regions = 5;
constexpr Icon labels_icon{"O 5.2 5.2 3 O 11.9 7.2 2.2 O 7 11.9 2.2"};
constexpr std::string_view import_regions_help =
    "Give this image the regions of an ImageJ .roi or RoiSet.zip, or of QuPath's GeoJSON.";
constexpr std::string_view open_labels_help =
    "Measure each object of a label image, such as the cells that Cellpose or StarDist has found.";
constexpr std::string_view export_regions_help =
    "Save this image's regions and labels as a RoiSet.zip, which ImageJ and Fiji open.";

std::string counted(std::size_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

/// What `threshold_channel` counts: the stack's channels, or else the image's own colours.
std::vector<std::string> channel_choices(const StackShape& stack, const ImageInfo& image) {
    std::vector<std::string> names;
    for (Index c = 0; c < (stack.channels > 1 ? stack.channels : image.channel_count()); ++c) {
        const std::string name = stack.channels == 1           ? image.channels[c].name
                                 : stack.channel_names.empty() ? ""
                                                               : stack.channel_names[c];
        const bool named = !name.empty() && name != std::to_string(c);
        names.push_back(named ? fmt::format("{}: {}", c, name) : fmt::format("Channel {}", c));
    }
    return names;
}

/// What is left of the row, less `buttons` square buttons.
float room_before_buttons(int buttons) {
    return ImGui::GetContentRegionAvail().x -
           static_cast<float>(buttons) * (ImGui::GetFrameHeight() + ImGui::GetStyle().ItemSpacing.x);
}

/// The Regions section: the list of regions, the label and mask files, and the intensity threshold.
class RegionsPanel final : public Feature {
public:
    explicit RegionsPanel(MeasureState& state)
        : state_(state), intensities_(state.services.jobs, "orientation/intensities") {
        Services& services = state.services;
        services.layout.add_section({"Regions", "Where to measure: regions and masks.", [this] { draw(); }});
        const auto add = [&](std::string label, int order, std::string_view help, std::function<void()> run,
                             std::function<bool()> enabled = {}, std::string shortcut = {}) {
            services.actions.add({.label = std::move(label),
                                  .menu = "Measure",
                                  .order = order,
                                  .shortcut = std::move(shortcut),
                                  .help = std::string(help),
                                  .run = std::move(run),
                                  .enabled = std::move(enabled)});
        };
        add("Import regions…", 100, import_regions_help, [this] { choose_regions(); });
        add("Open a label image…", 105, open_labels_help, [this] { choose_labels(); });
        add("Open a mask…", 110, "Measure only where another image, the mask, is not zero.",
            [this] { choose_mask(); });
        add(
            "Share the regions", 115, "Measure all of this image's regions in every other image too.",
            [this] { share_regions(); },
            [this] {
                return std::ranges::any_of(state_.section().rois.all(),
                                           [this](const Roi& roi) { return is_own(roi); });
            });
        add(
            "Delete the region", 120, "Delete the selected region.", [this] { state_.remove_selected_roi(); },
            [this] { return state_.selected_roi() != nullptr; }, "Delete");
        add(
            "Delete all regions", 130,
            "Delete this image's drawn and imported regions, the shared ones too. Other images keep their "
            "own.",
            [this] { delete_regions(); }, [this] { return has_listed_regions(); });
        services.actions.add({.label = "Regions for ImageJ…",
                              .menu = std::string(measurement_export_menu),
                              .order = 490,
                              .help = std::string(export_regions_help),
                              .run = [this] { save_regions(); },
                              .enabled =
                                  [this] {
                                      return state_.source &&
                                             (has_listed_regions() || state_.section().reads_regions());
                                  }});
    }

    bool open_file(const Path& path) override {
        if (is_region_file(path)) import_regions(path);
        return is_region_file(path);
    }

    /// Imported regions wait for their image, which may have been dropped together with them.
    void update() override {
        const Editor& editor = state_.services.editor;
        const ImageEntry* entry = editor.document().current_image();
        const LoadedImage* image = editor.image();
        if (imported_.empty() || editor.loading()) return;
        RoiOwner owner{entry != nullptr ? owner_name(entry->path) : ""};
        if (image != nullptr) owner.series = image->file->place_of(image->plane.page).series;
        for (Roi& roi : std::exchange(imported_, {})) {
            roi.owner = owner;
            state_.section().rois.push_back(std::move(roi));
        }
    }

    [[nodiscard]] bool settled() const override { return imported_.empty(); }

private:
    /// In the file's own numbers.
    struct Intensities {
        Interval range;
        double threshold = 0;
    };

    void draw() {
        draw_buttons();
        draw_list();
        draw_selected();
        draw_files();
        draw_threshold();
        if (!state_.overlay_error.empty()) paragraph(state_.overlay_error, theme().error);
    }

    void choose_regions() {
        state_.services.dialogs.open_files({"Import regions", region_file_extensions()},
                                           [this](const std::vector<Path>& paths) {
                                               for (const Path& path : paths) import_regions(path);
                                           });
    }

    void choose_mask() {
        state_.services.dialogs.open_file({"Open a mask", image_extensions()}, [this](const Path& path) {
            state_.section().mask_file = path.string();
        });
    }

    /// A label image suits only its own image, so a name such as cells_masks.png becomes a template.
    void choose_labels() {
        state_.services.dialogs.open_file(
            {"Open a label image", image_extensions()}, [this](const Path& path) {
                const ImageEntry* image = state_.services.editor.document().current_image();
                state_.section().labels_file =
                    image != nullptr ? template_for(path, image->path) : path.string();
                state_.services.layout.show("Regions");
            });
    }

    void save_regions() {
        Services& services = state_.services;
        ask_where_and_save(
            services, {"Export the regions", {".zip", ".roi"}, services.editor.image_stem() + "-RoiSet.zip"},
            [source = state_.source](const Path& path, Evaluator& evaluator, Job&) {
                export_regions(source->document(), source->item(), path, evaluator.chunks());
                return Warnings{};
            });
    }

    [[nodiscard]] bool is_own(const Roi& roi) const {
        return !roi.owner.is_shared() && roi.owner == state_.address.owner;
    }
    [[nodiscard]] bool has_listed_regions() const {
        return !state_.shown().rois.empty() || state_.shown().elsewhere > 0;
    }

    void share_regions() {
        for (Roi& roi : state_.section().rois.edit()) {
            if (is_own(roi)) roi.owner = {};
        }
    }

    void delete_regions() {
        std::erase_if(state_.section().rois.edit(),
                      [this](const Roi& roi) { return belongs_to(roi, state_.address.owner); });
        state_.selected.reset();
    }

    /// Throws Error.
    void import_regions(const Path& path) {
        const RoiSet set = read_region_file(path);
        imported_.insert(imported_.end(), set.rois.begin(), set.rois.end());
        wake_window_after(0);
        Notices& notices = state_.services.notices;
        if (set.warnings.size() == 1) notices.warn(set.warnings[0]);
        if (set.warnings.size() > 1)
            notices.warn(fmt::format("{} (and {} more warnings)", set.warnings[0], set.warnings.size() - 1));
        state_.services.layout.show("Regions");
    }

    void draw_buttons() {
        View& view = state_.services.view;
        for (const auto shape : {RoiShape::rectangle, RoiShape::ellipse, RoiShape::polygon}) {
            const std::string tool = tool_for(shape);
            if (icon_button(to_lower(tool), roi_icon(shape),
                            fmt::format("Draw a region: {}.", to_lower(tool)), view.tool() == tool)) {
                view.choose_tool(view.tool() == tool ? "" : tool);
            }
            ImGui::SameLine();
        }
        if (icon_button("import", icons::folder, import_regions_help)) choose_regions();
        ImGui::SameLine();
        if (icon_button("open labels", labels_icon, open_labels_help)) choose_labels();
        ImGui::SameLine();
        popup("pairing",
              icon_button("pair", icons::more,
                          "More: a region file for each image, and the planes that regions keep to."),
              [this] { draw_pairing(); });
    }

    void draw_pairing() {
        std::vector<std::string>& files = state_.section().roi_files;
        label("A region file for each image");
        std::string pattern = files.empty() ? "" : files[0];
        if (text_field(
                "template", pattern,
                "An ImageJ .roi or RoiSet.zip, or QuPath's GeoJSON. {dir} stands for the image's folder, and "
                "{stem} for its name without the extension.",
                px(260))) {
            state_.services.notices.guard([&] {
                check_template(pattern);
                files.assign(pattern.empty() ? 0 : 1, pattern);
            });
        }
        label("Such as {dir}/{stem}_RoiSet.zip", theme().muted);
        ImGui::Spacing();
        label("Planes");
        static const std::vector<std::string> rules{"Each region's own planes",
                                                    "Its slice and time, in any channel", "All planes"};
        ParamsOf<MeasureSettings>& settings = state_.section().settings;
        auto rule = static_cast<int>(settings->region_planes);
        if (dropdown("planes", rule, rules, settings.spec("region_planes").help, px(260)))
            settings.set(&MeasureSettings::region_planes, static_cast<RegionPlanes>(rule));
    }

    void draw_list() {
        const std::vector<Roi>& rois = state_.shown().rois;
        const auto draw_row = [&](std::size_t i) {
            // The spaces leave room for the dot.
            const char* detail = rois[i].owner.is_shared() ? "shared     " : "";
            if (list_row(std::to_string(i), rois[i].name, state_.selected == i, detail,
                         roi_icon(rois[i].shape))) {
                state_.selected = state_.selected == i ? std::nullopt : std::optional(i);
            }
            const Box row = item_box();
            ImGuiPainter(ImGui::GetWindowDrawList())
                .fill_circle({row.right() - px(10), row.centre().y}, px(4), roi_ink(i));
        };
        if (rois.size() > most_listed_regions) {
            ImGui::BeginChild("list", {0, ImGui::GetFrameHeightWithSpacing() * most_listed_regions});
            list_.draw(rois.size(), ImGui::GetFrameHeightWithSpacing(), state_.selected, draw_row);
            ImGui::EndChild();
        } else {
            for (std::size_t i = 0; i < rois.size(); ++i) draw_row(i);
        }
        const std::string words = remarks();
        report_text("regions/measured", words);
        if (!words.empty()) paragraph(words);
    }

    /// On what is measured that the list does not show.
    [[nodiscard]] std::string remarks() const {
        const MeasurementSection& section = state_.section();
        const PlaneRegions& shown = state_.shown();
        std::vector<std::string> sentences;
        if (!has_listed_regions() && !section.reads_regions()) {
            const LoadedImage* image = state_.services.editor.image();
            sentences.push_back(
                measured_part_in_words(section, image != nullptr && image->source->info().data_bar_rows > 0,
                                       measures_volumes(state_.services.editor.document().chain)));
            if (!section.rois.empty()) sentences.emplace_back("Other images have regions of their own.");
        }
        if (shown.elsewhere > 0)
            sentences.push_back(counted(shown.elsewhere, "region") + " on other planes.");
        for (const std::string& pattern : section.roi_files)
            sentences.push_back("Regions are read from " + pattern);
        if (section.roi_files.empty() && !section.labels_file.empty() && !state_.file_rois.empty() &&
            state_.source) {
            const BatchItem item = state_.source->item();
            sentences.push_back(
                fmt::format("{} in {}", counted(state_.file_rois.size(), "label"),
                            expand_template(section.labels_file, item.path, item.page).filename().string()));
        }
        return join(sentences, " ");
    }

    void draw_selected() {
        if (state_.selected_roi() == nullptr) return;
        Roi roi = *state_.selected_roi();
        row_label("Name");
        std::string name = roi.name;
        const bool renamed = live_text_field("name", name, "", "The region's name in tables and figures.",
                                             room_before_buttons(1));
        if (renamed && !trim(name).empty()) roi.name = name;
        ImGui::SameLine();
        if (icon_button("delete", icons::trash, "Delete this region.")) return state_.remove_selected_roi();

        const PlaneAddress& here = state_.address;
        constexpr std::string_view shared_help =
            "Measure this region in every image, and not only in this one.";
        bool shared = roi.owner.is_shared();
        row_label("All images", shared_help, shared);
        if (toggle("shared", shared, shared_help)) roi.owner = shared ? RoiOwner{} : here.owner;

        const RoiPlane this_plane =
            plane_in(here.stack, {.z = here.is_projection ? std::nullopt : std::optional(here.position.z),
                                  .time = here.position.time});
        bool everywhere = plane_in(here.stack, roi.plane) == RoiPlane{};
        if ((this_plane != RoiPlane{} || !everywhere) &&
            state_.section().settings->region_planes != RegionPlanes::all) {
            constexpr std::string_view help =
                "Measure this region on every plane of the stack. Off keeps it to this slice and time point.";
            row_label("All planes", help, !everywhere);
            if (toggle("all planes", everywhere, help)) roi.plane = everywhere ? RoiPlane{} : this_plane;
        }
        state_.replace_selected_roi(std::move(roi));
    }

    /// A path template, with a button to choose the file or to drop it.
    void draw_file_row(const std::string& name, std::string_view title, std::string_view help,
                       std::string& file, const std::function<void()>& choose) {
        row_label(title, help, !file.empty());
        std::string pattern = file;
        if (text_field(name, pattern, help, room_before_buttons(1))) {
            state_.services.notices.guard([&] {
                check_template(pattern);
                file = pattern;
            });
        }
        ImGui::SameLine();
        if (file.empty()) {
            if (icon_button("open " + name, icons::folder, "Choose the file.")) choose();
        } else if (icon_button("remove " + name, icons::close, "Stop using this file.")) {
            file.clear();
        }
    }

    void draw_files() {
        MeasurementSection& section = state_.section();
        if (!section.labels_file.empty()) {
            draw_file_row("labels", "Labels",
                          "Each value of this image but 0 is a region. {dir} stands for the measured image's "
                          "folder and {stem} for its name, as in {dir}/{stem}_cp_masks.png",
                          section.labels_file, [this] { choose_labels(); });
        }
        draw_file_row("mask", "Mask file",
                      "Measure only where this image is not zero. For a different mask for each image, write "
                      "{dir} for the image's folder and {stem} for its name, as in {dir}/masks/{stem}.png",
                      section.mask_file, [this] { choose_mask(); });
        if (!section.mask_file.empty()) edit_param(section.settings, "mask_invert");
    }

    void draw_threshold_channel() {
        ParamsOf<MeasureSettings>& settings = state_.section().settings;
        std::vector<std::string> choices =
            channel_choices(state_.address.stack, state_.source->image()->info());
        const std::optional<int> channel = settings->threshold_channel;
        if (choices.size() == 1 && !channel) return;
        if (channel >= std::ssize(choices)) choices.push_back(fmt::format("Channel {}", *channel));
        choices.insert(choices.begin(), "As measured");
        int chosen = std::min(channel.value_or(-1) + 1, static_cast<int>(choices.size()) - 1);
        constexpr std::string_view help =
            "What is thresholded: the image as it is measured, or a channel of the file, such as a marker.";
        row_label("Channel", help, channel.has_value());
        if (dropdown("threshold channel", chosen, choices, help))
            settings.set(&MeasureSettings::threshold_channel,
                         chosen == 0 ? std::nullopt : std::optional(chosen - 1));
    }

    /// Those of a volume are the same whichever slice is shown.
    void request_intensities() {
        const VolumeSourcePtr volume = state_.source->volume();
        const FieldSourcePtr plane = volume ? nullptr : state_.source;
        intensities_.request(
            {plane, volume}, Priority::refine, [plane, volume](Evaluator& evaluator, Job& job) {
                Intensities found;
                const auto take = [&](const Image& sample, const ImageInfo& info, double threshold) {
                    const auto [low, high] = intensity_range(sample, info);
                    found = {{low * info.file_scale, high * info.file_scale}, threshold};
                };
                if (volume) {
                    volume->with_field(evaluator, job, [&](const VolumeField& field) {
                        take(sample_of_planes(evaluator, field.thresholded, job), field.thresholded[0]->info,
                             field.threshold.value());
                    });
                } else {
                    const Field field = plane->field(evaluator, job);
                    take(evaluator.sample(field.thresholded, job), field.thresholded->info,
                         field.threshold.value());
                }
                return found;
            });
    }

    void draw_threshold() {
        using enum MeasureSettings::Threshold;
        ParamsOf<MeasureSettings>& settings = state_.section().settings;
        bool on = settings->has_threshold();
        row_label("Threshold", settings.spec("threshold").help, on);
        if (toggle("threshold", on,
                   "Leave out the background by its intensity. The level is found by Otsu's method until you "
                   "set one."))
            settings.set(&MeasureSettings::threshold, on ? otsu : off);
        if (!on || !state_.source) return intensities_.drop();
        if (!state_.services.editor.dragging() && state_.source->settings().has_threshold())
            request_intensities();
        const bool automatic = settings->threshold == otsu;
        const Intensities known = intensities_.result().value_or(Intensities{{0, 1}});
        ImGui::SameLine();
        align_right(button_width("Otsu"));
        if (button("Otsu", "Choose the level for each image by Otsu's method.",
                   automatic ? Emphasis::primary : Emphasis::normal)) {
            settings.set(&MeasureSettings::threshold, otsu);
        }

        const double level = automatic ? known.threshold : settings->level;
        const std::string& help = settings.spec("level").help;
        row_label("Level", help, !automatic);
        if (const auto given = slider_with_field("level", level, short_number(level), {known.range}, help)) {
            state_.services.notices.guard([&] {
                settings.set("level", *given);
                settings.set(&MeasureSettings::threshold, manual);
            });
        }
        report_text("regions/level range", fmt::format("{} {}", known.range.low, known.range.high));
        draw_threshold_channel();
        edit_param(settings, "keep");
        edit_param(settings, "mask_blur", {}, state_.pixel_size());
    }

    MeasureState& state_;
    RegionList list_;
    std::vector<Roi> imported_;
    LiveResult<std::pair<FieldSourcePtr, VolumeSourcePtr>, Intensities> intensities_;
};

}  // namespace

std::unique_ptr<Feature> make_regions_panel(MeasureState& state) {
    return std::make_unique<RegionsPanel>(state);
}

}  // namespace tensorscope::ui
