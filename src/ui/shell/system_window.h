#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "graph/engine.h"

struct GLFWwindow;
struct GLFWcursor;

namespace tensorscope::ui {

/// The window on the desktop, with its OpenGL context current and ImGui set up on it.
class SystemWindow {
public:
    /// In screen units. A size of 0 is chosen to suit the monitor. Throws an Error that says what is missing.
    SystemWindow(int width, int height);
    ~SystemWindow();
    SystemWindow(const SystemWindow&) = delete;
    SystemWindow& operator=(const SystemWindow&) = delete;

    [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
    /// Whether it is drawn without a GPU.
    [[nodiscard]] bool is_software() const { return software_; }
    /// Whether showing a frame copies it and leaves the buffer as it was, as software drivers do under X11.
    [[nodiscard]] bool keeps_pixels() const;
    /// What the desktop asks for on the monitor that it is on.
    [[nodiscard]] float monitor_scale() const;
    /// In screen units, at the last frame in which it was neither minimised nor maximised.
    [[nodiscard]] std::array<int, 2> size() const { return size_; }
    [[nodiscard]] bool is_maximised() const { return maximised_; }
    void maximise();
    /// Whether the wait for events lasts for as long as a border is dragged.
    [[nodiscard]] static bool resizing_blocks();

    /// What makes that engine on its own thread. The OpenGL engine shares its textures with this window.
    [[nodiscard]] std::function<std::unique_ptr<Engine>()> engine_maker(EngineKind kind);
    /// After the last frame, so that no engine is left waiting for the next.
    void stop_serving_engines() { shader_context_promise_.reset(); }

    void begin_frame();
    /// Shows the title and the mouse cursor that the frame asked for. Throws gpu::Reset.
    void end_frame(const std::string& title);
    void present();

private:
    struct Library {
        Library();
        ~Library();
        Library(const Library&) = delete;
        Library& operator=(const Library&) = delete;
    };
    struct Destroy {
        void operator()(GLFWwindow* window) const;
    };
    using Handle = std::unique_ptr<GLFWwindow, Destroy>;

    void serve_engines();
    void measure();

    Library library_;
    Handle window_;
    Handle engine_context_;
    Handle shader_context_;
    std::atomic<bool> shader_context_wanted_ = false;
    std::optional<std::promise<GLFWwindow*>> shader_context_promise_;
    std::array<GLFWcursor*, 8> cursors_{};
    std::array<int, 2> size_{};
    std::array<int, 2> pixels_{};
    int cursor_ = 0;
    std::string title_;
    double last_frame_time_ = 0;
    bool software_ = false;
    bool maximised_ = false;
};

}  // namespace tensorscope::ui
