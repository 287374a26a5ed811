#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ui/widgets/modal.h"

namespace tensorscope::ui {

struct Question {
    struct Answer {
        std::string label;
        std::function<void()> run;
    };

    std::string title;
    std::string message;
    /// The first is the default, on Enter. Escape does nothing but close the question.
    std::vector<Answer> answers;
};

/// Puts questions to the user, one at a time.
class Questions {
public:
    /// Unless the same one is waiting already.
    void ask(Question question);
    /// Every frame. Returns what the chosen answer does, in the frame in which it is chosen.
    [[nodiscard]] std::function<void()> draw();

private:
    std::deque<Question> waiting_;
    Modal modal_;
};

}  // namespace tensorscope::ui
