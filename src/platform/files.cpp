#include "platform/files.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/paths.h"
#include "platform/system_files.h"

namespace tensorscope {

void keep_aside(const Path& path) {
    std::error_code failure;
    for (int number = 1; number == 1 || failure == std::errc::file_exists; ++number) {
        std::filesystem::copy_file(path, fmt::format("{}.kept-{}", path.string(), number), failure);
    }
    if (failure) throw Error("{}: cannot keep a copy of the old file: {}", path.string(), failure.message());
}

std::string input_name(const Path& path) {
    return is_standard_stream(path) ? "standard input" : path.string();
}

std::string lower_extension(const Path& path) {
    const std::string last = to_lower(path.extension().string());
    return last == ".gz" ? to_lower(path.stem().extension().string()) + last : last;
}

std::string read_file(const Path& path, std::uint64_t max_bytes) try {
    const std::string name = input_name(path);
    const Descriptor file = open_for_reading(path);
    if (!file) throw Error("{}: {}", name, system_message());
    const std::uint64_t size = file.stamp().value_or(FileStamp{}).size;
    const auto check_length = [&](std::uint64_t length) {
        if (length > max_bytes) throw Error("{}: it is longer than the limit of {} bytes", name, max_bytes);
    };
    check_length(size);

    std::string content;
    content.reserve(size);
    std::string block(std::size_t{1} << 16, '\0');
    while (const std::int64_t got = read_some(file, block)) {
        if (got < 0) throw Error("{}: {}", name, system_message());
        check_length(content.size() + got);
        content.append(block, 0, got);
    }
    return content;
} catch (const std::bad_alloc&) {
    throw Error("{}: there is not enough memory to read it", input_name(path));
}

bool same_file(const Path& a, const Path& b) {
    if (is_standard_stream(a) || is_standard_stream(b)) return false;
    const Path first = real_path(a);
    const Path second = real_path(b);
    const std::optional<FileId> file = file_id(first);
    return (file && file == file_id(second)) || name_key(first) == name_key(second);
}

std::optional<FileStamp> file_stamp(const Path& path, std::size_t reach) {
    const std::optional<FileStatus> status = file_status(path);
    if (!status) return std::nullopt;
    FileStamp total = status->stamp;
    if (!status->is_folder) return total;
    for (std::deque<Path> folders{path}; !folders.empty() && reach > 0; folders.pop_front()) {
        std::error_code unreadable;
        for (const FolderEntry& entry : list_folder(folders.front(), unreadable, reach)) {
            --reach;
            const std::optional<FileStatus> inner = file_status(entry.path);
            if (!inner) continue;
            total.size += inner->stamp.size;
            total.modified_ns = std::max(total.modified_ns, inner->stamp.modified_ns);
            if (entry.is_folder && !entry.is_link) folders.push_back(entry.path);
        }
    }
    return total;
}

struct ScratchSpace::File {
    Descriptor descriptor = open_scratch_file();
    std::uint64_t end = 0;
};

ScratchSpace::ScratchSpace(std::uint64_t bytes) : bytes_(bytes) {
    static std::mutex mutex;
    static std::weak_ptr<File> shared;
    const std::scoped_lock lock(mutex);
    file_ = shared.lock();
    if (!file_) shared = file_ = std::make_shared<File>();
    start_ = std::exchange(file_->end, file_->end + bytes);
}

ScratchSpace::~ScratchSpace() {
    // Where a file system has no holes, the room comes back with the last user of the file.
    punch_hole(file_->descriptor, start_, bytes_);
}

bool ScratchSpace::read_at(std::uint64_t offset, void* out, std::size_t count) const {
    return file_->descriptor.read_at(start_ + offset, out, count);
}

bool ScratchSpace::write_at(std::uint64_t offset, const void* bytes, std::size_t count) const {
    return file_->descriptor.write_at(start_ + offset, bytes, count);
}

}  // namespace tensorscope
