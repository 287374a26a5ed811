#include "ui/services/questions.h"

#include <algorithm>

#include "ui/widgets/keys.h"
#include "ui/widgets/widgets.h"

namespace tensorscope::ui {
namespace {

/// The default is rightmost. Returns the one chosen, or null.
const Question::Answer* draw_answers(const std::vector<Question::Answer>& answers) {
    const auto width_of = [](const Question::Answer& answer) {
        return std::max(px(84), button_width(answer.label));
    };
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    float width = -gap;
    for (const Question::Answer& answer : answers) width += width_of(answer) + gap;
    align_right(width);
    const Question::Answer* chosen =
        key_pressed("Enter") && !ImGui::IsWindowAppearing() ? answers.data() : nullptr;
    for (std::size_t i = answers.size(); i-- > 0;) {
        const Question::Answer& answer = answers[i];
        if (button(answer.label, i == 0 ? answer.label + " (Enter)" : answer.label,
                   i == 0 ? Emphasis::primary : Emphasis::normal, width_of(answer)))
            chosen = &answer;
        if (i > 0) ImGui::SameLine();
    }
    return chosen;
}

}  // namespace

void Questions::ask(Question question) {
    const auto same = [&](const Question& other) {
        return other.title == question.title && other.message == question.message;
    };
    if (std::ranges::none_of(waiting_, same)) waiting_.push_back(std::move(question));
}

std::function<void()> Questions::draw() {
    if (waiting_.empty()) return {};
    const Question& question = waiting_.front();
    std::function<void()> chosen;
    modal_.open();
    modal_.draw(question.title, 440, [&] {
        paragraph(question.message);
        ImGui::Dummy({0, px(6)});
        if (const Question::Answer* answer = draw_answers(question.answers)) {
            chosen = answer->run;
            modal_.close();
        }
    });
    if (!modal_.is_open()) waiting_.pop_front();
    return chosen;
}

}  // namespace tensorscope::ui
