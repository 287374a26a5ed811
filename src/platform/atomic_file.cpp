#include "platform/atomic_file.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <set>

#include "core/error.h"
#include "platform/system.h"
#include "platform/system_files.h"

namespace tensorscope {
namespace {

Path folder_of(const Path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

Path temporary_name_beside(const Path& file) {
    static std::atomic<int> count;
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    return folder_of(file) / fmt::format(".tensorscope-{}-{}-{:x}.tmp", process_id(), count++, now);
}

/// The temporary files that have names. The mutex is held while one is made, renamed or removed.
struct NamedTemporaries {
    std::mutex mutex;
    std::set<Path> paths;
};

NamedTemporaries& named_temporaries() {
    // Never destroyed: other threads may still be writing while the process ends.
    static NamedTemporaries& temporaries = *new NamedTemporaries;
    return temporaries;
}

void remove_if_possible(const Path& file) {
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
}

/// "table.new-1.csv", or the first such name that is free.
Path free_name_beside(const Path& file) {
    for (int number = 1;; ++number) {
        Path name = file;
        name.replace_extension(fmt::format("new-{}{}", number, file.extension().string()));
        if (!file_status(name)) return name;
    }
}

}  // namespace

AtomicFile::AtomicFile(const Path& path) : path_(path), is_stream_(names_a_stream(path)) {
    if (is_stream_) {
        descriptor_ = open_scratch_file();
    } else {
        target_ = follow_links(path);
        create_beside_target();
    }
}

AtomicFile::~AtomicFile() {
    if (!draft_is_named_) return;
    remove_if_possible(draft_name_);
    mark_unfinished(draft_name_, false);
}

void AtomicFile::create_beside_target() {
    if (!target_.has_filename() || file_status(target_).value_or(FileStatus{}).is_folder) {
        throw Error("cannot write {}: it is a folder", path_.string());
    }
    const Path folder = folder_of(target_);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!can_replace(target_)) fail();
    if (error) throw Error("cannot write {}: {}: {}", path_.string(), folder.string(), error.message());

    draft_name_ = temporary_name_beside(target_);
    descriptor_ = create_fleeting_draft(draft_name_, target_);
    if (descriptor_) return;
    const std::scoped_lock lock(named_temporaries().mutex);
    descriptor_ = create_named_draft(draft_name_, target_);
    if (!descriptor_) fail();
    named_temporaries().paths.insert(draft_name_);
    draft_is_named_ = true;
}

void AtomicFile::write_at(std::uint64_t offset, std::string_view bytes) {
    if (!descriptor_.write_at(offset, bytes.data(), bytes.size())) fail();
    size_ = std::max<std::uint64_t>(size_, offset + bytes.size());
    // Letting the disk start now leaves little for the last flush to wait for.
    unflushed_ += bytes.size();
    if (!is_stream_ && unflushed_ > (16 << 20)) {
        start_flushing(descriptor_);
        unflushed_ = 0;
    }
}

void AtomicFile::commit() {
    flush_and_name();
    if (is_stream_) {
        pour_into_stream();
        return;
    }
    const std::scoped_lock lock(named_temporaries().mutex);
    move_into_place();
}

void AtomicFile::commit_with(AtomicFile& companion) {
    if (is_stream_ || companion.is_stream_) {
        throw Error("cannot write {}: {} is a pipe or a device", path_.string(),
                    (is_stream_ ? path_ : companion.path_).string());
    }
    flush_and_name();
    companion.flush_and_name();
    const Descriptor folder_lock = lock_folder(folder_of(target_));
    const std::scoped_lock lock(named_temporaries().mutex);
    move_into_place();
    companion.move_into_place();
}

void AtomicFile::flush_and_name() {
    if (!failure_.empty()) throw Error("{}", failure_);
    if (is_stream_) return;
    if (!flush_to_disk(descriptor_)) fail();
    if (draft_is_named_) return;
    const std::scoped_lock lock(named_temporaries().mutex);
    if (!keep_fleeting_draft(descriptor_, draft_name_)) fail();
    named_temporaries().paths.insert(draft_name_);
    draft_is_named_ = true;
}

void AtomicFile::move_into_place() {
    const Renaming renaming = rename_draft(descriptor_, draft_name_, target_);
    if (renaming == Renaming::failed) fail();
    // The work may have taken hours.
    const Path spare = renaming == Renaming::held ? free_name_beside(target_) : Path();
    if (!spare.empty() && rename_draft(descriptor_, draft_name_, spare) != Renaming::done) fail();
    named_temporaries().paths.erase(draft_name_);
    draft_is_named_ = false;
    if (!spare.empty()) {
        throw Error(
            "cannot replace {}: another program, such as Excel, has it open. The new one is saved as {}",
            path_.string(), spare.string());
    }
}

void AtomicFile::pour_into_stream() {
    std::fflush(stdout);
    const Descriptor stream = open_stream_for_writing(path_);
    if (!stream) fail();
    std::string block(std::min<std::uint64_t>(size_, 1 << 20), '\0');
    for (std::uint64_t done = 0; done < size_; done += block.size()) {
        block.resize(std::min<std::uint64_t>(block.size(), size_ - done));
        if (!descriptor_.read_at(done, block.data(), block.size()) || !stream.append(block)) fail();
    }
}

void AtomicFile::fail() {
    const std::string cause = system_message();
    failure_ = fmt::format("cannot write {}: {}",
                           is_standard_stream(path_) ? "standard output" : path_.string(), cause);
    throw Error("{}", failure_);
}

void mark_unfinished(const Path& path, bool unfinished) {
    const std::scoped_lock lock(named_temporaries().mutex);
    if (unfinished) {
        named_temporaries().paths.insert(path);
    } else {
        named_temporaries().paths.erase(path);
    }
}

void abandon_unfinished_files() {
    named_temporaries().mutex.lock();
    for (const Path& path : named_temporaries().paths) remove_if_possible(path);
}

void write_file(const Path& path, std::string_view content) {
    AtomicFile file(path);
    file.write(content);
    file.commit();
}

}  // namespace tensorscope
