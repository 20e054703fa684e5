"""Opening the app, demo, init, approve, completion and --version."""

import os
import shlex
import sys

from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.command import Command, arg, flag
from workbench.model.errors import Misuse
from workbench.workspace import Workspace


def open_app(call: Call, workspace: Workspace | None = None) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Misuse(
            "The app needs a terminal", "In a script, use a command: see 'workbench --help'"
        )
    from workbench.tui.app import run_app

    run_app(workspace or call.open(), theme=call.args.theme)


def show_version(call: Call) -> None:
    from importlib.metadata import version

    number = version("knowledge-workbench")
    call.answer({"version": number}, lambda: output.say(f"workbench {number}"))


def demo(call: Call) -> None:
    from workbench.demo import HOME, build_demo, demo_folder

    args = call.args
    if args.read_only and args.dir:
        raise Misuse("--read-only can't build a demo in --dir", "Leave one of them out")
    folder = demo_folder(args.dir and call.path(args.dir))
    if args.dry_run:
        call.answer({"path": folder}, lambda: output.say(f"Would build the demo in {folder}"))
        return
    workspace = build_demo(folder)
    workspace.read_only = args.read_only
    home = os.path.join(workspace.root, HOME)
    if args.no_open or args.json or not sys.stdout.isatty():
        call.answer({"path": workspace.root, "home": home}, lambda: output.say(workspace.root))
    else:
        # Whatever the app starts stays inside the demo too.
        os.environ["WORKBENCH_HOME"] = home
        open_app(call, workspace)
    again = f"WORKBENCH_HOME={shlex.quote(home)} workbench -C {shlex.quote(workspace.root)}"
    output.warn(f"The demo's data is fictional. Open it with: {again}", "note")


def init(call: Call) -> None:
    from workbench.actions.setup import init

    call.change(lambda: init(call.ws))


def approve(call: Call) -> None:
    from workbench.actions.setup import approve

    call.change(lambda: approve(call.ws, call.path(call.args.path)))


def completion(call: Call) -> None:
    import shtab

    from workbench.cli.parser import full_parser

    script = shtab.complete(full_parser(), call.args.shell)
    call.answer({"shell": call.args.shell, "script": script}, lambda: print(script))


COMMANDS = {
    "demo": Command(
        demo,
        (
            arg("--dir", help="an empty or new folder; a temporary one by default"),
            flag("--no-open", "only build it, and print its path"),
        ),
        changes=True,
        examples=("demo", "demo --dir /tmp/try --no-open"),
    ),
    "init": Command(init, changes=True, examples=["init"]),
    "approve": Command(
        approve,
        [arg("path", metavar="PATH", help="a file or folder")],
        changes=True,
        examples=["approve ../shared-notes"],
    ),
    "completion": Command(
        completion,
        [arg("shell", choices=("bash", "zsh", "fish", "tcsh"), help="the shell to write it for")],
        examples=["completion bash >> ~/.bashrc", "completion zsh > ~/.zfunc/_workbench"],
    ),
}
