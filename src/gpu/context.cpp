#include "gpu/context.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tensorscope::gpu {
namespace {

constexpr std::string_view how_to_get_opengl =
    "Install your GPU's driver, or Mesa's software one (Debian and Ubuntu: sudo apt-get install libegl1 "
    "libopengl0 libegl-mesa0 libgl1-mesa-dri)";

class EglContext final : public Context {
public:
    EglContext(EGLDisplay display, EGLContext context) : display_(display), context_(context) {}
    // The display stays open: other contexts in this process may be using it.
    ~EglContext() override {
        if (eglGetCurrentContext() == context_) {
            eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        }
        eglDestroyContext(display_, context_);
    }

private:
    EGLDisplay display_;
    EGLContext context_;
};

bool can_load(const char* library) {
    return dlopen(library, RTLD_LAZY) != nullptr;
}

/// libepoxy aborts when a library is missing, so this is asked before any call through it.
const char* missing_library() {
    if (!can_load("libEGL.so.1")) return "libEGL.so.1";
    if (!can_load("libOpenGL.so.0") && !can_load("libGL.so.1")) return "libOpenGL.so.0";
    return nullptr;
}

bool has_client_extension(const char* name) {
    return epoxy_has_egl_extension(EGL_NO_DISPLAY, name);
}

std::vector<EGLDeviceEXT> egl_devices(bool software) {
    // NVIDIA lists only the first, which includes the second.
    if (!has_client_extension("EGL_EXT_device_base") && !has_client_extension("EGL_EXT_device_enumeration"))
        return {};
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    eglQueryDevicesEXT(static_cast<EGLint>(devices.size()), devices.data(), &count);
    devices.resize(count);
    std::erase_if(devices, [&](EGLDeviceEXT device) {
        const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
        return epoxy_extension_in_string(extensions, "EGL_MESA_device_software") != software;
    });
    return devices;
}

std::unique_ptr<Context> open_display(EGLenum platform, void* native) {
    EGLDisplay display = eglGetPlatformDisplayEXT(platform, native, nullptr);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, nullptr, nullptr) ||
        !eglBindAPI(EGL_OPENGL_API)) {
        return nullptr;
    }
    const std::array<EGLint, 9> attributes{EGL_CONTEXT_MAJOR_VERSION,
                                           4,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           5,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_CONTEXT_OPENGL_DEBUG,
                                           debug_requested() ? EGL_TRUE : EGL_FALSE,
                                           EGL_NONE};
    EGLContext handle = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    if (handle == EGL_NO_CONTEXT) return nullptr;
    auto context = std::make_unique<EglContext>(display, handle);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, handle)) return nullptr;
    return context;
}

/// A GPU can be listed by a driver that cannot run it, so only those that open are counted.
std::unique_ptr<Context> open_gpu(int wanted, int& found) {
    for (EGLDeviceEXT device : egl_devices(false)) {
        auto context = open_display(EGL_PLATFORM_DEVICE_EXT, device);
        if (context && !is_software_renderer() && found++ == wanted) return context;
    }
    return nullptr;
}

std::unique_ptr<Context> open_anything_else() {
    for (EGLDeviceEXT device : egl_devices(true)) {
        if (auto context = open_display(EGL_PLATFORM_DEVICE_EXT, device)) return context;
    }
    if (!has_client_extension("EGL_MESA_platform_surfaceless")) return nullptr;
    return open_display(EGL_PLATFORM_SURFACELESS_MESA, nullptr);
}

void GLAPIENTRY abort_on_error(GLenum /*source*/, GLenum type, GLuint id, GLenum /*severity*/,
                               GLsizei /*length*/, const GLchar* message, const void* /*user*/) {
    // Running out of memory is handled where it happens.
    if (id == GL_OUT_OF_MEMORY || std::string_view(message).starts_with("GL_OUT_OF_MEMORY")) return;
    if (type != GL_DEBUG_TYPE_ERROR && type != GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) return;
    fmt::print(stderr, "OpenGL error: {}\n", message);
    std::abort();
}

}  // namespace

std::unique_ptr<Context> try_hardware_context() {
    int found = 0;
    return missing_library() == nullptr ? open_gpu(0, found) : nullptr;
}

std::unique_ptr<Context> make_headless_context(std::optional<int> device) {
    if (const char* library = missing_library()) {
        throw Error("OpenGL is not available: {} is missing. {}", library, how_to_get_opengl);
    }
    int found = 0;
    if (auto context = open_gpu(device.value_or(0), found)) return context;
    if (device) throw Error("there is no GPU {}: {} with OpenGL 4.5 found, counted from 0", *device, found);
    if (auto context = open_anything_else()) return context;
    throw Error("OpenGL is not available: no EGL driver here offers OpenGL 4.5. {}", how_to_get_opengl);
}

bool is_software_renderer() {
    const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    return std::ranges::any_of(
        std::array{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"},
        [&](const char* name) { return renderer.find(name) != std::string_view::npos; });
}

bool debug_requested() {
    const char* value = std::getenv("TENSORSCOPE_GL_DEBUG");
    return value != nullptr && std::string_view(value) == "1";
}

void watch_for_errors() {
    if (!debug_requested()) return;
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    // A user's shader that does not compile is reported to the user, and is no fault of ours.
    glDebugMessageControl(GL_DEBUG_SOURCE_SHADER_COMPILER, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
    glDebugMessageCallback(abort_on_error, nullptr);
}

}  // namespace tensorscope::gpu
