#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "core/affine.h"
#include "platform/files.h"

struct GLFWwindow;

namespace tensorscope::ui {

/// Queues the window's events and hands them to ImGui a few at a time, so that no click or key is lost
/// however fast they come or however slow a frame is.
class Input {
public:
    /// What a frame got, besides what ImGui was told.
    struct Delivery {
        std::vector<Path> dropped;
        bool close_requested = false;
        /// The window was uncovered or resized.
        bool must_draw = false;
    };

    explicit Input(GLFWwindow* window);
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    ~Input() = default;

    [[nodiscard]] bool pending() const { return !events_.empty(); }
    /// Calls `wait`, and from inside it `draw` whenever the window is uncovered or resized.
    void draw_while_waiting(const std::function<void()>& wait, std::function<void()> draw);
    /// Before each frame.
    Delivery deliver();
    /// How often the Pause key has been pressed. A test that sees its own press counted knows that all input
    /// before it has been handled.
    [[nodiscard]] int marks() const { return marks_; }

private:
    struct Event {
        enum class Type { move, button, wheel, key, character, drop, close, expose };

        Type type;
        Point amount{0, 0};
        int code = 0;
        /// For a move: whether the mouse is in the window.
        bool down = false;
        int modifiers = 0;
        std::vector<Path> paths;
        double arrived = 0;
    };

    static void push(GLFWwindow* window, Event event);
    static void refresh(GLFWwindow* window);
    /// The frames that must pass before the next event.
    int apply(const Event& event, Delivery& delivery, std::vector<std::string>& keys);
    int apply_key(const Event& event, std::vector<std::string>& keys);

    GLFWwindow* window_;
    std::deque<Event> events_;
    std::function<void()> draw_at_once_;
    std::exception_ptr draw_failure_;
    std::vector<int> keys_down_;
    double last_press_ = -1;
    int frames_to_wait_ = 0;
    int buttons_down_ = 0;
    int marks_ = 0;
};

}  // namespace tensorscope::ui
