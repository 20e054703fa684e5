"""Run `PROGRAM demo` on a pseudo-terminal, wait for its rows, quit, and fail on anything else."""

import os
import pty
import select
import sys
import tempfile
import time

EXPECTED = b"Proposals", b"Hypotheses", b"refund"


def main(program: str) -> int:
    with tempfile.TemporaryDirectory() as home:
        size = {"COLUMNS": "120", "LINES": "36", "TERM": "xterm-256color"}
        scratch = {"HOME": home, "WORKBENCH_HOME": home, "TMPDIR": home}
        child, terminal = pty.fork()
        if child == 0:
            os.execve(program, [program, "demo"], os.environ | size | scratch)
        screen, has_quit, deadline = b"", False, time.monotonic() + 120
        while select.select([terminal], [], [], max(deadline - time.monotonic(), 0))[0]:
            try:
                screen += os.read(terminal, 65536)
            except OSError:  # The program has closed its end.
                break
            if not has_quit and all(word in screen for word in EXPECTED):
                has_quit = bool(os.write(terminal, b"q"))
        os.close(terminal)
        if os.waitpid(child, 0)[1] == 0 and has_quit:
            return 0
        print(screen[-4000:].decode(errors="replace"), file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
