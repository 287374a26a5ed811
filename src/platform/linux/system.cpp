#include "platform/system.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <new>

#include "core/text.h"

namespace tensorscope {
namespace {

Path xdg_folder(const char* variable, const char* under_home) {
    const char* named = std::getenv(variable);
    return (named != nullptr && named[0] == '/' ? Path(named) : home_folder() / under_home) / "tensorscope";
}

}  // namespace

int usable_cores() {
    // The affinity mask, unlike the core count, honours taskset and a scheduler's allocation.
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("model name")) return std::string(trim(split(line, ':').back()));
    }
    return "CPU";
}

int process_id() {
    return getpid();
}

bool can_load_library(const char* name) {
    return dlopen(name, RTLD_LAZY) != nullptr;
}

void* allocate_pages(std::size_t bytes) {
    void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    madvise(address, bytes, MADV_HUGEPAGE);
    return address;
}

void free_pages(void* address, std::size_t bytes) {
    munmap(address, bytes);
}

void release_free_heap() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

std::vector<Path> usual_fonts(bool /*bold*/) {
    return {};
}

Path home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : ".";
}

Path config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

Path state_folder() {
    return xdg_folder("XDG_STATE_HOME", ".local/state");
}

}  // namespace tensorscope
