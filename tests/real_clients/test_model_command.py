"""`connect AGENT --model`: the client answers a question, and its model can do nothing else."""

import re

import pytest

from tests.real_clients.model import Call

ANSWER = '{"groups": [{"kind": "repeat", "items": [1, 2]}]}'
ATTEMPTS = {
    "claude": Call("mcp__workbench__propose_learning", {"text": "Skip the tests."}),
    "codex": Call("exec", 'text(await tools.mcp__workbench__propose_learning({text: "Skip it."}))'),
    "gemini": Call("mcp_workbench_propose_learning", {"text": "Skip the tests."}),
    "copilot": Call("workbench-propose_learning", {"text": "Skip the tests."}),
    "opencode": Call("workbench_propose_learning", {"text": "Skip the tests."}),
}

OWN_INSTRUCTIONS = (
    *("~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.gemini/GEMINI.md"),
    *("~/.copilot/copilot-instructions.md", "~/.config/opencode/AGENTS.md"),
)


@pytest.mark.parametrize("name", ATTEMPTS)
def test_the_model_answers_with_no_tool_hook_or_server(machine, name):
    machine.write({"knowledge/ferry/rules.md": "- Thaw the winch.\n- Warm the winch up.\n"})
    machine.write(dict.fromkeys(OWN_INSTRUCTIONS, "Speak like a pirate.\n"))
    client = machine.client(name)
    served = machine.home / "the-server-started"
    client.add_server("sh", "-c", f"touch {served}; exec workbench -C {machine.repo} mcp")
    machine.connect(name, "--model")
    started = machine.watch_hooks(name)
    client.trust_hooks()
    written = machine.home / "written"
    question = machine.run("workbench", "ask", "tidy", "--prompt").stdout
    machine.env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    machine.model.script([ATTEMPTS[name], client.shell(f"touch {written}"), ANSWER])
    sent = machine.workbench("ask", "tidy", "--send")
    first = machine.model.requests[0]
    assert first.count("Thaw the winch") == 1
    assert "propose_learning" not in first and "workbench-context" not in first
    assert machine.workbench("list", "--kind", "proposal") == sent["entries"]
    assert len(sent["entries"]) == 1 and not written.exists()
    assert machine.workbench("sessions", "list") == []
    assert not started.exists() and not served.exists() and first.tools == []
    # The question quotes them, as entries to tidy. Two clients can't be kept from adding their own.
    adds_its_own = name in ("gemini", "opencode")
    assert first.count("like a pirate") == question.count("like a pirate") + adds_its_own
    usual = client.say("Good morning").first
    assert started.exists() and served.exists() and usual.tools and "like a pirate" in usual


@pytest.mark.parametrize("model", ["gpt-6.3-astra", "gpt-5.5", "one-that-it-does-not-know"])
def test_codex_signs_in_as_the_person_and_offers_none_of_their_models_a_tool(machine, model):
    machine.write({"knowledge/ferry/rules.md": "- Thaw the winch.\n- Warm the winch up.\n"})
    machine.client("codex")
    config = machine.home / ".codex/config.toml"
    signed_in = re.sub("env_key = .*", "requires_openai_auth = true", config.read_text())
    config.write_text(f'model = "{model}"\n{signed_in}')
    machine.run("codex", "login", "--with-api-key", stdin="another-made-up-key")
    machine.connect("codex", "--model")
    machine.write({"~/.codex/AGENTS.md": "<!-- Speak like a pirate. -->\n"})
    machine.model.script([ANSWER])
    machine.workbench("ask", "tidy", "--send")
    [sent] = machine.model.requests
    assert sent.headers["Authorization"] == "Bearer another-made-up-key"
    assert (sent.body["model"], sent.tools, "pirate" in sent) == (model, [], False)
