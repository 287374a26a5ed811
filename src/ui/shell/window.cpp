#include "ui/shell/window.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "draw/painter.h"
#include "draw/text_shaping.h"
#include "platform/atomic_file.h"
#include "ui/feature.h"
#include "ui/services/actions.h"
#include "ui/services/array_feed.h"
#include "ui/services/dialogs.h"
#include "ui/services/editor.h"
#include "ui/services/jobs.h"
#include "ui/services/layout.h"
#include "ui/services/notices.h"
#include "ui/services/preferences.h"
#include "ui/services/wake.h"
#include "ui/shell/bars.h"
#include "ui/shell/input.h"
#include "ui/shell/system_window.h"
#include "ui/view/screen.h"
#include "ui/view/view.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

int launch_side(int asked, const Preferences& preferences, const char* key) {
    return asked > 0 ? asked : static_cast<int>(std::clamp(preferences.number(key, 0), 0.0, 8192.0));
}

EngineKind launch_engine(const EngineRequest& request, const SystemWindow& window) {
    if (request.device)
        throw UsageError("--device is for the commands: the window computes on the GPU that draws it");
    return request.kind.value_or(window.is_software() ? EngineKind::cpu : EngineKind::gl);
}

/// Owns the services, in the order in which they depend on each other, and runs the frames.
class Shell {
public:
    explicit Shell(const WindowRequest& request)
        : window_(launch_side(request.width, preferences_, "window.width"),
                  launch_side(request.height, preferences_, "window.height")),
          engines_([this](EngineKind kind) { return window_.engine_maker(kind); },
                   launch_engine(request.engine, window_), request.budget->evaluator_options()),
          remembered_size_(window_.size()) {
        control_.unattended = !request.screenshot.empty();
        if (request.width <= 0 && !control_.unattended && preferences_.flag("window.maximised", false))
            window_.maximise();
        control_.shader_trust = request.shader_trust;
        editor_.replace(request.document, request.project_path);
        editor_.folders() = request.folders;
        for (const std::string& warning : request.warnings) notices_.warn(warning);
        view_.attach(services_);
        features_.load(services_);
        if (request.streamed) feed_.emplace(services_);
        // The image is read while the fonts are made.
        editor_.refresh();
    }

    ~Shell() {
        window_.stop_serving_engines();
        jobs_.stop();
        features_.unload();
    }
    Shell(const Shell&) = delete;
    Shell& operator=(const Shell&) = delete;

    void run() {
        const auto wait = [this] { pacer_.wait([this] { return input_.pending(); }); };
        const auto frame = [this] {
            if (!control_.closing) run_frame();
        };
        const auto unpaced_frame = [&] {
            pacer_.owe_frames();
            frame();
        };
        while (!control_.closing) {
            SystemWindow::resizing_blocks() ? input_.draw_while_waiting(wait, unpaced_frame) : wait();
            frame();
        }
    }

    /// Throws Error if it shows a failure in place of the result, though the picture is saved even then.
    void save_screenshot(const Path& path) {
        refuse_overwriting_input(editor_.document(), path);
        control_.capture = [&](const Bitmap& pixels) {
            write_file(path, encode_png(pixels));
            control_.closing = true;
        };
        run();
        if (!editor_.image_error().empty()) throw Error("{}", editor_.image_error());
        if (editor_.plan()) std::ignore = editor_.plan()->result();
        const ViewFrame* frame = view_.picture().frame();
        if (frame != nullptr && !frame->error.empty()) throw Error("{}", frame->error);
    }

private:
    void run_frame() {
        const double scale = preferences_.number("scale", window_.monitor_scale());
        set_appearance(preferences_.text("theme") != "light",
                       static_cast<float>(std::clamp(scale, 0.75, 4.0)));
        const Input::Delivery delivery = input_.deliver();
        if (control_.unattended) ImGui::GetIO().ConfigFlags |= ImGuiConfigFlags_NoMouse;
        window_.begin_frame();
        update(delivery);
        draw();
        if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) finish_edits();
        window_.end_frame(control_.title);
        present();
    }

    void update(const Input::Delivery& delivery) {
        if (jobs_.deliver()) pacer_.owe_frames();
        if (delivery.must_draw) screen_.invalidate();
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) editor_.begin_drag();
        if (!delivery.dropped.empty()) features_.open(delivery.dropped);
        if (delivery.close_requested) actions_.run("quit");
        actions_.run_shortcuts();
        if (feed_) feed_->update();
        editor_.refresh();
        for (const auto& feature : features_.all()) feature->update();
    }

    void draw() {
        const ImVec2 size = ImGui::GetIO().DisplaySize;
        const Box status{0, size.y - px(27), size.x, px(27)};
        const Box below_menus = draw_menu_bar(services_, {0, 0, size.x, status.y});
        editor_.refresh();
        const Box middle = layout_.draw_columns(below_menus);
        // What a slider has just changed goes to the engine in this same frame.
        editor_.refresh();
        const Box view = layout_.draw_tabs(middle);
        editor_.refresh();
        view.height > 0 ? view_.draw(view) : view_.follow_unseen();
        draw_status_bar(services_, status);
        for (const std::string& warning : take_font_warnings()) notices_.warn(warning);
        notices_.draw(view.height > 0 ? view : middle);
        for (const auto& feature : features_.all()) feature->draw_popups();
        dialogs_.draw();
    }

    void finish_edits() {
        if (editor_.dragging()) pacer_.owe_frames();
        editor_.end_step();
        if (control_.unattended) return;
        if (control_.closing && window_.size() != remembered_size_) {
            preferences_.set_number("window.width", window_.size()[0]);
            preferences_.set_number("window.height", window_.size()[1]);
        }
        if (control_.closing && window_.is_maximised() != preferences_.flag("window.maximised", false))
            preferences_.set_flag("window.maximised", window_.is_maximised());
        preferences_.save();
    }

    [[nodiscard]] bool settled() const {
        const bool results = view_.settled() && (!feed_ || feed_->settled()) && !jobs_.busy() &&
                             !engines_.busy() && std::ranges::all_of(features_.all(), &Feature::settled);
        return pacer_.resting() && !input_.pending() && !editor_.loading() && results;
    }

    void present() {
        const bool capturing = control_.capture && settled();
        if (capturing) screen_.invalidate();
        // Queued input will change the frame again at once, and a slow rasteriser need not show each step.
        const bool skipped = input_.pending() && window_time() < last_presented_ + 0.04;
        const bool drawn = !skipped && screen_.draw(*ImGui::GetDrawData());
        if (capturing) {
            std::exchange(control_.capture, {})(screen_.read());
            // It may have opened a dialog, which needs a few frames as if a key had.
            pacer_.owe_frames();
        }
        if (drawn) {
            window_.present();
            last_presented_ = window_time();
            ++presented_;
            pacer_.frame_presented();
        }
        screen_.end_frame();
        if (!settled() && (control_.capture || reporting())) wake_window_after(0.05);
        if (reporting()) report();
    }

    void report() const {
        report_number("settled", settled() ? 1 : 0);
        report_number("frames", static_cast<double>(presented_));
        report_number("marks", input_.marks());
        report_number("scale", ui_scale());
        report_text("title", control_.title);
        write_report();
    }

    Notices notices_;
    Preferences preferences_{notices_};
    SystemWindow window_;
    Input input_{window_.handle()};
    Pacer pacer_{window_.is_software()};
    Screen screen_{window_.keeps_pixels()};
    Engines engines_;
    Jobs jobs_{engines_, notices_};
    Features features_;
    Editor editor_{jobs_, notices_, features_};
    Actions actions_{notices_, editor_};
    Dialogs dialogs_{jobs_, notices_, preferences_, editor_};
    Layout layout_{preferences_, editor_};
    View view_;
    WindowControl control_;
    Services services_{editor_,      engines_, jobs_, actions_,  dialogs_, notices_,
                       preferences_, layout_,  view_, features_, control_};
    std::optional<ArrayFeed> feed_;
    std::array<int, 2> remembered_size_;
    std::size_t presented_ = 0;
    double last_presented_ = 0;
};

}  // namespace

int run_window(const WindowRequest& request) {
    Shell shell(request);
    request.screenshot.empty() ? shell.run() : shell.save_screenshot(request.screenshot);
    return 0;
}

}  // namespace tensorscope::ui
