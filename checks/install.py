"""Installs BoB by each supported method into an empty directory, and checks that the outputs are identical.

It installs the repository's last commit. That takes three release builds, unless they share a --target-dir.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import ROOT
from serving import collect_answer_notes, run_server

TRADE_ARGUMENTS = ["trade", ROOT / "tunes/solos.abc", "--piece", 1, "--chart", ROOT / "tunes/blues.txt"]
COMMIT = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()


def run_command(*command: object, cwd: Path) -> None:
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def install_with_cargo(prefix: Path) -> None:
    source = ["--git", ROOT.as_uri(), "--rev", COMMIT]
    run_command("cargo", "install", "--quiet", "--locked", *source, "--root", prefix, cwd=prefix)


def install_into_venv(prefix: Path, *pip_arguments: object) -> None:
    run_command(sys.executable, "-m", "venv", prefix, cwd=prefix)
    pip_install = [prefix / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    run_command(*pip_install, *pip_arguments, cwd=prefix)


def install_with_pip(prefix: Path) -> None:
    install_into_venv(prefix, "--no-cache-dir", f"git+{ROOT.as_uri()}@{COMMIT}")


def install_from_wheel(prefix: Path) -> None:
    maturin = Path(sys.executable).with_name("maturin")
    run_command(maturin, "build", "--quiet", "--release", "--out", prefix, cwd=ROOT)
    install_into_venv(prefix, "--no-index", *prefix.glob("*.whl"))


INSTALLERS: dict[str, Callable[[Path], None]] = {
    "wheel": install_from_wheel,
    "cargo": install_with_cargo,
    "pip": install_with_pip,
}


def compute_output_digests(prefix: Path) -> dict[str, str]:
    """Return digests of a seeded jam and of a seeded trade, from the installation in `prefix`."""
    binary = prefix / "bin/bob"
    jam_command = [binary, "jam", "--no-open", "--port", 0, "--seed", 1, "--home", prefix / "home"]
    with run_server(jam_command) as address:
        answer_notes = collect_answer_notes(address)
    if not answer_notes:
        sys.exit(f"{binary} played no notes in the jam")
    outputs = {"jam": repr(answer_notes).encode()}
    for name in ("fours.mid", "fours.wav"):
        run_command(binary, *TRADE_ARGUMENTS, "--seed", 1, "-o", name, cwd=prefix)
        outputs[name] = (prefix / name).read_bytes()
    return {name: hashlib.sha256(contents).hexdigest()[:12] for name, contents in outputs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--target-dir", type=Path, help="a Cargo target directory for all the builds to share"
    )
    parser.add_argument("--only", nargs="+", choices=INSTALLERS, default=list(INSTALLERS))
    options = parser.parse_args()
    if options.target_dir:
        os.environ["CARGO_TARGET_DIR"] = str(options.target_dir.resolve())
    all_digests = []
    for method in options.only:
        with tempfile.TemporaryDirectory() as prefix:
            start_time = time.monotonic()
            INSTALLERS[method](Path(prefix))
            install_seconds = time.monotonic() - start_time
            all_digests.append(compute_output_digests(Path(prefix)))
            print(
                f"{method}: installed in {install_seconds:.0f} s, with digests {all_digests[-1]}", flush=True
            )
    if any(digests != all_digests[0] for digests in all_digests):
        sys.exit(f"The outputs differ between the installations {', '.join(options.only)}.")
    print("The outputs are identical.")


if __name__ == "__main__":
    main()
