"""Each package is built, installed outside the checkout, and runs the first example of its README."""

import re
import subprocess
import sys

from rig import ENVIRONMENT, ROOT

PRINTED = "Pro is £29 a month.\nI can't confirm that at the moment. Please ask me again shortly.\n"


def run(*command, folder, **variables):
    outside = {name: value for name, value in ENVIRONMENT.items() if name != "PYTHONPATH"} | variables
    return subprocess.check_output(command, cwd=folder, env=outside, text=True)


def save_example(package, language, file, demo):
    example = re.search(rf"```{language}\n(.*?)```", (ROOT / "clients" / package / "README.md").read_text(), re.DOTALL)
    file.write_text(example[1].replace("http://127.0.0.1:8080", demo.url))


def test_the_python_package(demo, tmp_path):
    # The wheel is built from the source archive, so this tests both.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT / "clients/python", folder=tmp_path)
    run(sys.executable, "-m", "venv", "own", folder=tmp_path)
    run("own/bin/pip", "install", "--no-index", *tmp_path.glob("*.whl"), folder=tmp_path)
    save_example("python", "python", tmp_path / "example.py", demo)
    assert run("own/bin/python", "example.py", folder=tmp_path, KEY=demo.agent.key) == PRINTED
    assert list(tmp_path.glob("own/lib/*/site-packages/claims_register/py.typed"))


def test_the_typescript_package(demo, tmp_path, typescript):
    run("npm", "pack", "--silent", "--pack-destination", tmp_path, folder=typescript)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", *tmp_path.glob("*.tgz"), folder=tmp_path)
    save_example("typescript", "ts", tmp_path / "example.ts", demo)
    (tmp_path / "process.d.ts").write_text("declare const process: { env: Record<string, string | undefined> };")
    compiler = [typescript / "node_modules/.bin/tsc", "--strict", "--module", "nodenext", "--target", "es2022"]
    run(*compiler, "example.ts", "process.d.ts", folder=tmp_path)
    assert run("node", "example.js", folder=tmp_path, KEY=demo.agent.key) == PRINTED
