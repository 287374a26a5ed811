#pragma once

#include <string>
#include <vector>

namespace tensorscope::ui {

struct FileRequest {
    enum class Kind { open, open_many, save, folder };

    std::string title;
    /// In lower case, with the dot; none shows every file. A saved name that has no extension gets the first.
    std::vector<std::string> extensions;
    /// The name offered for saving.
    std::string name;
};

}  // namespace tensorscope::ui
