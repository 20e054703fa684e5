"""Choose a question, see how much goes to which command, send it, and stop it."""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from weakref import WeakKeyDictionary

from workbench.disk.model_command import command_for
from workbench.features.ask.job import Job
from workbench.features.ask.sending import Cancelled, Sent, amount, command_of, send, shown_command
from workbench.features.ask.topic import Question, Topic, topic_named, topic_names
from workbench.model import Progress
from workbench.model.errors import Refusal
from workbench.tui.blocks import Block, Heading, Labelled, line, notice, plain
from workbench.tui.dialogs.base import Reader, Shortcut
from workbench.tui.dialogs.lists import Browser
from workbench.tui.shell import Shell
from workbench.tui.tabs import FILL, FIT, Column
from workbench.tui.ui import Ui

_ASKING = "Asking"
# For each app, what stops its latest run.
_STOPS: "WeakKeyDictionary[Ui, Event]" = WeakKeyDictionary()


def ask(ui: Ui) -> None:
    if _ASKING in ui.running:
        _offer_to_stop(ui)
    else:
        ui.open(_Questions(ui, lambda job, questions: _send(ui, job, questions)))


class _Questions(Browser[Topic]):
    closing_label = "cancel"

    def __init__(self, shell: Shell, then: Callable[[Job, Sequence[Question]], None]) -> None:
        columns: list[Column[Topic]] = [
            Column("", FIT, lambda topic: line(topic.name, "accent")),
            Column("", FILL, lambda topic: line(topic.summary)),
        ]

        def topics() -> list[Topic]:
            return [topic_named(name, shell.ws) for name in topic_names()]

        super().__init__(shell, "Ask your model", columns, topics, "There is nothing to ask.")
        self.list.styles.max_height = len(topic_names()) + 1
        self._then = then
        # What is sent is what was counted here.
        self._counted: dict[str, tuple[Job, list[Question]]] = {}

    def files_changed(self) -> None:
        """Gathering is slow, and a busy agent would start it again and again."""

    def about(self, row: Topic) -> Iterator[Block]:
        if row.name not in self._counted:
            job = Job(row)
            self._counted[row.name] = job, job.questions()
        if not (questions := self._counted[row.name][1]):
            yield plain(f"No {row.noun} is waiting for an answer.", "muted")
            return
        has_model = command_for(row.reader.settings, row.for_curator)
        to = [("To", shown_command(row))] if has_model else []
        yield Labelled([("Sends", f"{amount(row, questions)}, with secrets masked"), *to])
        if not has_model:
            how = "Choose 'connect an agent' among the commands, or run 'workbench ask' by hand."
            yield notice(f"No model is set up. {how}", "warn")
        yield from (Heading("The first question"), plain(questions[0].prompt, "muted"))

    def shortcuts(self) -> Sequence[Shortcut]:
        reading = Shortcut("detail_down", "scroll")
        return [
            Shortcut("enter", "send", self.on_row_list_chosen),
            Shortcut("↑↓", "choose"),
            reading,
        ]

    def on_row_list_chosen(self) -> None:
        with self.shell.work.reporting():
            if (topic := self.list.row) is None or topic.name not in self._counted:
                raise Refusal("Nothing is sent before you have seen how much it is")
            job, questions = self._counted[topic.name]
            if not questions:
                raise Refusal("There is nothing to ask")
            command_of(topic)
            self.close()
            self._then(job, questions)


def _send(ui: Ui, job: Job, questions: Sequence[Question]) -> None:
    stop = _STOPS[ui] = Event()

    def work(progress: Progress) -> Sent:
        def watched(done: int, total: int) -> None:
            if stop.is_set():
                raise Cancelled
            progress(done, total)

        return send(job, questions, lambda planner: ui.ws.perform(planner)[0], watched)

    def ended(sent: Sent) -> None:
        ui.reload()
        troubles = [*(failure.cause for failure in sent.failures[-1:]), *sent.warnings]
        where = [(ui.keymap.spell("{pane_1} shows the queue"), "accent")] * bool(sent.refs)
        style = "bad" if sent.failures else "" if sent.cancelled else "good"
        ui.say(sent.summary, style, *where, *((trouble, "warn") for trouble in troubles))

    ui.background(_ASKING, work, ended)
    stopping = ui.keymap.spell("{ask} stops it"), "accent"
    ui.say(f"Sending {amount(job.topic, questions)}", "", stopping)


def _offer_to_stop(ui: Ui) -> None:
    def stop() -> None:
        dialog.close()
        _STOPS[ui].set()

    told = plain("What it has answered is kept, and the other questions stay open.")
    stopping = [Shortcut("enter", "stop it", stop)]
    dialog = Reader(ui, "Your model is at work", [told], shortcuts=stopping, shape="small")
    ui.open(dialog)
