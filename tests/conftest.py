import gc
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1000)

# Whatever could lead the product to a real agent, editor or user folder.
LEAKS = ("XDG_", "CLAUDE", "CODEX_", "HERMES_", "GSTACK_", "GIT_", "NO_COLOR", "VISUAL", "EDITOR")
LEAKS += ("GEMINI_", "COPILOT_", "OPENCODE_", "CURSOR_")
# Every change and index commit is synced to disk, which is most of a test's time on a real one.
MEMORY_DISK = "/dev/shm"


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the reliability tests at full length")
    parser.addoption("--clients", action="store_true", help="run only the real coding agents")
    parser.addoption(
        "--release", action="store_true", help="add today's public names to the record"
    )


def pytest_configure(config):
    settings.load_profile("long" if config.getoption("--long") else "quick")
    # Without cached bytecode, each process that a test starts would compile all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Textual makes many short-lived objects, and the default threshold collects them constantly.
    gc.set_threshold(50_000)
    is_large = config.getoption("--long") or config.getoption("--clients")
    if not is_large and has_room_to_run_in(MEMORY_DISK):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY_DISK)


def pytest_ignore_collect(collection_path, config):
    """The real clients run with --clients, and nothing else does."""
    if collection_path.name.startswith("test_") and collection_path.suffix == ".py":
        is_real = collection_path.parent.name == "real_clients"
        return is_real != config.getoption("--clients") or None
    return None


def has_room_to_run_in(folder):
    """A container's may be small, or may not run the scripts that tests write."""
    if not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize > 2**31 and not disk.f_flag & os.ST_NOEXEC


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Named files run in this process. The app's tests often wait, so a core takes two workers."""
    if config.getoption("--clients") or not all(map(os.path.isdir, config.args)):
        return 0
    return min(2 * (os.cpu_count() or 1), 16)


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(LEAKS)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Robin\nemail = robin@example.com\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("WORKBENCH_HOME", str(folder / "workbench"))
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty checkout on the branch main."""
    root = tmp_path / "repo"
    (root / ".git").mkdir(parents=True)
    (root / ".git/HEAD").write_text("ref: refs/heads/main\n")
    return root


@pytest.fixture
def ws(repo):
    from workbench.workspace import Workspace

    return Workspace.open(repo)


@pytest.fixture
def cli(repo, capsys, monkeypatch):
    """Run a command in `repo`, in this process."""
    from tests.support import Command

    return Command(repo, capsys, monkeypatch)


@pytest.fixture
def terminal(monkeypatch):
    """Meanwhile, a command can ask its questions, and gets one answer to all."""
    from workbench.cli.call import Call

    @contextmanager
    def answering(agrees):
        with monkeypatch.context() as patch:
            patch.setattr(Call, "may_ask", True)
            patch.setattr(Call, "agrees", lambda *_: agrees)
            yield

    return answering


@pytest.fixture
def sample(tmp_path):
    """Copy a file or folder of third-party samples, or skip when WORKBENCH_SAMPLES is unset."""
    if not (folder := os.environ.get("WORKBENCH_SAMPLES")):
        pytest.skip("set WORKBENCH_SAMPLES to run over real files")

    def copy(name):
        source, target = Path(folder, name), tmp_path / "samples" / name
        for file in [source] if source.is_file() else source.rglob("*"):
            if file.is_file():
                copied = target / file.relative_to(source)
                copied.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copied)
        return target

    return copy
