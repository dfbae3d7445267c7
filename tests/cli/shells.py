"""Completing command lines in real interactive shells, on a pseudo-terminal."""

import os
import pty
import shlex
import subprocess
import tempfile
import tty
from pathlib import Path

from harness import BUILD, SOURCE

COMPLETION = shlex.quote(str(SOURCE / "cmd" / "completion"))
BASH = f"""
source {COMPLETION}/eustall.bash
bind '"\\C-t": insert-completions'
"""

# Each binds Ctrl-T to insert all completions.
SHELLS = {
    "bash": BASH,
    "bash-completion": "source /usr/share/bash-completion/bash_completion" + BASH,
    "zsh": f"""
        fpath=({COMPLETION} $fpath)
        autoload -U compinit && compinit -D -u
        bindkey -e
        _insert_all() {{ _main_complete; compstate[insert]=all }}
        zle -C insert-all complete-word _insert_all
        bindkey '^T' insert-all
        """,
}


def complete(shell, lines):
    """For each line, the set of words that the shell offers at its end."""
    with tempfile.TemporaryDirectory() as home:
        start_up, results = Path(home, ".zshrc"), Path(home, "results")
        start_up.write_text(SHELLS[shell])
        keys = "".join(f"{line}\x14\x01echo >>{results} \n" for line in lines) + "exit\n"
        command = ["zsh", "-d", "-i"] if shell == "zsh" else ["bash", "--rcfile", start_up, "-i"]
        run_on_terminal(command, keys, home)
        completed = results.read_text().splitlines()
    assert len(completed) == len(lines)
    kept = [len(line.split(" ")) - 1 for line in lines]
    return {line: set(text.split()[n:]) for line, text, n in zip(lines, completed, kept)}


def run_on_terminal(command, keys, home):
    environment = dict(HOME=home, TERM="vt100", PATH=f"{BUILD}:{os.environ['PATH']}")
    keyboard, terminal = pty.openpty()
    # Raw from the start, so that keys typed ahead reach the line editor unchanged.
    tty.setraw(terminal)
    streams = dict(stdin=terminal, stdout=terminal, stderr=terminal)
    with subprocess.Popen(["setsid", "--ctty", *command], env=environment, **streams):
        os.close(terminal)
        with open(keyboard, "r+b", buffering=0) as screen:
            screen.write(keys.encode())
            try:
                while screen.read(4096):
                    pass
            except OSError:  # how Linux says that the shell has closed the terminal
                pass
