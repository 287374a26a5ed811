// tensorscope-window.exe, for shortcuts and the file type. Only a console program can print to a terminal and
// be waited for there, and before Windows 11 24H2 a double click on one opens a console. This starts it
// without.
#include <windows.h>
// These need windows.h first.
#include <shlwapi.h>
#include <wchar.h>

enum { longest_text = 32768 };

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, wchar_t* arguments, int show) {
    (void)previous;
    (void)arguments;
    (void)show;
    static wchar_t program[longest_text + sizeof "tensorscope.exe"];
    GetModuleFileNameW(instance, program, longest_text);
    wcscpy(PathFindFileNameW(program), L"tensorscope.exe");

    // This says how to show the window, and names the shortcut that the task bar should take it for.
    STARTUPINFOW startup;
    GetStartupInfoW(&startup);
    startup.lpReserved = NULL;
    startup.lpReserved2 = NULL;
    startup.cbReserved2 = 0;
    PROCESS_INFORMATION process;
    if (!CreateProcessW(program, GetCommandLineW(), NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL, &startup,
                        &process)) {
        MessageBoxW(
            NULL, L"tensorscope.exe could not be started. Unpack the whole zip, and keep its files together.",
            L"Tensorscope", MB_OK | MB_ICONERROR);
        return 1;
    }
    AllowSetForegroundWindow(process.dwProcessId);
    return 0;
}
