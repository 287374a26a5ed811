#pragma once

#include <fmt/core.h>

#include <new>
#include <stdexcept>
#include <string>
#include <utility>

namespace tensorscope {

/// Bad input or a failed step. The message is for the user: it names the file or key and the cause.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A request that is wrong whatever the input: an unknown pass or key, a value out of range.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Thrown by Job::checkpoint. It is no Error, so that code which reports a bad file and goes on still stops.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

/// What to tell the user about it.
inline std::string failure_message(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ? "there is not enough memory"
                                                                    : failure.what();
}

}  // namespace tensorscope
