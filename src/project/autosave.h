#pragma once

#include <memory>
#include <optional>
#include <string>

#include "project/document.h"

namespace tensorscope::project {

/// What an instance left unsaved when it was killed.
struct UnsavedWork {
    Document document;
    /// The project file that it belongs to; empty if it was never saved.
    io::Path project_path;
    std::vector<std::string> warnings;
};

/// Keeps a copy of unsaved work in the state folder, written on a thread of its own. Each instance has its
/// own file and holds a lock on it, so running instances never see each other's work as abandoned.
class Autosave {
public:
    Autosave();
    /// Writes what is pending and keeps it: call `clear` first when the user has agreed to close.
    ~Autosave();
    Autosave(const Autosave&) = delete;
    Autosave& operator=(const Autosave&) = delete;

    /// Call every frame while the document is dirty. It reaches the disk within half a second, with no
    /// further call needed.
    void keep(const Document& document, const io::Path& project_path);
    /// Call while it is not dirty. Both cost next to nothing when nothing changed.
    void clear();
    /// Why the last copy could not be written, once.
    [[nodiscard]] std::optional<std::string> take_error();

    /// The newest abandoned work, to offer at the start. It stays on disk, and is offered again next time,
    /// until one of the next two is called.
    [[nodiscard]] std::optional<UnsavedWork> find_abandoned();
    /// The user wants it back: it becomes this instance's copy.
    void adopt_abandoned();
    void discard_abandoned();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tensorscope::project
