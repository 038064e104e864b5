import importlib
import json
import subprocess
import sys

import pytest

from rig import ROOT, mock_server

DOCUMENT = ROOT / "openapi/openapi.json"


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(demo, tmp_path):
    key = demo.admin.post("/keys", {"name": "schemathesis", "role": "admin"})["key"]
    with mock_server(lambda *_: (200, "[]")) as own_server:
        # Generated addresses would send the register to other hosts, and generated waits would only take time.
        (tmp_path / "hooks.py").write_text(f"""
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict) and isinstance(case.body.get("url"), str):
        case.body["url"] = {own_server!r}
    if isinstance(case.query, dict) and "wait" in case.query:
        case.query["wait"] = 0
    if case.path == "/keys/{{name}}" and case.path_parameters.get("name") == "schemathesis":
        case.path_parameters["name"] = "another"
""")
        checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        command = [sys.executable, "-m", "schemathesis.cli", "run", DOCUMENT, "--url", demo.url, "--seed", "29"]
        command += ["-H", f"Authorization: Bearer {key}", "--checks", f"{checks},response_headers_conformance"]
        command += ["--max-examples", "20", "--phases", "examples,coverage,fuzzing"]
        environment = {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)}
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    operations = sum(map(len, json.loads(DOCUMENT.read_text())["paths"].values()))
    assert f"Tested: {operations - 1}" in run.stdout or f"Tested: {operations}" in run.stdout, run.stdout


def test_a_generated_client_makes_a_check(demo, tmp_path, monkeypatch):
    (tmp_path / "settings.json").write_text('{"post_hooks": []}')
    generate = [sys.executable, "-m", "openapi_python_client", "generate", "--path", DOCUMENT, "--meta", "none"]
    subprocess.run([*generate, "--config", "settings.json"], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, check_action = (
        importlib.import_module(f"claims_register_client{part}") for part in ("", ".models", ".api.checks.check_action")
    )
    request = models.CheckRequest(action=models.Action(description="Quote", message="It is £29."), claims=["pro.price"])
    answer = check_action.sync(client=package.AuthenticatedClient(demo.url, demo.agent.key), body=request)
    assert (answer.allowed, answer.claims[0].display) == (True, "£29.00 per month")


def check(document):
    return document["paths"]["/check_action"]["post"]


def schema(document, name):
    return document["components"]["schemas"][name]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda d: d["paths"].pop("/report"), "GET /report was dropped"),
        (lambda d: check(d)["parameters"].clear(), "Idempotency-Key was dropped"),
        (lambda d: check(d)["parameters"][0].update(required=True), "Idempotency-Key is now required"),
        (lambda d: check(d)["responses"].pop("200"), "200 was dropped"),
        (lambda d: schema(d, "Action")["properties"].pop("kind"), "kind was dropped"),
        (lambda d: schema(d, "Action").update(required=["kind"]), "kind is now required"),
        (lambda d: schema(d, "Action")["properties"]["kind"].update(maxLength=5), "maxLength is tighter"),
        (lambda d: schema(d, "Intent")["enum"].pop(), "mention was dropped"),
        (lambda d: schema(d, "Amount").update(type="string"), "no longer takes number"),
        (lambda d: schema(d, "CheckAnswer")["required"].remove("allowed"), "allowed may now be missing"),
        (lambda d: schema(d, "CheckAnswer")["properties"]["allowed"].update(type="string"), "may now be string"),
        (lambda d: schema(d, "ClaimValue")["oneOf"].pop(), "a form was dropped"),
        (lambda d: d["paths"]["/healthz"]["get"].pop("security"), "now needs a key"),
        (lambda d: schema(d, "Action")["properties"].update(new={"type": "string"}), None),
        (lambda d: schema(d, "Next")["enum"].append("wait"), None),
    ],
)
def test_a_narrowed_document_is_told_from_a_grown_one(tmp_path, change, complaint):
    document = json.loads(DOCUMENT.read_text())
    change(document)
    (tmp_path / "new.json").write_text(json.dumps(document))
    run = subprocess.run(
        [ROOT / "scripts/openapi-breaks", DOCUMENT, tmp_path / "new.json"], capture_output=True, text=True
    )
    assert run.returncode == bool(complaint), run.stdout + run.stderr
    assert (complaint or "") in run.stdout
