#include "platform/paths.h"

namespace tensorscope {

Path tidy_path(const Path& path) {
    return path.lexically_normal();
}

Path whole_path(const Path& path) {
    std::error_code ignored;
    return (std::filesystem::current_path(ignored) / path).lexically_normal();
}

Path real_path(const Path& path) {
    std::error_code failure;
    Path real = std::filesystem::current_path(failure) / path;
    // Twice, since a link may follow "new/..".
    for (int round = 0; round < 2 && !failure; ++round)
        real = std::filesystem::weakly_canonical(real, failure);
    return failure ? whole_path(path) : real;
}

Path real_name(const Path& path) {
    return real_path(path.parent_path()) / path.filename();
}

std::string name_key(const Path& path) {
    return whole_path(path).string();
}

Path relative_path(const Path& path, const Path& folder) {
    return path.lexically_relative(folder);
}

std::string portable_name(const Path& path) {
    return path.string();
}

std::vector<FolderEntry> list_folder(const Path& folder, std::error_code& failure, std::size_t most) {
    std::vector<FolderEntry> entries;
    for (std::filesystem::directory_iterator entry(folder, failure), end;
         !failure && entry != end && entries.size() < most; entry.increment(failure)) {
        std::error_code ignored;
        entries.push_back({entry->path(), entry->is_directory(ignored), entry->is_other(ignored),
                           entry->is_symlink(ignored)});
    }
    return entries;
}

}  // namespace tensorscope
