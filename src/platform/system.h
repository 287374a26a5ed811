#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "platform/files.h"

// What the machine has: processors, memory, libraries and the user's folders.
namespace tensorscope {

/// The cores that this process may use.
int usable_cores();
std::string processor_name();
int process_id();
bool can_load_library(const char* name);

/// Memory straight from the system, in large pages where it has them. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* address, std::size_t bytes);
/// Gives the heap's free pages back to the system. A small object that stays, such as a step of undo, pins
/// the gap that a freed picture left beside it, and a long-running process would keep every such gap.
void release_free_heap();

/// The system's own fonts for the most used scripts, where it has fixed ones. Some may be missing.
std::vector<Path> usual_fonts(bool bold);

Path home_folder();
/// The program's own folders, for settings and for unsaved work. They may not exist yet.
Path config_folder();
Path state_folder();

}  // namespace tensorscope
