"""What the recorder keeps from the trace, and from the command."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import xxhash

import gpu_code
import programs
from harness import BUILD, EUSTALL, SANITIZERS, eustall, report
from programs import needs_root
from recording import TRACE, record
from simulator import LIBRARY, Simulator

MASKED = [
    (["HF_TOKEN=hunter2"], ["HF_TOKEN=***"]),
    (["--api-key=hunter2 too"], ["--api-key=***"]),
    (["--password", "hunter2", "next"], ["--password", "***", "next"]),
    (["--hfToken", "-hunter2"], ["--hfToken", "***"]),
    (["AWS_SECRET_ACCESS_KEY=hunter2"], ["AWS_SECRET_ACCESS_KEY=***"]),
    (["PGPASSWORD=hunter2", "wandb_api_key=hunter2"], ["PGPASSWORD=***", "wandb_api_key=***"]),
    (["--env=GH_TOKEN_2=hunter2"], ["--env=GH_TOKEN_2=***"]),
    (["-Ddb.pass=hunter2"], ["-Ddb.pass=***"]),
    (["postgres://me:hunter2@db/x"], ["postgres://me:***@db/x"]),
    (["https://hunter2@host/x?a=1&token=hunter2"], ["https://***@host/x?a=1&token=***"]),
    (["-H", "Authorization: Bearer hunter2"], ["-H", "Authorization: ***"]),
    (['{"api_key": "hunter2"}'], ['{"api_key": ***']),
    (
        ["-c", "A=1 HF_TOKEN='hunter2 x' ./app --secret hunter2; b -H 'X-Api-Key: a hunter2' c"],
        ["-c", "A=1 HF_TOKEN=*** ./app --secret ***; b -H 'X-Api-Key: ***' c"],
    ),
    (["DBPASS=hunter2", "OPENAIKEY=hunter2"], ["DBPASS=***", "OPENAIKEY=***"]),
    *(
        (["-c", script], ["-c", masked])
        for script, masked in {
            "app --token \\\n  hunter2 x": "app --token \\\n  *** x",
            "# don't log\nHF_TOKEN='hunter2' app": "# don't log\nHF_TOKEN=*** app",
            'app "--token" "hunter2" x': 'app "--token" *** x',
            "token = 'hunter2'; x": "token = ***; x",
            "os.environ['HF_TOKEN']='hunter2'; x": "os.environ['HF_TOKEN']=***; x",
            "Authorization: Basic hunter2 x": "Authorization: *** x",
            "with Bearer hunter2 x": "with Bearer *** x",
            "HF_TOKEN= app": "HF_TOKEN= app",
        }.items()
    ),
]
KEPT = [
    *"--bypass 1 --sortkey=2".split(),
    *"OMP_NUM_THREADS=4 TOKENIZERS_PARALLELISM=false PWD=/x --max-tokens=128".split(),
    *"--tokenizer gpt2 --token-file t.txt --num-key-value-heads 8 --passes=3".split(),
    *"--use-auth-token --batch 4 token password.txt ssh://git@host/x HF_TOKEN=".split(),
]


def test_secret_values_are_masked_in_the_trace_and_reach_the_command():
    given = [word for words, _ in MASKED for word in words] + KEPT
    command = ["sh", "-c", 'printf "%s\\n" "$@"', "sh"]
    result = record(Simulator(), "--note", "ran with token=hunter2 today", command=command + given)
    assert result.stdout == "".join(word + "\n" for word in given)
    (trace,) = report(TRACE)["traces"]
    assert trace["command"] == command + [word for _, words in MASKED for word in words] + KEPT
    assert trace["note"] == "ran with token=*** today"
    assert b"hunter2" not in subprocess.check_output(["zstd", "-dc", TRACE])


def record_module(elf, *steps, options=()):
    """Gives all that the trace holds, decompressed."""
    Path("m.elf").write_bytes(elf)
    programs.record(programs.program("ze-linked"), "load:m.elf", *steps, options=options)
    return subprocess.check_output("zstd -dc t.*eustall", shell=True)


def overwritten(elf, section, text):
    header = gpu_code.section_headers(elf)[section][1]
    assert len(text) <= header.size
    return elf[: header.offset] + text + elf[header.offset + len(text) :]


@pytest.mark.parametrize("options", [[], ["--switch-output=10ms"]], ids=["whole", "pieces"])
def test_a_module_keeps_only_what_the_analysis_reads(options):
    elf = gpu_code.fixture("pvc")
    for section in ".spv", ".debug_loc", ".debug_frame":
        elf = overwritten(elf, section, b"hunter2")
    elf = overwritten(elf, ".misc.buildOptions", b"-DK=hunter2 -g\0") + b"hunter2"
    private = [b"hunter2", b"clang version", b"args_info", b"OpenCL.DebugInfo", b"float"]
    assert all(text in elf for text in private)
    held = record_module(elf, 'run:{"ms": 50}', options=options)
    assert b"gemm_naive" in held and [text for text in private if text in held] == []


def test_a_saved_module_has_the_digest_of_its_spirv_and_its_known_flags():
    elf = overwritten(gpu_code.fixture("pvc"), ".misc.buildOptions", b"-g -Dx=-O1 -O2\0")
    record_module(elf)
    saved = Path(eustall("dump", TRACE, "--modules", "code").stdout.strip())

    def content(elf, name):
        header = gpu_code.section_headers(elf)[name][1]
        return elf[header.offset : header.offset + header.size]

    digest = xxhash.xxh3_128_hexdigest(content(elf, ".spv"))
    assert content(saved.read_bytes(), ".misc.spirvDigest").decode() == digest
    assert content(saved.read_bytes(), ".misc.buildOptions") == b"-g -O2"
    assert gpu_code.sections(saved.read_bytes()) == gpu_code.sections(elf)
    dump = subprocess.run(["readelf", "-Sswil", saved], capture_output=True, text=True, check=True)
    assert "kernels.cl" in dump.stdout and dump.stderr == ""


def test_a_module_that_cannot_be_reduced_is_left_out():
    elf = gpu_code.fixture("pvc").replace(b"gemm_tiled", b"gemm_naive")
    assert b"gemm_naive" not in record_module(elf)
    assert "malformed" in programs.Code().notices[0]


@needs_root
@pytest.mark.skipif(SANITIZERS != "", reason="sanitizers do not work with file capabilities")
@pytest.mark.parametrize("options", [[], ["--no-symbols"]])
def test_after_setcap_the_command_has_its_environment_and_no_privilege(options, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        for path in EUSTALL, LIBRARY, BUILD / "libeustall-hook.so":
            shutil.copy(path, ".")
        # With capabilities nothing is preloaded, so the simulator is linked instead.
        needed = f"{folder}/{LIBRARY.name}"
        subprocess.run(["patchelf", "--add-needed", needed, "eustall"], check=True)
        sim = Simulator()
        subprocess.run(["chown", "-R", "nobody", "."], check=True)
        subprocess.run(["setcap", "cap_perfmon+ep", "eustall"], check=True)

        given = {"LD_LIBRARY_PATH": "/opt/a:/opt/b", "TMPDIR": folder, "LD_PRELOAD": "libm.so.6"}
        script = "grep ^Cap[PEA] /proc/$PPID/status /proc/$$/status -h; ulimit -s; env"
        command = [
            "./eustall",
            "record",
            "-o",
            "%q{TMPDIR}/t.eustall",
            *options,
            "sh",
            "-c",
            script,
        ]
        lines = subprocess.check_output(
            ["sh", "-c", 'ulimit -s 65536; "$@"; exit', "sh", *command],
            env={"PATH": os.defpath, **sim.env, **given},
            user="nobody",
            text=True,
        ).splitlines()
        assert Path("t.eustall").exists()

    recorders, commands = ([int(line.split()[1], 16) for line in lines[i : i + 3]] for i in (0, 3))
    assert recorders[0] == 1 << 38 and commands == [0, 0, 0] and lines[6] == "65536"
    seen = dict(line.split("=", 1) for line in lines[7:])
    if not options:
        seen["LD_PRELOAD"], hook = seen["LD_PRELOAD"].split(":")
        assert hook.endswith("libeustall-hook.so")
    assert given.items() <= seen.items()
