from workbench.disk.overlay import FileOverlay, MountFiles
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.disk.writer import Writer
from workbench.model.plan import Plan
from workbench.model.source import Mount
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.stores.identity import read_entries


class Folder:
    """Real files under one store, changed by the real writer, with no index in between."""

    def __init__(self, root):
        self.paths = WorkspacePaths.open(root)
        self.writer = Writer(self.paths)

    @property
    def files(self):
        return MountFiles(FileOverlay(self.paths), Mount())

    def parse(self, store, path):
        text = read_text(self.paths.absolute(path), path) or ""
        return read_entries(store, Document(path, text, self.paths.settings))

    def entries(self, store, path):
        return list(self.parse(store, path).entries)

    def everything(self):
        """Each entry of each store that the product would find, by its ref."""
        found = {}
        for source in self.paths.discover().sources:
            document = Document(source.local, read_text(source.file, source.path))
            entries = read_entries(store_named(source.store), document, source.mount).entries
            found |= {entry.ref: entry for entry in entries}
        return found

    def apply(self, outcome):
        self.writer.apply(Plan("Changed", tuple(outcome.edits)), "Robin")
        late = [said for run, *given in outcome.checks for said in run(self.files, *given)]
        return outcome._replace(warnings=[*outcome.warnings, *late])

    def undo(self):
        self.writer.take_back("undo", "Robin", only_own=False)
