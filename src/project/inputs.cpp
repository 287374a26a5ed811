#include "project/inputs.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "io/image_file.h"
#include "io/limits.h"
#include "io/text_encoding.h"

namespace tensorscope::project {
namespace {

/// Takes the digits off the front of `text`, and returns them without their leading zeros.
std::string_view take_digits(std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    while (digits.starts_with('0')) digits.remove_prefix(1);
    return digits;
}

/// '/' ranks lowest, which keeps the files of one folder together.
int natural_rank(char letter) {
    if (letter == '/') return -1;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : static_cast<unsigned char>(letter);
}

int natural_order(std::string_view a, std::string_view b) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    while (!a.empty() && !b.empty()) {
        if (is_digit(a.front()) && is_digit(b.front())) {
            const std::string_view left = take_digits(a);
            const std::string_view right = take_digits(b);
            if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
            if (left != right) return left.compare(right);
            continue;
        }
        if (const int difference = natural_rank(a.front()) - natural_rank(b.front())) return difference;
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    return static_cast<int>(b.empty()) - static_cast<int>(a.empty());
}

void add_images_in(const io::Path& folder, bool recursive, std::vector<std::string>& found) {
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        if (entry->path().filename().native().starts_with('.')) continue;
        std::error_code ignored;
        if (!entry->is_directory(ignored)) {
            if (io::has_image_extension(entry->path())) found.push_back(entry->path().string());
        } else if (recursive && !entry->is_symlink(ignored)) {
            add_images_in(entry->path(), recursive, found);
        }
    }
    if (failure) throw Error("{}: cannot read the folder: {}", folder.string(), failure.message());
}

/// Editors leave blanks around a name, and file managers and spreadsheets put quotes around it.
std::string listed_name(std::string_view line) {
    if (io::file_stamp(line)) return std::string(line);
    line = trim(line);
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"'))
        line = line.substr(1, line.size() - 2);
    return std::string(line);
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) {
    const int order = natural_order(a, b);
    return order == 0 ? a < b : order < 0;
}

std::vector<std::string> expand_folders(const std::vector<std::string>& names, bool recursive) {
    std::vector<std::string> found;
    for (const std::string& name : names) {
        std::error_code ignored;
        if (io::is_standard_stream(name) || !std::filesystem::is_directory(name, ignored)) {
            found.push_back(name);
            continue;
        }
        const auto first = std::ssize(found);
        add_images_in(name, recursive, found);
        if (std::ssize(found) == first) {
            throw Error("{}: the folder holds no images{}", name,
                        recursive ? "" : " (folders inside it were not searched)");
        }
        std::sort(found.begin() + first, found.end(), natural_less);
    }
    return found;
}

std::vector<std::string> read_list_file(const io::Path& path) {
    std::string text = io::read_file(path, io::max_text_bytes);
    // Only UTF-16 is converted, since a file's name may be any bytes.
    if (text.find('\0') != std::string::npos) text = io::decode_text(text, io::input_name(path));
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> names;
    for (const std::string_view line : split(text, '\n')) {
        if (!trim(line).empty()) names.push_back(listed_name(line));
    }
    if (names.empty()) throw Error("{}: the list of inputs is empty", io::input_name(path));
    return names;
}

}  // namespace tensorscope::project
