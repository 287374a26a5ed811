// What a driver does only on particular machines, played by replacing libepoxy's function pointers.
#include <epoxy/gl.h>
#include <gtest/gtest.h>
#ifndef _WIN32
#include <epoxy/egl.h>
#endif

#include <array>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "gpu/context.h"
#include "gpu/objects.h"

namespace tensorscope::gpu {
namespace {

template <typename Function>
class Replaced {
public:
    Replaced(Function*& pointer, std::type_identity_t<Function*> stand_in)
        : pointer_(pointer), original_(std::exchange(pointer, stand_in)) {}
    ~Replaced() { pointer_ = original_; }
    Replaced(const Replaced&) = delete;
    Replaced& operator=(const Replaced&) = delete;

private:
    Function*& pointer_;
    Function* original_;
};

// Only EGL has a choice of GPUs.
#ifndef _WIN32

/// In place of a CUDA number.
constexpr int hidden = -1;
constexpr int other_maker = -2;

std::vector<int> cuda_numbers;
std::vector<int> tried;

/// The places in `numbers` of the GPUs that `open` tries, in order. None of them opens.
std::vector<int> gpus_tried(
    const char* variable, std::vector<int> numbers, void (*open)() = [] { try_hardware_context(); }) {
    cuda_numbers = std::move(numbers);
    tried.clear();
    variable != nullptr ? setenv("CUDA_VISIBLE_DEVICES", variable, 1) : unsetenv("CUDA_VISIBLE_DEVICES");
    const Replaced list(eglQueryDevicesEXT, [](EGLint, EGLDeviceEXT* devices, EGLint* count) -> EGLBoolean {
        *count = 0;
        for (int& number : cuda_numbers) devices[(*count)++] = &number;
        return EGL_TRUE;
    });
    const Replaced extensions(eglQueryDeviceStringEXT, [](EGLDeviceEXT device, EGLint) -> const char* {
        return *static_cast<int*>(device) == other_maker ? "EGL_EXT_device_drm" : "EGL_NV_device_cuda";
    });
    const Replaced number(eglQueryDeviceAttribEXT,
                          [](EGLDeviceEXT device, EGLint, EGLAttrib* value) -> EGLBoolean {
                              if (*static_cast<int*>(device) == hidden) return EGL_FALSE;
                              *value = *static_cast<int*>(device);
                              return EGL_TRUE;
                          });
    const Replaced display(eglGetPlatformDisplayEXT, [](EGLenum, void* device, const EGLint*) -> EGLDisplay {
        tried.push_back(
            device == nullptr ? -1 : static_cast<int>(static_cast<int*>(device) - cuda_numbers.data()));
        return EGL_NO_DISPLAY;
    });
    open();
    unsetenv("CUDA_VISIBLE_DEVICES");
    return tried;
}

TEST(GpuChoice, WithoutTheVariableEveryGpuKeepsItsPlace) {
    EXPECT_EQ(gpus_tried(nullptr, {2, other_maker, 0, hidden}), (std::vector{0, 1, 2, 3}));
}

TEST(GpuChoice, TheVariableHidesAndOrdersNvidiasGpus) {
    EXPECT_EQ(gpus_tried("2,1", {hidden, 1, 0}), (std::vector{2, 1}));
    EXPECT_EQ(gpus_tried("0,2,-1,1", {0, hidden, 1}), (std::vector{0, 2}));
    EXPECT_EQ(gpus_tried("GPU-8932f937", {other_maker, hidden, 0}), (std::vector{2, 0}));
    EXPECT_EQ(gpus_tried("", {hidden, hidden}), std::vector<int>{});
}

TEST(GpuChoice, AHiddenGpuIsNoLastResortAndTheErrorSaysWhy) {
    const auto open = [] {
        try {
            make_headless_context();
            ADD_FAILURE() << "it opened";
        } catch (const Error& error) {
            EXPECT_NE(std::string(error.what()).find("CUDA_VISIBLE_DEVICES='7' hides 2"), std::string::npos);
        }
    };
    EXPECT_EQ(gpus_tried("7", {hidden, hidden}, open), std::vector<int>{});
}

#endif

TEST(GpuReset, TheContextAsksToBeTold) {
#ifdef _WIN32
    GTEST_SKIP() << "Wine does not pass that request on to the driver";
#endif
    const auto context = make_headless_context();
    GLint strategy = 0;
    glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &strategy);
    EXPECT_EQ(strategy, GL_LOSE_CONTEXT_ON_RESET);
}

void expect_every_read_to_throw(const Buffer& buffer) {
    std::array<std::byte, 4> bytes{};
    EXPECT_THROW(buffer.read(bytes), Reset);
    EXPECT_THROW(Fence().wait(), Reset);
    EXPECT_THROW(gpu_milliseconds([] {}), Reset);
}

TEST(GpuReset, NothingIsReadDuringOrAfterIt) {
    const auto context = make_headless_context();
    const Buffer buffer(4);
    {
        const Replaced status(glGetGraphicsResetStatus, []() -> GLenum { return GL_INNOCENT_CONTEXT_RESET; });
        expect_every_read_to_throw(buffer);
    }
    const Replaced error(glGetError, []() -> GLenum { return GL_CONTEXT_LOST; });
    expect_every_read_to_throw(buffer);
}

}  // namespace
}  // namespace tensorscope::gpu
