"""Runs the shell examples of the documents, as they are written."""

import json
import re
import subprocess
import sys

from rig import BINARY, ENVIRONMENT, PASSWORD, ROOT, Caller, serve
from scripted_model import MENDED, STALE

README = (ROOT / "README.md").read_text()


def blocks(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def shell(script, folder=None, **variables):
    environment = ENVIRONMENT | {"PATH": f"{BINARY.parent}:{ENVIRONMENT['PATH']}"} | variables
    run = subprocess.run(["bash", "-ec", script], env=environment, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, f"{script}\n{run.stdout}\n{run.stderr}"
    return run.stdout


def test_the_line_that_the_demo_prints(demo):
    assert json.loads(shell(re.search("curl .*", demo.greeting)[0]))["allowed"]


def test_the_agents_guide(demo):
    check, escalate, wait, report, find, contract, cite = blocks(demo.agent.send("GET", "/docs.md").text)

    def run(example, **variables):
        return json.loads(shell(example, KEY=demo.agent.key, **variables))

    assert [claim["display"] for claim in run(find)["items"]] == ["£29.00 per month"]
    assert run(contract)["items"][0]["display"] == "£22.00 per month"
    assert run(check)["allowed"]
    assert run(cite)["allowed"]
    refused = run(escalate)
    demo.set_price("business.price", "89")
    assert run(wait, ESCALATION_ID=refused["refusals"][0]["escalation_id"])["status"] == "resolved"
    assert run(report, CHECK_ID=refused["check_id"])["outcome"] == "not_sent"


def test_prices_in_git(demo, tmp_path):
    page = (ROOT / "docs/prices-in-git.md").read_text()
    (tmp_path / "prices.csv").write_text(blocks(page, "csv")[0])
    (tmp_path / "replies.jsonl").write_text(blocks((ROOT / "docs/messages.md").read_text(), "jsonl")[-1])
    backtest, dry_run = blocks(page)
    assert "0 of the 2" in shell(backtest, tmp_path)
    assert "pro.price: £29.00 per month (new)" in shell(dry_run, tmp_path)
    [job] = blocks(page, "yaml")
    assert backtest.strip() in job
    publish = " ".join(re.search(r"run: >-\n(.*?)\n +env:", job, re.DOTALL)[1].split())
    answer = json.loads(shell(publish, tmp_path, CLAIMS_URL=demo.url, CLAIMS_KEY=demo.admin.key))
    assert answer["created"] + answer["updated"] == 2


def test_the_readmes_first_check(demo):
    [example] = [block for block in blocks(README) if "Business is" in block]
    answer = json.loads(shell(example.replace("http://127.0.0.1:8080", demo.url), KEY=demo.agent.key))
    [shown] = map(json.loads, blocks(README, "json"))
    assert {name: answer[name] for name in shown if name != "claims"} | {"claims": shown["claims"]} == shown
    assert shown["claims"][0].items() <= answer["claims"][0].items()


def test_the_readme_from_a_prompt_to_a_guarded_agent(model, tmp_path):
    _, _, backtest, load = blocks(README)
    (tmp_path / "prompt.md").write_text(blocks(README, "markdown")[0])
    (tmp_path / "chats.jsonl").write_text(blocks(README, "jsonl")[0])
    assert shell(backtest, tmp_path).startswith(blocks(README, "text")[0])
    # The test starts the server itself.
    commands = [line for line in load.splitlines() if not line.startswith("claims-register serve")]
    key = shell("\n".join([*commands, "echo $KEY"]).replace("a password of hers", PASSWORD), tmp_path).split()[-1]
    with serve(tmp_path, until="Listening on .*\n") as greeting:
        url = greeting.split()[2]
        assert Caller(url, "none").post("/login", {"email": "dana@example.com", "password": PASSWORD})["token"]
        [example] = blocks(README, "python")
        (tmp_path / "agent.py").write_text(example.replace("http://127.0.0.1:8080", url))
        mails = [("", "send_mail", {"to": "ann@example.org", "text": text}) for text in (STALE, MENDED)]
        model.will(*mails, "It is on its way.")
        openai = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}
        printed = shell(f"{sys.executable} agent.py", tmp_path, KEY=key, **openai)
        assert printed == f"To ann@example.org: {MENDED}\nIt is on its way.\n"


def test_the_auditors_examples(demo, tmp_path):
    page = (ROOT / "docs/audit.md").read_text()
    examples = [block for block in blocks(page) if "ask " in block]
    keys = {"KEY": demo.sign_in("auditor@example.com").key, "ADMIN_KEY": demo.admin.key}
    said = shell("".join(examples), tmp_path, URL=demo.url, CHECK_ID=demo.latest_check()["check_id"], **keys)
    for part in ('"would_have_stopped"', "Anchored", "Proved: seq", '"files_clean":true'):
        assert part in said


def opening_example(page, language="sh"):
    return blocks((ROOT / "docs" / page).read_text(), language)[0]


def test_the_example_of_a_watch(demo):
    app_key = demo.admin.post("/keys", {"name": "back-end", "role": "app"})["key"]
    watch = json.loads(shell(opening_example("follow-ups.md"), URL=demo.url, KEY=demo.agent.key, APP_KEY=app_key))
    assert watch["status"] == "watching"
    demo.set_price("trail-shoe.price", "105")
    assert demo.agent.get(f"/watches/{watch['id']}")["status"] == "fired"


def test_the_example_of_an_import(tmp_path):
    (tmp_path / "catalogue.csv").write_text(opening_example("import.md", "csv"))
    assert "2 created" in shell(opening_example("import.md"), tmp_path)


def test_the_example_of_a_source(demo):
    # Nothing is sent to the example's own address.
    example = opening_example("sources.md").replace("https://example.com", demo.url)
    assert json.loads(shell(example, URL=demo.url, ADMIN_KEY=demo.admin.key))["every"] == "PT1H"


def test_every_link_between_documents_leads_somewhere():
    pages = [
        ROOT / "README.md",
        ROOT / "CHANGELOG.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("examples/*/README.md"),
        *ROOT.glob("clients/*/README.md"),
    ]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert len(links) > 20
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
