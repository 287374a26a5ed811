#include <fmt/core.h>

#include "project/autosave.h"
#include "project/project_file.h"
#include "ui/feature.h"
#include "ui/services/actions.h"
#include "ui/services/dialogs.h"
#include "ui/services/jobs.h"
#include "ui/services/notices.h"
#include "ui/services/preferences.h"
#include "ui/services/window_control.h"
#include "ui/services/workspace.h"

namespace tensorscope::ui {
namespace {

std::string name_of_work(const project::Document& document, const io::Path& project_path,
                         const char* untitled) {
    const project::ImageEntry* image = document.current_image();
    return (!project_path.empty() ? project_path
            : image != nullptr    ? image->path
                                  : untitled)
        .filename()
        .string();
}

/// Opening and saving projects, undo, and everything else that keeps work from being lost.
class ProjectFiles final : public Feature {
public:
    explicit ProjectFiles(Services& services) : services_(services), workspace_(services.workspace) {
        Actions& actions = services.actions;
        actions.add({"Open project…", "File", 120, "Ctrl+Shift+O",
                     "Open a project, or any export, with the chain and settings that made it", [this] {
                         std::vector<std::string> extensions = io::image_extensions();
                         extensions.insert(extensions.begin(),
                                           {std::string(project::project_extension), ".json"});
                         services_.dialogs.open_file({"Open a project or an export", extensions},
                                                     [this](const io::Path& path) { open(path); });
                     }});
        actions.add({"Save project", "File", 200, "Ctrl+S",
                     "Save the list of images, the chain and all settings", [this] { save({}); }});
        actions.add({"Save project as…", "File", 210, "Ctrl+Shift+S", "Save them under another name",
                     [this] { save_as({}); }});
        actions.add({"Quit", "File", 900, "Ctrl+Q", "Close the window. It asks first if anything is unsaved.",
                     [this] { quit(); }});
        actions.add({"Undo", "Edit", 100, "Ctrl+Z", "Take back the last edit",
                     [this] { workspace_.history().undo(); },
                     [this] { return workspace_.history().can_undo(); }});
        actions.add({"Redo", "Edit", 110, "Ctrl+Shift+Z", "Do it again",
                     [this] { workspace_.history().redo(); },
                     [this] { return workspace_.history().can_redo(); }});
        if (!services.window.unattended) offer_recovery();
    }

    void update() override {
        const bool dirty = workspace_.history().dirty();
        services_.window.title =
            fmt::format("{}{} - Tensorscope", dirty ? "*" : "",
                        name_of_work(workspace_.document(), workspace_.project_path(), "Untitled"));
        if (services_.window.unattended || services_.window.closing) return;
        dirty ? autosave_.keep(workspace_.document(), workspace_.project_path()) : autosave_.clear();
        if (const auto error = autosave_.take_error()) services_.notices.warn(*error);
    }

    bool open_file(const io::Path& path) override {
        if (!project::is_project_file(path)) return false;
        open(path);
        return true;
    }

private:
    using Next = std::function<void()>;

    void offer_recovery() {
        const std::optional<project::UnsavedWork> work = autosave_.find_abandoned();
        if (!work) return;
        const auto restore = [this, work] {
            workspace_.replace(work->document, work->project_path);
            workspace_.history().mark_unsaved();
            autosave_.adopt_abandoned();
            for (const std::string& warning : work->warnings) services_.notices.warn(warning);
        };
        services_.dialogs.ask(
            {"Restore unsaved work?",
             fmt::format("Tensorscope stopped before your changes to {} were saved.",
                         name_of_work(work->document, work->project_path, "an untitled project")),
             {{"Restore", restore}, {"Later"}, {"Discard", [this] { autosave_.discard_abandoned(); }}}});
    }

    /// Goes on at once if nothing is unsaved.
    void after_saving(const std::string& doing, const Next& next) {
        if (!workspace_.history().dirty()) return next();
        services_.dialogs.ask({"Save your changes?",
                               fmt::format("The chain and settings have changes that {} would lose.", doing),
                               {{"Save", [this, next] { save(next); }}, {"Cancel"}, {"Don't save", next}}});
    }

    void open(const io::Path& path) {
        const auto opened = std::make_shared<project::OpenedProject>();
        services_.jobs.run_thread(
            "", [opened, path](Job&) { *opened = project::open_project(path); },
            [this, opened, path](const std::string& error) {
                if (!error.empty()) return services_.notices.error(error);
                after_saving("opening another project", [this, opened, path] { adopt(*opened, path); });
            });
    }

    void adopt(const project::OpenedProject& opened, const io::Path& path) {
        workspace_.replace(opened.document, opened.is_recipe ? io::Path() : path);
        if (!opened.is_recipe) services_.preferences.settings().add_recent(path);
        for (const std::string& warning : opened.warnings) services_.notices.warn(warning);
        for (const std::string& missing : opened.missing_images) services_.notices.warn(missing);
    }

    void save(const Next& next) {
        workspace_.project_path().empty() ? save_as(next) : write(workspace_.project_path(), next);
    }

    void save_as(const Next& next) {
        const std::string extension(project::project_extension);
        const std::string name = workspace_.project_path().empty()
                                     ? workspace_.image_stem() + extension
                                     : workspace_.project_path().filename().string();
        services_.dialogs.save_file({"Save project", {extension}, name},
                                    [this, next](const io::Path& path) { write(path, next); });
    }

    void write(const io::Path& path, const Next& next) {
        workspace_.save_as(path);
        autosave_.clear();
        services_.preferences.settings().add_recent(path);
        services_.notices.info("Saved " + path.filename().string());
        if (next) next();
    }

    void quit() {
        const auto close = [this] {
            after_saving("quitting", [this] {
                autosave_.clear();
                services_.window.closing = true;
            });
        };
        const std::vector<Jobs::Progress> running = services_.jobs.progress();
        if (running.empty()) return close();
        services_.dialogs.ask({"Stop and quit?",
                               running.front().label + " has not finished.",
                               {{"Keep working"}, {"Stop and quit", close}}});
    }

    Services& services_;
    Workspace& workspace_;
    project::Autosave autosave_;
};

}  // namespace

std::unique_ptr<Feature> make_projects_feature(Services& services) {
    return std::make_unique<ProjectFiles>(services);
}

}  // namespace tensorscope::ui
