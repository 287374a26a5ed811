#include "ui/services/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "core/text.h"
#include "io/files.h"

namespace tensorscope::ui {
namespace {

/// Unlike a pipe it never fills, and need not be closed by the daemon that a clipboard program leaves behind.
io::Descriptor make_memory_file(std::string_view content) {
    io::Descriptor file(memfd_create("tensorscope", MFD_CLOEXEC));
    if (!file || !file.write_at(0, content.data(), content.size()))
        throw Error("cannot start another program: {}", io::system_message());
    return file;
}

pid_t spawn_program(std::vector<std::string> arguments, const io::Descriptor& input,
                    const io::Descriptor& output) {
    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        throw Error("cannot run {}: {}", arguments[0], std::generic_category().message(failure));
    return child;
}

}  // namespace

bool has_program(const std::string& name) {
    const char* path = std::getenv("PATH");
    return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
        return !folder.empty() && access((std::string(folder) + "/" + name).c_str(), X_OK) == 0;
    });
}

ProgramResult run_program(const std::vector<std::string>& arguments, std::string_view input, Job& job) {
    const io::Descriptor in = make_memory_file(input);
    const io::Descriptor out = make_memory_file({});
    const pid_t child = spawn_program(arguments, in, out);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (job.cancelled()) kill(child, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    job.checkpoint();

    ProgramResult result{WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    result.output.resize(std::max<off_t>(lseek(out.get(), 0, SEEK_END), 0));
    if (!out.read_at(0, result.output.data(), result.output.size()))
        throw Error("cannot read the answer of {}: {}", arguments[0], io::system_message());
    return result;
}

}  // namespace tensorscope::ui
