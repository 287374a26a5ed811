#include "ui/shell/input.h"

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>
#include <map>
#include <utility>

#include "ui/widgets/geometry.h"
#include "ui/widgets/imgui_compat.h"
#include "ui/widgets/keys.h"

namespace tensorscope::ui {
namespace {

/// A popup that a click or a shortcut opens takes this long to appear and to focus its field.
constexpr int frames_to_react = 4;
constexpr float double_click_seconds = 0.3F;

/// Letters follow the keyboard's layout where that is Latin, so Ctrl+Z is the key marked Z.
int key_by_layout(int key, int scancode) {
    if (key == GLFW_KEY_KP_ENTER) return GLFW_KEY_ENTER;
    const char* printed = glfwGetKeyName(key, scancode);
    if (printed == nullptr || printed[0] == 0 || printed[1] != 0) return key;
    if (printed[0] >= 'a' && printed[0] <= 'z') return GLFW_KEY_A + printed[0] - 'a';
    return key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? GLFW_KEY_UNKNOWN : key;
}

/// As widgets/keys.h spells it; empty for a key that has no name.
std::string key_press_name(int key, int modifiers) {
    static const std::map<int, std::string> names{
        {GLFW_KEY_ENTER, "Enter"},    {GLFW_KEY_ESCAPE, "Escape"},
        {GLFW_KEY_DELETE, "Delete"},  {GLFW_KEY_BACKSPACE, "Backspace"},
        {GLFW_KEY_TAB, "Tab"},        {GLFW_KEY_SPACE, "Space"},
        {GLFW_KEY_UP, "Up"},          {GLFW_KEY_DOWN, "Down"},
        {GLFW_KEY_LEFT, "Left"},      {GLFW_KEY_RIGHT, "Right"},
        {GLFW_KEY_PAGE_UP, "PageUp"}, {GLFW_KEY_PAGE_DOWN, "PageDown"},
        {GLFW_KEY_HOME, "Home"},      {GLFW_KEY_END, "End"}};
    std::string name;
    if ((key >= GLFW_KEY_A && key <= GLFW_KEY_Z) || (key >= GLFW_KEY_0 && key <= GLFW_KEY_9)) {
        name = static_cast<char>(key);
    } else if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) {
        name = "F" + std::to_string(key - GLFW_KEY_F1 + 1);
    } else if (const auto found = names.find(key); found != names.end()) {
        name = found->second;
    } else {
        return {};
    }
    const auto prefix = [modifiers](int bit, const char* text) {
        return std::string((modifiers & bit) != 0 ? text : "");
    };
    return prefix(GLFW_MOD_CONTROL, "Ctrl+") + prefix(GLFW_MOD_ALT, "Alt+") +
           prefix(GLFW_MOD_SHIFT, "Shift+") + name;
}

/// X11 reports the modifiers as they were before the key.
int modifiers_after_key(int modifiers, int key, bool down) {
    const int bit = key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL ? GLFW_MOD_CONTROL
                    : key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT   ? GLFW_MOD_SHIFT
                    : key == GLFW_KEY_LEFT_ALT                                    ? GLFW_MOD_ALT
                                                                                  : 0;
    return down ? modifiers | bit : modifiers & ~bit;
}

void send_modifiers(int modifiers) {
    compat::set_modifiers((modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0,
                          (modifiers & GLFW_MOD_ALT) != 0);
}

/// The window works in pixels, which on Wayland are smaller than the mouse's units.
Point mouse_in_pixels(GLFWwindow* window, double x, double y) {
    int units = 0;
    int pixels = 0;
    glfwGetWindowSize(window, &units, nullptr);
    glfwGetFramebufferSize(window, &pixels, nullptr);
    const double factor = static_cast<double>(pixels) / std::max(units, 1);
    return {std::floor(x * factor), std::floor(y * factor)};
}

}  // namespace

Input::Input(GLFWwindow* window) : window_(window) {
    using Type = Event::Type;
    glfwSetWindowUserPointer(window, this);
    glfwSetCursorPosCallback(
        window, [](GLFWwindow* w, double x, double y) { push(w, {Type::move, {x, y}, 0, true}); });
    glfwSetCursorEnterCallback(window, [](GLFWwindow* w, int entered) {
        if (entered == GLFW_FALSE) push(w, {Type::move});
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int modifiers) {
        if (button < 3)
            push(
                w,
                {.type = Type::button, .code = button, .down = action == GLFW_PRESS, .modifiers = modifiers});
    });
    glfwSetScrollCallback(window, [](GLFWwindow* w, double x, double y) { push(w, {Type::wheel, {x, y}}); });
    glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int scancode, int action, int modifiers) {
        const bool down = action != GLFW_RELEASE;
        const bool behind = static_cast<Input*>(glfwGetWindowUserPointer(w))->events_.size() > 8;
        if (action == GLFW_REPEAT && behind) return;
        // With AltGr a key only types: on many keyboards "[" is AltGr and a digit.
        if (key < GLFW_KEY_ESCAPE && (modifiers & GLFW_MOD_ALT) == 0 &&
            glfwGetKey(w, GLFW_KEY_RIGHT_ALT) == GLFW_PRESS)
            return;
        push(w, {.type = Type::key,
                 .code = key_by_layout(key, scancode),
                 .down = down,
                 .modifiers = modifiers_after_key(modifiers, key, down)});
    });
    glfwSetCharCallback(window, [](GLFWwindow* w, unsigned code) {
        push(w, {.type = Type::character, .code = static_cast<int>(code)});
    });
    glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
        push(w, {.type = Type::drop, .paths = {paths, paths + count}});
    });
    glfwSetWindowCloseCallback(window, [](GLFWwindow* w) { push(w, {Type::close}); });
    glfwSetWindowRefreshCallback(window, refresh);
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* w, int, int) { push(w, {Type::expose}); });
    glfwSetWindowContentScaleCallback(window, [](GLFWwindow* w, float, float) { push(w, {Type::expose}); });
}

void Input::push(GLFWwindow* window, Event event) {
    std::deque<Event>& events = static_cast<Input*>(glfwGetWindowUserPointer(window))->events_;
    if (event.type == Event::Type::move && event.down && !events.empty() &&
        events.back().type == Event::Type::move)
        events.pop_back();
    event.arrived = glfwGetTime();
    events.push_back(std::move(event));
}

void Input::refresh(GLFWwindow* window) {
    push(window, {Event::Type::expose});
    Input& input = *static_cast<Input*>(glfwGetWindowUserPointer(window));
    // Taken away meanwhile, so that a frame never starts inside another, nor after one that failed.
    std::function<void()> draw = std::exchange(input.draw_at_once_, {});
    try {
        if (draw) draw();
        input.draw_at_once_ = std::move(draw);
    } catch (...) {
        // It cannot pass through the system's own code.
        input.draw_failure_ = std::current_exception();
    }
}

void Input::draw_while_waiting(const std::function<void()>& wait, std::function<void()> draw) {
    draw_at_once_ = std::move(draw);
    wait();
    draw_at_once_ = {};
    if (draw_failure_) std::rethrow_exception(draw_failure_);
}

Input::Delivery Input::deliver() {
    Delivery delivery;
    std::vector<std::string> keys;
    // ImGui sees each press as a tap of one frame; holding a key brings the system's own repeats.
    const bool tapped = !keys_down_.empty();
    for (const int key : std::exchange(keys_down_, {})) compat::set_key(key, false);
    frames_to_wait_ = std::max(frames_to_wait_ - 1, tapped ? 1 : 0);
    for (bool first = true; !events_.empty() && frames_to_wait_ == 0; first = false) {
        const Event& event = events_.front();
        const bool needs_own_frame =
            event.type == Event::Type::button || (event.type == Event::Type::key && event.down &&
                                                  (event.code >= GLFW_KEY_ESCAPE || event.modifiers != 0));
        if (needs_own_frame && !first) break;
        frames_to_wait_ = apply(event, delivery, keys);
        events_.pop_front();
        // A key's character belongs to the same frame, and not to a field that the key opens.
        if (frames_to_wait_ > 0 && !keys.empty() && !events_.empty() &&
            events_.front().type == Event::Type::character) {
            apply(events_.front(), delivery, keys);
            events_.pop_front();
        }
    }
    set_pressed_keys(std::move(keys));
    return delivery;
}

int Input::apply(const Event& event, Delivery& delivery, std::vector<std::string>& keys) {
    delivery.must_draw |= event.type == Event::Type::expose;
    switch (event.type) {
        case Event::Type::move:
            if (event.down)
                compat::set_mouse_position(vec(mouse_in_pixels(window_, event.amount.x, event.amount.y)));
            if (!event.down && buttons_down_ == 0) compat::set_mouse_position({-FLT_MAX, -FLT_MAX});
            return 0;
        case Event::Type::button:
            buttons_down_ = event.down ? buttons_down_ | 1 << event.code : buttons_down_ & ~(1 << event.code);
            send_modifiers(event.modifiers);
            if (event.down) {
                // ImGui would time the frames that carry the two presses, which may be slow.
                const bool soon =
                    event.arrived - std::exchange(last_press_, event.arrived) < double_click_seconds;
                ImGui::GetIO().MouseDoubleClickTime = soon ? FLT_MAX : double_click_seconds;
            }
            compat::set_mouse_button(event.code, event.down);
            return event.down ? 1 : frames_to_react;
        case Event::Type::wheel:
            compat::add_wheel(vec(event.amount));
            return events_.size() > 1 && events_[1].type != Event::Type::wheel ? 1 : 0;
        case Event::Type::key:
            return apply_key(event, keys);
        case Event::Type::character:
            ImGui::GetIO().AddInputCharacter(event.code);
            if (ImGui::GetIO().WantTextInput || event.code > 127 || std::ispunct(event.code) == 0) return 0;
            // On many keyboards "=" is the "+" key without Shift.
            keys.emplace_back(1, event.code == '=' ? '+' : static_cast<char>(event.code));
            return frames_to_react;
        case Event::Type::drop:
            delivery.dropped = event.paths;
            return 1;
        case Event::Type::close:
            delivery.close_requested = true;
            return 1;
        case Event::Type::expose:
            break;
    }
    return 0;
}

int Input::apply_key(const Event& event, std::vector<std::string>& keys) {
    send_modifiers(event.modifiers);
    if (!event.down) return 0;
    if (event.code == GLFW_KEY_PAUSE) ++marks_;
    const bool types = ImGui::GetIO().WantTextInput && event.code < GLFW_KEY_ESCAPE &&
                       (event.modifiers & GLFW_MOD_CONTROL) == 0;
    const std::string name = key_press_name(event.code, event.modifiers);
    if (types || name.empty()) return 0;
    keys.push_back(name);
    for (const auto& [glfw_key, imgui_key] : compat::editing_keys) {
        if (glfw_key != event.code) continue;
        compat::set_key(imgui_key, true);
        keys_down_.push_back(imgui_key);
    }
    return frames_to_react;
}

}  // namespace tensorscope::ui
