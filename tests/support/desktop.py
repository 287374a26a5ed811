"""The messages that a file manager and a window manager send to the window."""
from contextlib import closing

from Xlib import X
from Xlib.display import Display
from Xlib.protocol import event

XDND_VERSION = 5


def visible_window(display):
    windows = display.screen().root.query_tree().children
    return next(window for window in windows
                if window.get_attributes().map_state == X.IsViewable and "tensorscope" in str(window.get_wm_class()))


def send_message(display, name, *numbers):
    target = visible_window(display)
    words = [*numbers, 0, 0, 0, 0][:5]
    target.send_event(event.ClientMessage(window=target, client_type=display.intern_atom(name), data=(32, words)))
    display.sync()


def press_close_button(window):
    """Does not wait, since the window may end."""
    with closing(Display(window.display)) as display:
        send_message(display, "WM_PROTOCOLS", display.intern_atom("WM_DELETE_WINDOW"))


def hand_over(asked, text):
    asked.requestor.change_property(asked.property, asked.target, 8, text.encode())
    asked.requestor.send_event(event.SelectionNotify(
        time=asked.time, requestor=asked.requestor, selection=asked.selection, target=asked.target,
        property=asked.property))


def drop(window, *paths):
    """Drags files to the middle of the window and lets go, by the XDND protocol."""
    names = "".join(f"{(window.folder / path).as_uri()}\r\n" for path in paths)
    with closing(Display(window.display)) as display:
        def wait_for_answer():
            # GLFW asks for the names after the drop, and Wine as soon as the mouse enters.
            while (found := display.next_event()).type != X.ClientMessage:
                if found.type == X.SelectionRequest:
                    hand_over(found, names)

        source = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(display.intern_atom("XdndSelection"), X.CurrentTime)
        middle = window.size[0] // 2 << 16 | window.size[1] // 2
        send_message(display, "XdndEnter", source.id, XDND_VERSION << 24, display.intern_atom("text/uri-list"))
        send_message(display, "XdndPosition", source.id, 0, middle, 0, display.intern_atom("XdndActionCopy"))
        wait_for_answer()
        send_message(display, "XdndDrop", source.id)
        wait_for_answer()
    window.settle()
