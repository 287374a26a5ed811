// Plays the other programs on a Windows desktop.
//   hold FILE               keeps it open as Excel does, until standard input ends
//   paste FORMAT            writes the clipboard's "PNG", "bitmap" or "text" to standard output
//   click PROGRAM [WORDS]   starts it as Explorer does, with no streams, and ends with its status
//   menu TITLE COMMAND      chooses that number from the window's system menu
//   windows                 writes the class and the texts of every visible window
#include <wchar.h>
#include <windows.h>

static void write_out(const void* bytes, size_t count) {
    DWORD put;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, (DWORD)count, &put, NULL);
}

static int hold(const wchar_t* name) {
    if (CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) ==
        INVALID_HANDLE_VALUE)
        return 1;
    write_out("held\n", 5);
    char letter;
    DWORD got;
    ReadFile(GetStdHandle(STD_INPUT_HANDLE), &letter, 1, &got, NULL);
    return 0;
}

static int paste(const wchar_t* name) {
    const UINT format = !wcscmp(name, L"bitmap") ? CF_DIB
                        : !wcscmp(name, L"text") ? CF_UNICODETEXT
                                                 : RegisterClipboardFormatW(name);
    while (!OpenClipboard(NULL)) Sleep(20);
    HGLOBAL memory = GetClipboardData(format);
    if (memory != NULL) write_out(GlobalLock(memory), GlobalSize(memory));
    CloseClipboard();
    return memory == NULL;
}

static int click(const wchar_t* program, const wchar_t* words) {
    wchar_t line[4096];
    swprintf(line, 4096, L"\"%ls\" %ls", program, words);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    for (DWORD stream = STD_ERROR_HANDLE; stream <= STD_INPUT_HANDLE; ++stream) SetStdHandle(stream, NULL);
    if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, CREATE_NEW_CONSOLE, NULL, NULL, &startup, &process))
        return 99;
    WaitForSingleObject(process.hProcess, INFINITE);
    DWORD status;
    GetExitCodeProcess(process.hProcess, &status);
    return (int)status;
}

static BOOL CALLBACK describe(HWND window, LPARAM is_child) {
    if (!IsWindowVisible(window)) return TRUE;
    wchar_t text[1024];
    write_out(text, 2 * (size_t)GetClassNameW(window, text, 1024));
    write_out(L": ", 4);
    write_out(text, 2 * (size_t)SendMessageW(window, WM_GETTEXT, 1024, (LPARAM)text));
    write_out(L"\n", 2);
    if (!is_child) EnumChildWindows(window, describe, TRUE);
    return TRUE;
}

int wmain(int count, wchar_t** words) {
    if (!wcscmp(words[1], L"hold")) return hold(words[2]);
    if (!wcscmp(words[1], L"menu"))
        return !PostMessageW(FindWindowW(NULL, words[2]), WM_SYSCOMMAND, wcstoul(words[3], NULL, 0), 0);
    if (!wcscmp(words[1], L"paste")) return paste(words[2]);
    if (!wcscmp(words[1], L"click")) return click(words[2], count > 3 ? words[3] : L"");
    return !EnumWindows(describe, FALSE);
}
