import json
import os
import shlex
import shutil
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.checkouts import git
from tests.features.team import github as github_module
from tests.features.team.conftest import Fleet, comment
from tests.features.team.github import GitHub
from tests.support import tree, write
from tests.tui.driver import driving
from workbench.features.team.comment_log import FOLDER
from workbench.features.team.fetching import Remote, remote_of
from workbench.features.team.fleet import Checkout

START = datetime.now(UTC) - timedelta(20)


def said(repo, *numbers, body=None):
    return [
        comment(repo, n, body or f"Give the outbound call number {n} a timeout of its own")
        | {"created_at": f"{START + timedelta(minutes=n):%Y-%m-%dT%H:%M:%SZ}"}
        for n in numbers
    ]


@pytest.fixture
def github(tmp_path, repo, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    write(repo, {"fleet.yml": "repos:\n" + "".join(f"  - ../{n}\n" for n in Fleet.names)})
    for name in Fleet.names:
        git(tmp_path, "init", "-q", name)
        git(tmp_path / name, "remote", "add", "origin", f"git@github.com:acme/{name}.git")
    made = GitHub(tmp_path / "github.json")
    made.set(comments={name: [] for name in Fleet.names}, asked=[], commands=[], allowance=99)
    return made


@pytest.fixture
def stand_in(github, tmp_path, monkeypatch):
    words = [sys.executable, "-I", "-S", github_module.__file__, str(github.file)]
    write(tmp_path, {"bin/gh": f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def real_gh(github, tmp_path, monkeypatch):
    """The real gh, with a made-up token, and a server on loopback as its only host."""
    for program in ("gh", "openssl"):
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not on the PATH")
    if sys.platform != "linux":
        pytest.skip("Only on Linux does gh take its certificates from SSL_CERT_FILE")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    made = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(made, check=True, capture_output=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, following = github.answer(self.path)
            is_known = self.headers["Authorization"] == "token made-up"
            self.send_response(status if is_known else 401)
            self.send_header("Content-Type", "application/json; charset=utf-8")
            self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
            if following:
                self.send_header("Link", f'<https://{host}{following}>; rel="next"')
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        host = f"127.0.0.1:{server.server_port}"
        for name in Fleet.names:
            git(tmp_path / name, "remote", "set-url", "origin", f"https://{host}/acme/{name}.git")
        settings = {
            "GH_HOST": host,
            "GH_ENTERPRISE_TOKEN": "made-up",
            "GH_CONFIG_DIR": str(tmp_path / "gh"),
            "SSL_CERT_FILE": str(certificate),
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
            "DO_NOT_TRACK": "1",
            # A request for any other host ends here too.
            "HTTPS_PROXY": f"https://{host}",
            "NO_PROXY": "127.0.0.1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield
        server.shutdown()


@pytest.fixture(params=["stand_in", "real_gh"])
def either_gh(request):
    request.getfixturevalue(request.param)


def fetch(cli, *args, code=0):
    result = cli("team", "fetch", "--json", *args)
    assert result.code == code, result.err
    return {r["repo"]: (r["state"], r["findings"]) for r in json.loads(result.out)["repos"]}


def logged(cli):
    return len(cli.json("team", "export")["findings"])


def test_every_page_is_taken_and_then_only_what_is_new(either_gh, github, cli):
    github.post("mill", *said("mill", *range(1, 206)))
    github.post("kiln", *said("kiln", 1))
    assert fetch(cli) == {
        "mill": ("fetched", 205),
        "kiln": ("fetched", 1),
        "loom": ("fetched", 0),
        "repo": ("skipped", 0),
    }
    github.post("mill", *said("mill", 300))
    github.set(asked=[])
    assert fetch(cli)["mill"] == ("fetched", 1)
    [query] = [query for repo, query in github["asked"] if repo == "mill"]
    assert query["since"] == said("mill", 205)[0]["created_at"]
    assert logged(cli) == 207


def test_a_rate_limit_keeps_the_pages_so_far_and_the_next_run_goes_on(either_gh, github, cli):
    github.post("mill", *said("mill", *range(1, 151)))
    github.post("kiln", *said("kiln", 1))
    github.set(allowance=1)
    stopped = fetch(cli, code=1)
    assert [stopped[name] for name in Fleet.names] == [("waiting", 100), *[("waiting", 0)] * 2]
    assert [repo for repo, _ in github["asked"]] == ["mill", "mill"]
    github.set(allowance=3)
    assert [fetch(cli)["mill"], logged(cli)] == [("fetched", 50), 151]


def test_one_failing_repository_stops_no_other(either_gh, github, cli):
    github.set(comments={"kiln": said("kiln", 1), "loom": []})
    result = cli("team", "fetch")
    assert result.code == 1
    assert "[1/4] mill  failed: gh: Not Found (HTTP 404)" in result.err
    assert "[2/4] kiln  1 new finding" in result.err
    assert "1 new finding from 2 repositories; 1 failed\n" in result.out
    github.post("mill", *said("mill", 1))
    assert fetch(cli)["mill"] == ("fetched", 1)


def test_what_was_undone_or_deleted_is_fetched_again(stand_in, github, cli, repo):
    github.post("mill", *said("mill", 1, 2))
    before = tree(repo)
    assert fetch(cli, "--dry-run")["mill"] == ("fetched", 2)
    assert tree(repo) == before
    fetch(cli)
    cli.json("undo")
    assert fetch(cli)["mill"] == ("fetched", 2)
    shutil.rmtree(repo / ".octopus")
    assert fetch(cli)["mill"] == ("fetched", 2)
    write(repo, {".octopus/review-log/comments/fetched.json": "{"})
    assert [fetch(cli)["mill"], logged(cli)] == [("fetched", 0), 2]


def test_a_later_note_of_how_far_it_got_stays_whatever_its_shape(stand_in, github, cli, repo):
    later = {f"{FOLDER}/fetched.json": '{"version": 2, "cursors": []}'}
    write(repo, later)
    github.set(comments={name: said(name, 1) for name in Fleet.names})
    assert "later workbench" in cli("team", "fetch").err
    assert all((repo / path).read_text() == text for path, text in later.items())


def test_since_reaches_back_past_what_was_taken(stand_in, github, cli):
    github.post(
        "mill", *said("mill", 1), said("mill", 2)[0] | {"created_at": "2020-01-01T00:00:00Z"}
    )
    assert fetch(cli)["mill"] == ("fetched", 1)
    assert fetch(cli, "--since", "9000")["mill"] == ("fetched", 1)


def test_a_host_that_gh_does_not_know_is_not_asked(stand_in, github, cli, tmp_path):
    git(tmp_path / "mill", "remote", "set-url", "origin", "https://git.invalid/acme/mill")
    assert fetch(cli)["mill"] == ("skipped", 0)
    assert not any(w[0] == "api" and "git.invalid" in w for w in github["commands"])


def test_two_clones_of_one_repository_count_once(stand_in, github, cli, tmp_path):
    git(tmp_path / "kiln", "remote", "add", "upstream", "https://github.com/acme/mill")
    github.post("mill", *said("mill", 1))
    assert [fetch(cli)["kiln"], logged(cli)] == [("skipped", 0), 1]


def test_without_gh_or_when_read_only_it_says_so(stand_in, github, cli, monkeypatch):
    assert "read-only" in cli("--read-only", "team", "fetch").err
    assert github["commands"] == []
    monkeypatch.setenv("PATH", "")
    assert "gh command is not on the PATH" in cli("team", "fetch").err


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("https://kim:token@github.com/acme/mill.js.git", Remote("github.com", "acme/mill.js")),
        ("ssh://git@ssh.github.com:443/acme/mill", Remote("github.com", "acme/mill")),
        ("github.com-work:acme/.github.git", Remote("github.com", "acme/.github")),
        ("https://github.acme.test/acme/mill/", Remote("github.acme.test", "acme/mill")),
        ("https://github.com/acme/..", None),
        ("https://github.com/acme/mill?page=2", None),
        ("../acme/mill", None),
    ],
)
def test_remotes(tmp_path, url, remote):
    git(tmp_path, "init", "-q")
    git(tmp_path, "remote", "add", "origin", url)
    assert remote_of(Checkout("mill", str(tmp_path))) == remote


async def test_the_app_fetches_and_mines(stand_in, github, ws):
    for name in Fleet.names:
        github.post(name, *said(name, 1, body="Set a timeout on every outbound call."))
    async with driving(ws) as app:
        await app.press(":", *"team", "space", *"fetch", "enter")
        await app.sees("Fetched 3 new findings from 3 repositories")
        await app.sees("Set a timeout on every outbound call")
