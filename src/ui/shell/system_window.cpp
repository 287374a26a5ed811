#include "ui/shell/system_window.h"

#include <GLFW/glfw3.h>
#include <epoxy/gl.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "core/embedded.h"
#include "core/error.h"
#include "gpu/objects.h"
#include "platform/desktop.h"
#include "ui/services/wake.h"
#include "ui/widgets/imgui_compat.h"

namespace tensorscope {
std::span<const EmbeddedFile> embedded_icon();
}

namespace tensorscope::ui {
namespace {

void set_window_icon(GLFWwindow* window) {
    const std::string_view file = embedded_icon().front().content;
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) return;
    png.format = PNG_FORMAT_RGBA;
    std::vector<unsigned char> pixels(std::size_t{4} * png.width * png.height);
    if (png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) == 0) return;
    const GLFWimage icon{static_cast<int>(png.width), static_cast<int>(png.height), pixels.data()};
    glfwSetWindowIcon(window, 1, &icon);
}

std::string last_glfw_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

/// Whether GLFW speaks Wayland itself, and not X11 through XWayland.
bool is_wayland_client() {
#ifdef GLFW_PLATFORM_WAYLAND
    return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
    return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

/// There the program places its window. Elsewhere a window manager does, and makes room for the frame.
bool is_on_windows() {
    return std::string_view(glfwGetVersionString()).find("Win32") != std::string_view::npos;
}

/// Shows it in the middle of the main monitor, with its frame clear of the task bar.
void show_centred(GLFWwindow* window, int width, int height) {
    std::array<int, 4> room{};
    std::array<int, 4> frame{};
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, room.data(), &room[1], &room[2], &room[3]);
        glfwGetWindowFrameSize(window, frame.data(), &frame[1], &frame[2], &frame[3]);
        const int spare_width = room[2] - frame[0] - frame[2] - width;
        const int spare_height = room[3] - frame[1] - frame[3] - height;
        glfwSetWindowPos(window, room[0] + frame[0] + std::max(spare_width, 0) / 2,
                         room[1] + frame[1] + std::max(spare_height, 0) / 2);
        glfwSetWindowSize(window, width + std::min(spare_width, 0), height + std::min(spare_height, 0));
    }
    glfwShowWindow(window);
}

bool is_on_wayland_desktop() {
    return is_wayland_client() || has_wayland_display();
}

GLFWwindow* create_gl_window(int width, int height, GLFWwindow* share) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, gpu::debug_requested());
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, share == nullptr && !is_on_windows());
    // It then grows and shrinks with its text when it is dragged to another monitor.
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, is_on_windows());
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "tensorscope");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "tensorscope");
#ifdef GLFW_WAYLAND_APP_ID
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "tensorscope");
#endif
    // Contexts that share textures must agree on this, so the first window's hint stays for the others.
    if (share == nullptr) glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
    GLFWwindow* window = glfwCreateWindow(width, height, "Tensorscope", nullptr, share);
    if (window == nullptr && share == nullptr) {
        // Not every driver can tell of a reset.
        glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_NO_ROBUSTNESS);
        window = glfwCreateWindow(width, height, "Tensorscope", nullptr, nullptr);
    }
    if (window == nullptr) {
        throw Error(
            "the window needs OpenGL 4.5 ({}). {}. The commands, such as 'tensorscope run', work without it",
            last_glfw_error(), gpu::how_to_get_opengl());
    }
    if (share == nullptr && is_on_windows()) show_centred(window, width, height);
    return window;
}

GLFWwindow* create_main_window(int width, int height) {
    if (width > 0 && height > 0) return create_gl_window(width, height, nullptr);
    int room_width = 1280;
    int room_height = 720;
    float scale = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room_width, &room_height);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
    }
    // A monitor is measured in pixels, but a window on Wayland in units that the desktop scales.
    const float pixels_per_unit = is_wayland_client() ? scale : 1;
    const auto side = [&](float wanted, int room) {
        return static_cast<int>(std::min(wanted * scale, static_cast<float>(room)) / pixels_per_unit);
    };
    return create_gl_window(side(1440, room_width), side(900, room_height), nullptr);
}

class SharedGlfwContext final : public gpu::Context {
public:
    explicit SharedGlfwContext(GLFWwindow* hidden) { glfwMakeContextCurrent(hidden); }
    ~SharedGlfwContext() override { glfwMakeContextCurrent(nullptr); }
};

std::unique_ptr<Engine> gl_engine_on(GLFWwindow* hidden) {
    return make_gl_engine(std::make_unique<SharedGlfwContext>(hidden));
}

}  // namespace

SystemWindow::Library::Library() {
#ifdef GLFW_PLATFORM_X11
    // GLFW 3.4 would try the desktop's Wayland socket first, even under ssh -X or xvfb-run.
    if (!has_wayland_display()) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (glfwInit() == GLFW_FALSE) throw Error("cannot open the display: {}", last_glfw_error());
}

SystemWindow::Library::~Library() {
    glfwTerminate();
}

void SystemWindow::Destroy::operator()(GLFWwindow* window) const {
    glfwDestroyWindow(window);
}

SystemWindow::SystemWindow(int width, int height) : window_(create_main_window(width, height)) {
    glfwMakeContextCurrent(handle());
    gpu::watch_for_errors();
    software_ = gpu::is_software_renderer();
    // Wayland never tears, and a swap that waits for its next frame waits for as long as the window is
    // hidden.
    glfwSwapInterval(software_ || is_on_wayland_desktop() ? 0 : 1);
    measure();
    set_window_icon(handle());
    glfwSetWindowSizeLimits(handle(), 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    cursors_[ImGuiMouseCursor_TextInput] = glfwCreateStandardCursor(GLFW_IBEAM_CURSOR);
    cursors_[ImGuiMouseCursor_ResizeAll] = glfwCreateStandardCursor(GLFW_CROSSHAIR_CURSOR);
    cursors_[ImGuiMouseCursor_ResizeNS] = glfwCreateStandardCursor(GLFW_VRESIZE_CURSOR);
    cursors_[ImGuiMouseCursor_ResizeEW] = glfwCreateStandardCursor(GLFW_HRESIZE_CURSOR);
    cursors_[ImGuiMouseCursor_Hand] = glfwCreateStandardCursor(GLFW_HAND_CURSOR);

    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    // A blinking caret would keep the window awake.
    io.ConfigInputTextCursorBlink = false;
    io.MouseDragThreshold = 2;
    compat::prepare_input();
    compat::use_glfw_clipboard();
    ImGui_ImplOpenGL3_Init("#version 410");
}

SystemWindow::~SystemWindow() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

bool SystemWindow::keeps_pixels() const {
    return software_ && !is_on_wayland_desktop();
}

float SystemWindow::monitor_scale() const {
    float scale = 1;
    glfwGetWindowContentScale(handle(), &scale, nullptr);
    return scale;
}

void SystemWindow::maximise() {
    glfwMaximizeWindow(handle());
}

bool SystemWindow::resizing_blocks() {
    return is_on_windows();
}

void SystemWindow::measure() {
    // Windows gives a minimised window no size, which would squeeze the panes and lose the view.
    if (glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) == GLFW_TRUE) return;
    maximised_ = glfwGetWindowAttrib(handle(), GLFW_MAXIMIZED) == GLFW_TRUE;
    if (!maximised_) glfwGetWindowSize(handle(), size_.data(), &size_[1]);
    glfwGetFramebufferSize(handle(), pixels_.data(), &pixels_[1]);
}

std::function<std::unique_ptr<Engine>()> SystemWindow::engine_maker(EngineKind kind) {
    if (kind == EngineKind::gl) {
        if (!engine_context_) engine_context_.reset(create_gl_window(1, 1, handle()));
        return [context = engine_context_.get()] { return gl_engine_on(context); };
    }
    // Users' shaders need a context too, and NVIDIA gives no headless one beside a window's. Only this thread
    // may make it, which would add 30 ms to every start, so the engine asks when it meets its first shader.
    const auto make_gl = [this, context = shader_context_promise_.emplace().get_future().share()] {
        shader_context_wanted_ = true;
        wake_window();
        return gl_engine_on(context.get());
    };
    return [make_gl] { return make_cpu_engine_with(make_gl); };
}

void SystemWindow::serve_engines() {
    if (!shader_context_wanted_ || !shader_context_promise_) return;
    try {
        shader_context_.reset(create_gl_window(1, 1, handle()));
        shader_context_promise_->set_value(shader_context_.get());
    } catch (const Error&) {
        shader_context_promise_->set_exception(std::current_exception());
    }
    shader_context_promise_.reset();
}

void SystemWindow::begin_frame() {
    serve_engines();
    measure();
    const auto [width, height] = pixels_;
    const double now = glfwGetTime();
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(std::max(width, 64)), static_cast<float>(std::max(height, 64))};
    io.DeltaTime = static_cast<float>(std::max(now - std::exchange(last_frame_time_, now), 1e-5));
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
}

void SystemWindow::end_frame(const std::string& title) {
    const int cursor = ImGui::GetMouseCursor();
    if (std::exchange(cursor_, cursor) != cursor) {
        glfwSetCursor(handle(), cursor >= 0 && cursor < std::ssize(cursors_) ? cursors_[cursor] : nullptr);
    }
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle(), title.c_str());
    ImGui::Render();
    if (glGetGraphicsResetStatus() != GL_NO_ERROR || glGetError() == GL_CONTEXT_LOST) throw gpu::Reset();
}

void SystemWindow::present() {
    glfwSwapBuffers(handle());
}

}  // namespace tensorscope::ui
