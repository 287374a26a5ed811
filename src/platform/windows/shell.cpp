#include "platform/shell.h"

#include <algorithm>
#include <array>

#include "platform/paths.h"
#include "platform/windows/win32.h"

// These need windows.h first.
#include <shellapi.h>
#include <shlwapi.h>

namespace tensorscope {
namespace {

/// Adds the files that `pattern` matches. What comes before `done` is a folder's name, taken as it is.
void add_matches(const std::string& pattern, std::size_t done, std::vector<std::string>& matches) {
    const std::size_t wildcard = pattern.find_first_of("*?", done);
    if (wildcard == std::string::npos) {
        if (GetFileAttributesW(widen(pattern).c_str()) != INVALID_FILE_ATTRIBUTES) matches.push_back(pattern);
        return;
    }
    const std::size_t start = pattern.find_last_of("/\\:", wildcard) + 1;
    const std::size_t end = std::min(pattern.find_first_of("/\\", wildcard), pattern.size());
    const std::string folder = pattern.substr(0, start);
    std::wstring wanted = widen(pattern.substr(start, end - start));
    // It would separate two patterns.
    std::ranges::replace(wanted, ';', '?');
    std::error_code no_matches;
    // FindFirstFileW's own matching takes "a.tiff" for "*.tif", by its short name.
    for (const FolderEntry& entry : list_folder(start == 0 ? "." : folder, no_matches)) {
        const Path name = entry.path.filename();
        const bool hidden = name.native().starts_with('.') && !wanted.starts_with('.');
        if (hidden || !PathMatchSpecW(name.c_str(), wanted.c_str())) continue;
        const std::string found = folder + name.string();
        add_matches(found + pattern.substr(end), found.size(), matches);
    }
}

/// The length of the single quote, straight or curly, at the start of `text`. PowerShell takes them all
/// alike.
std::size_t quote_length(std::string_view text) {
    for (const std::string_view quote : std::array{"'", "‘", "’", "‚", "‛"}) {
        if (text.starts_with(quote)) return quote.size();
    }
    return 0;
}

/// Tab ends a folder with a backslash, and in "day 2\" that would make the closing quote a letter.
std::wstring with_folders_closed(std::wstring line) {
    for (std::size_t end = 0; (end = line.find(LR"(\")", end)) != std::wstring::npos; end += 2) {
        const std::size_t start = line.rfind('"', end) + 1;
        const bool ends_word = end + 2 == line.size() || line[end + 2] == ' ';
        if (start == 0 || start == end || line[end - 1] == '\\' || !ends_word) continue;
        if (PathIsDirectoryW(line.substr(start, end + 1 - start).c_str())) line.insert(end++, 1, '\\');
    }
    return line;
}

}  // namespace

std::vector<std::string> program_arguments(int /*count*/, char** /*words*/) {
    int count = 0;
    wchar_t** words = CommandLineToArgvW(with_folders_closed(GetCommandLineW()).c_str(), &count);
    std::vector<std::string> arguments;
    for (int i = 1; i < count; ++i) arguments.push_back(narrow(without_verbatim_prefix(words[i])));
    LocalFree(static_cast<void*>(words));
    return arguments;
}

std::vector<std::string> expand_wildcards(const std::string& word) {
    std::vector<std::string> matches;
    if (word.find_first_of("*?") != std::string::npos) add_matches(word, 0, matches);
    return matches.empty() ? std::vector{word} : matches;
}

std::string shell_quote(std::string_view word) {
    constexpr std::string_view plain =
        R"(abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:./\)";
    // PowerShell takes "-a.b" and "-a:b" for a parameter of its own and a value.
    const bool is_split = word.starts_with('-') && !word.starts_with("--") &&
                          word.find_first_of(".:") != std::string_view::npos;
    if (!word.empty() && !is_split && word.find_first_not_of(plain) == std::string_view::npos)
        return std::string(word);
    std::string quoted = "'";
    for (std::size_t i = 0; i < word.size(); ++i) {
        quoted += word.substr(i, quote_length(word.substr(i)));
        quoted += word[i];
    }
    return quoted + '\'';
}

}  // namespace tensorscope
