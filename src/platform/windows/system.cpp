#include "platform/system.h"

#include <malloc.h>

#include <array>
#include <bit>
#include <new>

#include "core/text.h"
#include "platform/windows/win32.h"

namespace tensorscope {
namespace {

/// The variables of other systems count here too, for those who carry their settings along with the zip.
Path app_data_folder(const wchar_t* xdg_variable, const wchar_t* variable, const char* under_home) {
    if (const Path chosen = environment_variable(xdg_variable); chosen.has_root_directory())
        return chosen / "tensorscope";
    const Path named = environment_variable(variable);
    return (named.empty() ? home_folder() / "AppData" / under_home : named) / "Tensorscope";
}

}  // namespace

int usable_cores() {
    DWORD_PTR allowed = 0;
    DWORD_PTR installed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &installed);
    // A mask has room for 64, and is empty for a process that may use more.
    return allowed != 0 ? std::popcount(allowed)
                        : static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

std::string processor_name() {
    std::array<wchar_t, 256> name{};
    DWORD bytes = sizeof name;
    const LSTATUS status =
        RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                     L"ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
    return status == ERROR_SUCCESS ? std::string(trim(narrow(name.data()))) : "CPU";
}

int process_id() {
    return static_cast<int>(GetCurrentProcessId());
}

bool can_load_library(const char* name) {
    return LoadLibraryW(widen(name).c_str()) != nullptr;
}

// Large pages need a privilege that users do not have.
void* allocate_pages(std::size_t bytes) {
    void* address = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (address == nullptr) throw std::bad_alloc();
    return address;
}

void free_pages(void* address, std::size_t /*bytes*/) {
    VirtualFree(address, 0, MEM_RELEASE);
}

void release_free_heap() {
    _heapmin();
}

std::vector<Path> usual_fonts(bool bold) {
    // Arabic and Hebrew, Chinese, Japanese, Korean, Thai, the Indic scripts, and symbols.
    constexpr std::array<std::array<const char*, 2>, 8> names{{{"segoeui.ttf", "seguisb.ttf"},
                                                               {"msyh.ttc", "msyhbd.ttc"},
                                                               {"YuGothR.ttc", "YuGothB.ttc"},
                                                               {"malgun.ttf", "malgunbd.ttf"},
                                                               {"LeelawUI.ttf", "LeelaUIb.ttf"},
                                                               {"Nirmala.ttf", "NirmalaB.ttf"},
                                                               {"Nirmala.ttc", "Nirmala.ttc"},
                                                               {"seguisym.ttf", "seguisym.ttf"}}};
    static const Path folder = Path(environment_variable(L"WINDIR")) / "Fonts";
    std::vector<Path> files;
    for (const auto& weights : names) files.push_back(folder / weights[bold ? 1 : 0]);
    return files;
}

Path home_folder() {
    const std::wstring home = environment_variable(L"USERPROFILE");
    return home.empty() ? L"." : home;
}

Path config_folder() {
    return app_data_folder(L"XDG_CONFIG_HOME", L"APPDATA", "Roaming");
}

Path state_folder() {
    return app_data_folder(L"XDG_STATE_HOME", L"LOCALAPPDATA", "Local");
}

}  // namespace tensorscope
