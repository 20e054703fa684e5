"""All that the workbench knows of a coding agent. A part that the agent lacks is left out.

Hooks and searches load the connected agents' modules. So a module imports nothing heavy, such as
sqlite3, outside the function that needs it, and compiles no pattern ahead of time.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, dataclass_transform

from workbench.model.source import Format

if TYPE_CHECKING:
    from workbench.clients.prompt import Prompt
    from workbench.model.session import Message, Reading, Session

# A JSON object from an agent.
Row = dict[str, Any]
# Whether a path in the workspace exists.
Exists = Callable[[str], bool]
# How the name begins of the folder that a model's command runs in. Some agents keep that session.
QUESTION_FOLDER = "workbench-question-"
# If a reader's state has this list, it adds the id of each line that every edition has looked at.
LINE_IDS = "line_ids"


@dataclass_transform(kw_only_default=True)
class _Record(SimpleNamespace):
    """Typed like a dataclass. Defining named tuples instead would slow every search and hook."""


def _standard_answer(event: str, context: str, notice: str) -> Row:
    output = {"hookEventName": event, "additionalContext": context}
    return {"hookSpecificOutput": output} | ({"systemMessage": notice} if notice else {})


def _standard_entry(command: str, seconds: int) -> Row:
    return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}


class Trust(_Record):
    """The agent runs a hook only once the person trusts it, which it notes by the hook's place."""

    # A TOML file below its home, and the table in that. Its keys are FILE:PLACE.
    file: str
    table: tuple[str, ...]
    # An event, and the numbers of a group and of a hook in it -> the place.
    place: Callable[[str, int, int], str]
    # An event, the group, the hook and what is noted of it -> whether it runs.
    allows: Callable[[str, Row, Row, Row], bool]


class Mcp(_Record):
    """Where the agent lists the MCP servers of all projects."""

    # Its home -> a JSON or TOML file.
    file: Callable[[str], str]
    key: str = "mcpServers"
    # The words that run the workbench -> our server's settings.
    entry: Callable[[list[str]], Row]
    # A line for the top of a TOML file, unless the person has set its key themselves.
    top_line: str = ""


class Hooks(_Record):
    """The defaults are the standard shape, which `workbench hook` speaks unless given --agent."""

    # The settings file, below the agent's home.
    file: str = ""
    # Our hook -> the agent's name for its event.
    events: Mapping[str, str] = {
        "session-start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "stop": "Stop",
        "subagent-start": "SubagentStart",
        "subagent-stop": "SubagentStop",
    }
    # What a new settings file holds besides.
    header: Mapping[str, object] = {}
    # A command and its time limit -> what is added to the event's list.
    entry: Callable[[str, int], Row] = staticmethod(_standard_entry)
    # On Windows it gives the command to PowerShell, not to a POSIX shell.
    uses_powershell: bool = False
    # For an agent that takes a script instead: our program and the time limit -> the whole file.
    script: Callable[[str, int], str] | None = None
    # The agent's input -> the keys that our hooks read: cwd, session_id, agent_id, source, prompt,
    # transcript_path and last_assistant_message. It may add `held`, the text of ours that the
    # conversation still holds, and `rules_with_prompt`, to leave the start's text to that hook.
    read: Callable[[Row], Row] = dict
    # The event's name, the text for the model and a notice for the person -> the hook's output.
    answer: Callable[[str, str, str], Row] = staticmethod(_standard_answer)
    # Where a subagent can be reached only through its task, which `read` gives as `task`: the
    # input and the text for the model -> the hook's output.
    longer_task: Callable[[Row, str], Row] | None = None
    # What the person must still do once the hooks are installed.
    follow_up: str = ""
    trust: Trust | None = None
    # Its settings -> whether they turn on our plugin, which brings the hooks and the server.
    has_plugin: Callable[[Row], bool] | None = None

    @property
    def is_standard(self) -> bool:
        return vars(self).keys().isdisjoint(("events", "read", "answer"))


class JsonLines(_Record):
    """Transcripts that grow by lines. The first agent to recognise a line reads the whole file."""

    recognises: Callable[[Row], bool]
    # A line, its place in the file, and a state that the reader keeps from line to line.
    # The state's `file` is the transcript's path.
    read: Callable[[Row, str, Row], Iterable["Message | Session"]]
    # When it goes up, the kept sessions are read again. Such a reader must fill `LINE_IDS`.
    edition: int = 1


class Database(_Record):
    """Transcripts in SQLite."""

    file_name: str
    # The file and the last row already read. Raises `sqlite3.Error` and OSError.
    read: Callable[[str, int], "Reading"]
    # The same for one session, which an agent with hooks needs.
    read_session: Callable[[str, int, str], "Reading"] | None = None


class Transcripts(_Record):
    # Files and folders below the agent's home.
    paths: tuple[str, ...]
    # Globs below its home, for what it writes to as it works.
    activity: tuple[str, ...]
    # The command that goes on with a session, less the session's id.
    resume: str
    reader: JsonLines | Database
    # Where `paths` and `activity` are, if that is not its home.
    folder: Callable[[], str] | None = None

    def kept_in(self, home: str) -> str:
        return self.folder() if self.folder else home

    # Parts the person's words from the client's, in a message that an earlier release kept.
    as_typed: "Callable[[Message], Iterable[Message]] | None" = None


class Skills(_Record):
    """The agent loads skills from `skills/` in its home."""

    # What `skill create --in` calls that folder.
    place: str
    # It keeps category folders, a `.usage.json` and a hidden archive there.
    managed: bool = False
    # It also loads those in `SHARED_HOME`.
    shared: bool = False

    def format(self) -> Format:
        if self.managed:
            patterns = ("skills/**/SKILL.md", "skills/.archive/*/SKILL.md")
            return Format("skills", patterns, sidecar="skills/.usage.json")
        return Format("skills", ("skills/**/SKILL.md", "skills-archive/*/SKILL.md"))


class Profile(_Record):
    """The agent keeps a USER.md and a MEMORY.md. Once it is connected, the editor opens those."""

    # Below its home.
    folder: str
    # A whole file and its budget -> what the agent would make of it.
    file_warnings: Callable[[str, int], list[str]]
    # An entry -> why the agent would keep it from its model, if it would.
    withheld: Callable[[str], str | None]


class Loading(_Record):
    """Which instruction files and skills the agent puts in its prompt by itself."""

    # Files and folders that show that a repository is used with it.
    signs: tuple[str, ...]
    rules: "Callable[[Prompt], None]"


class Export(_Record):
    """An instructions file that the agent loads by itself."""

    # What `export --format` calls it.
    form: str
    path: str
    # Other files that it loads, where a colleague may have exported.
    also: tuple[str, ...] = ()
    # A file name's ending -> what such a file must open with.
    frontmatter: Mapping[str, str] = {}
    # A new file's path -> what it must open with so as to hide nothing, and the reason.
    preamble: Callable[[str, Exists], tuple[str, str] | None] | None = None


class ModelSetup(_Record):
    """What one run of an agent's model command needs, and no lasting option can say."""

    # For the command's empty folder: a name -> its text.
    files: Mapping[str, str] = {}
    environment: Mapping[str, str] = {}
    options: Sequence[str] = ()
    # The variable that gives it a home for this run, and the only files to be linked into that.
    other_home: tuple[str, Sequence[str]] | None = None


class ModelRun(_Record):
    command: Sequence[str]
    # Other arguments for the agent's program -> the JSON that it prints. That is empty if it
    # fails, and if the person wrote the command, whose program may only share the agent's name.
    consult: Callable[..., Row]


class Client(_Record):
    # That of its module. It also names the agent in commands, refs and kept sessions.
    name: str
    title: str
    # Its usual home. An agent without one can't be connected.
    home: Callable[[], str] | None = None
    # The stores in its home, besides skills. Their `mounts` are not looked at.
    stores: Sequence[Format] = ()
    # Its home, a workspace's root and the same in the main checkout -> its own folder, whole or
    # below the home, and the stores in that.
    project: Callable[[str, str, str], tuple[str, Sequence[Format]]] | None = None
    # A root -> a file of the repository that names another such folder, the folder and its stores.
    project_override: Callable[[str], tuple[str, str, Sequence[Format]] | None] | None = None
    skills: Skills | None = None
    profile: Profile | None = None
    # A YAML file below its home, and where in that are the settings of ours that follow it.
    config_file: str = ""
    settings: Mapping[str, tuple[str, str]] = {}
    # Names of files that it guards with a NAME.lock beside them.
    locked_files: tuple[str, ...] = ()
    hooks: Hooks | None = None
    mcp: Mcp | None = None
    # Runs it as a bare model: a prompt on stdin, and no tools, hooks or MCP servers.
    model_command: tuple[str, ...] = ()
    # A TOML file below its home that the command ignores, and its contents -> the options that
    # keep the person's choice of model.
    model_options: tuple[str, Callable[[Row], list[str]]] | None = None
    # One that an earlier release's manual gave, and that leaves the model some tools.
    unsafe_model_command: tuple[str, ...] | None = None
    model_setup: Callable[[ModelRun], ModelSetup] | None = None
    transcripts: Transcripts | None = None
    loading: Loading | None = None
    export: Export | None = None

    def folders(
        self, home: str, root: str, main: str, is_approved: Exists
    ) -> list[tuple[str, Sequence[Format]]]:
        """Where it keeps stores for the workspace at `root`, once it is connected at `home`."""
        in_home = [*self.stores, self.skills.format()] if self.skills else self.stores
        if self.project_override and (named := self.project_override(root)):
            _, folder, stores = named
            if is_approved(folder):
                return [(home, in_home), (folder, stores)]
        if not self.project:
            return [(home, in_home)]
        folder, stores = self.project(home, root, main)
        return [(home, in_home), (os.path.join(home, folder), stores)]


def below_home(name: str) -> Callable[[str], str]:
    return lambda home: os.path.join(home, name)


def command_and_args(program: list[str], *options: str) -> Row:
    """How most agents spell our MCP server."""
    return {"command": program[0], "args": [*program[1:], *options, "mcp"]}


def home_at(variable: str, usual: str) -> Callable[[], str]:
    """For a home that an environment variable can move."""
    return lambda: os.path.expanduser(os.environ.get(variable) or usual)
