#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace tensorscope::cli {
namespace {

constexpr std::size_t help_width = 96;
constexpr std::size_t option_indent = 28;

std::string option_sections(const Options& options) {
    std::vector<std::string> groups{""};
    for (const Option& option : options) {
        if (std::ranges::find(groups, option.group) == groups.end()) groups.push_back(option.group);
    }
    std::string text;
    for (const std::string& group : groups) {
        std::string lines;
        for (const Option& option : options) {
            if (option.group != group) continue;
            lines += definition_lines((option.letter != 0 ? "  " : "      ") + option_heading(option),
                                      option_help(option), option_indent);
        }
        if (!lines.empty()) text += fmt::format("\n{}:\n{}", group.empty() ? "Options" : group, lines);
    }
    return text;
}

}  // namespace

std::string usage_line(const Command& command) {
    std::string line = command.name.empty() ? "tensorscope" : "tensorscope " + command.name;
    for (const Positional& positional : command.positionals) {
        const std::string word = positional.name + (positional.repeatable ? "..." : "");
        line += positional.required ? " " + word : " [" + word + "]";
    }
    for (const Option& option : command.options) {
        if (!option.required) continue;
        line += option.letter != 0 ? fmt::format(" -{} {}", option.letter, option.value)
                                   : fmt::format(" --{} {}", option.name, option.value);
    }
    return line + " [OPTION]...";
}

std::string option_heading(const Option& option) {
    return (option.letter != 0 ? fmt::format("-{}, --", option.letter) : "--") + option.name +
           (option.value.empty() ? "" : " " + option.value);
}

std::string option_help(const Option& option) {
    std::string text = option.help;
    if (!option.choices.empty()) text += fmt::format(" One of: {}.", join(option.choices, ", "));
    if (!option.initial.empty()) text += fmt::format(" Default: {}.", option.initial);
    if (option.repeatable) text += " May be repeated.";
    return text;
}

std::string definition_lines(std::string_view term, std::string_view text, std::size_t indent) {
    std::string lines;
    std::string line(term);
    if (!term.empty() && term.size() + 2 > indent) lines = std::exchange(line, {}) + '\n';
    line.resize(indent, ' ');
    for (const std::string_view word : split(text, ' ')) {
        if (line.size() > indent && line.size() + 1 + word.size() > help_width) {
            lines += std::exchange(line, std::string(indent, ' ')) + '\n';
        }
        line.append(line.size() > indent ? " " : "").append(word);
    }
    return lines + line + '\n';
}

std::string help_text(const Command& command) {
    std::string text = fmt::format("Usage: {}\n", usage_line(command));
    if (command.name.empty()) text += "       tensorscope COMMAND ...\n";
    text += '\n' + definition_lines("", command.summary, 0);
    if (!command.description.empty()) {
        text += '\n';
        for (const std::string_view line : split(command.description, '\n'))
            text += definition_lines("", line, 0);
    }
    if (command.name.empty()) {
        text += "\nCommands (each has its own --help):\n";
        for (const Command& other : commands())
            text += definition_lines("  " + other.name, other.summary, 13);
    }
    if (!command.positionals.empty()) text += "\nArguments:\n";
    for (const Positional& positional : command.positionals) {
        text += definition_lines("  " + positional.name, positional.help, option_indent);
    }
    text += option_sections(concatenate({command.options, universal_options()}));
    if (!command.examples.empty()) text += "\nExamples:\n";
    for (const Example& example : command.examples) {
        text += fmt::format("  # {}\n  tensorscope {}\n", example.purpose, example.command);
    }
    return text;
}

}  // namespace tensorscope::cli
