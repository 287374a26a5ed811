#pragma once

#include <optional>

// The window sleeps until there is input or one of these asks for a frame.
namespace tensorscope::ui {

/// From any thread.
void wake_window();
/// From the window's thread: a frame within that many seconds. Any frame ends the request, so ask in each.
void wake_window_after(double seconds);

/// For the shell: whether `wake_window` was called, and the earliest time asked for on window_time()'s clock.
bool take_wake_call();
std::optional<double> take_wake_time();

/// Seconds since the window opened.
double window_time();

}  // namespace tensorscope::ui
