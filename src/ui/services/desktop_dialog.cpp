#include "ui/services/desktop_dialog.h"

#include <cctype>
#include <cstdlib>

#include "core/text.h"
#include "ui/services/subprocess.h"

namespace tensorscope::ui {
namespace {

std::string dialog_patterns(const FileRequest& request) {
    std::string patterns;
    for (const std::string& extension : request.extensions) {
        std::string upper = extension;
        for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
        patterns += fmt::format("{}*{} *{}", patterns.empty() ? "" : " ", extension, upper);
    }
    return patterns.empty() ? "*" : patterns;
}

}  // namespace

std::vector<std::string> desktop_dialog_command(FileRequest::Kind kind, const FileRequest& request,
                                                const io::Path& folder) {
    using Kind = FileRequest::Kind;
    const char* choice = std::getenv("TENSORSCOPE_DIALOGS");
    if (choice != nullptr && std::string_view(choice) == "builtin") return {};
    const std::string start = (folder / request.name).string();
    const bool on_kde = std::getenv("KDE_FULL_SESSION") != nullptr;
    std::vector<std::string> words;
    if (has_program("kdialog") && (on_kde || !has_program("zenity"))) {
        words = {"kdialog", "--title", request.title,
                 kind == Kind::save     ? "--getsavefilename"
                 : kind == Kind::folder ? "--getexistingdirectory"
                                        : "--getopenfilename",
                 start};
        if (kind != Kind::folder)
            words.push_back("Suitable files (" + dialog_patterns(request) + ")\nAll files (*)");
        if (kind == Kind::open_many) words.insert(words.end(), {"--multiple", "--separate-output"});
    } else if (has_program("zenity")) {
        words = {"zenity",
                 "--file-selection",
                 "--title=" + request.title,
                 "--filename=" + start,
                 "--file-filter=Suitable files | " + dialog_patterns(request),
                 "--file-filter=All files | *"};
        if (kind == Kind::open_many) words.insert(words.end(), {"--multiple", "--separator=\n"});
        if (kind == Kind::save) words.emplace_back("--save");
        if (kind == Kind::folder) words.emplace_back("--directory");
    }
    return words;
}

std::vector<io::Path> run_desktop_dialog(const std::vector<std::string>& command, Job& job) {
    const ProgramResult result = run_program(command, {}, job);
    constexpr int cancelled = 1;
    if (result.status == cancelled) return {};
    if (result.status != 0) throw Error("{} failed", command.front());
    std::vector<io::Path> paths;
    for (const std::string_view line : split(result.output, '\n')) {
        if (!line.empty()) paths.emplace_back(line);
    }
    return paths;
}

}  // namespace tensorscope::ui
