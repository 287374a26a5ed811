#pragma once

#include <functional>
#include <set>
#include <string>

#include "passes/shader/shader_pass.h"
#include "ui/feature.h"

namespace tensorscope::ui {

/// Which shader files the user has agreed to run.
class ShaderConsent {
public:
    /// `given` is called whenever a file is agreed to.
    ShaderConsent(Services& services, std::function<void()> given)
        : services_(services), given_(std::move(given)) {}

    [[nodiscard]] bool covers(const std::string& path) const { return trusted_.contains(path); }
    void give(const std::string& path);
    /// Asks once, unless this very code is remembered.
    void seek(const ShaderCode& code);
    /// So that the user's own projects open without a question.
    void remember(const ShaderCode& code);
    /// Any other file is asked about again if it comes back.
    void forget_questions_except(const std::set<std::string>& paths);

private:
    Services& services_;
    std::function<void()> given_;
    std::set<std::string> trusted_;
    std::set<std::string> asked_;
};

}  // namespace tensorscope::ui
