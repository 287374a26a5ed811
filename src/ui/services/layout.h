#pragma once

#include <functional>
#include <string>
#include <vector>

#include "figure/painter.h"

namespace tensorscope::ui {

class Preferences;

struct Panel {
    std::string label;
    std::string help;
    /// Lower comes first.
    int order = 500;
    /// Called while it is visible, inside a Scope named by the label in lower case. A tab has
    /// ImGui::GetContentRegionAvail() to fill; a section is as tall as its content, in a column that scrolls.
    std::function<void()> draw;
};

/// The panes around the view: two columns of sections and a row of tabs, with remembered sizes.
class Layout {
public:
    enum class Side { left, right, bottom };

    explicit Layout(Preferences& preferences) : preferences_(preferences) {}

    void add_tab(Panel panel);
    void add_left_section(Panel panel);
    void add_right_section(Panel panel);

    /// Brings a tab to the front, or unfolds a section.
    void show(const std::string& label);
    /// Brings a tab to the front unless one was chosen before.
    void suggest_tab(const std::string& label);
    [[nodiscard]] bool is_visible(const std::string& label) const;
    [[nodiscard]] bool is_shown(Side side) const;
    void set_shown(Side side, bool shown);
    void reset();

    /// For the shell. Each returns what it leaves of `area`.
    figure::Box draw_columns(const figure::Box& area);
    figure::Box draw_tabs(const figure::Box& area);

private:
    void draw_column(const char* name, const figure::Box& box, const std::vector<Panel>& sections);
    void draw_tab_strip(const figure::Box& strip);
    [[nodiscard]] const Panel* front_tab() const;

    Preferences& preferences_;
    std::vector<Panel> tabs_;
    std::vector<Panel> left_;
    std::vector<Panel> right_;
};

}  // namespace tensorscope::ui
