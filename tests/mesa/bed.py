"""Running and recording a program on a real Mesa, over one simulated machine. See README.md."""

import itertools
import os
import select
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import batches
from harness import EUSTALL, REASONS
from programs import background
from simulator import Simulator
from stack import built

HERE = Path(__file__).resolve().parent
WITH_MESA = HERE / "with-mesa"
# Debian 13's, and the newest.
MESAS = "trixie", "sid"
TIMEOUT_S = 300


def spirv(source, *flags):
    """The path of the SPIR-V for a file of GLSL, whose suffix tells the stage."""
    glslang = WITH_MESA, "sid", "glslang", "-V", "--target-env", "vulkan1.3"
    try:
        return built(Path(source).name, *glslang, *flags, Path(source))
    except subprocess.CalledProcessError as error:
        raise AssertionError(error.stdout.decode() + error.stderr.decode()) from None


def on_each_instruction(program):
    return {offset: {"sbid": 90} for offset in program.offsets}


class Run:
    """What a program did: its `launches` as the GPU was told, and the `samples` that it got."""

    def __init__(self, sim, samples):
        self.sim = sim
        self.launches = []
        self.samples = defaultdict(Counter)
        self.trace = self.status = self.stdout = self.stderr = None
        self.batch_log = sim.directory / "batches.txt"
        self._choose_samples = samples
        self._sampled_at = {}

    @property
    def programs(self):
        """Each one that was launched, in the order of their first launches."""
        return list(dict.fromkeys(p for launch in self.launches for p in launch.programs))

    def _give_samples(self, gpu, launches):
        """A program gets them at its first launch, and again if another has had its address."""
        rows = []
        for program in (program for launch in launches for program in launch.programs):
            earlier = self._sampled_at.get((gpu, program.address))
            if earlier == program or (earlier and not program.code):
                continue
            self._sampled_at[gpu, program.address] = program
            for offset, reasons in self._choose_samples(program).items():
                self.samples[program][offset] += sum(reasons.values())
                rows.append([hex(program.address + offset), *(reasons.get(r, 0) for r in REASONS)])
        if rows:
            table = self.sim.directory / "samples.csv"
            table.write_text(
                "".join(",".join(map(str, row)) + "\n" for row in [["address", *REASONS], *rows])
            )
            steps = {"csv": table, "speed": 200}, {"await_reader": True}
            self.sim.submit(*({**step, "gpus": [gpu]} for step in steps))

    def _play_gpus(self, process, on_submission):
        """The simulator holds each submission, whose commands are then the end of the log."""
        with (
            open(self.sim.directory / "submitted", "r+b", buffering=0) as submitted,
            open(self.sim.directory / "finished", "r+b", buffering=0) as finished,
            open(os.pidfd_open(process.pid)) as ended,
            open(self.batch_log, errors="replace") as log,
        ):
            gpus = {}
            for submission in itertools.count():
                ready = select.select([submitted, ended], [], [], TIMEOUT_S)[0]
                assert ready, "the program hangs"
                if ended in ready:
                    return
                [index] = submitted.read(1)
                gpu = gpus.setdefault(index, batches.Gpu(index))
                launches = list(gpu.launches(submission, log.read()))
                self.launches += launches
                if self._choose_samples:
                    self._give_samples(index, launches)
                if on_submission:
                    on_submission(self)
                finished.write(b"\0")

    def _execute(self, command, env, truth, on_submission):
        env = {**self.sim.environ, "MESA_SHADER_CACHE_DIR": str(Path.cwd()), **(env or {})}
        if truth:
            env["BATCH_LOG"] = str(self.batch_log)
        self.batch_log.touch()
        for name in "submitted", "finished":
            os.mkfifo(self.sim.directory / name)
        out, errors = self.sim.directory / "stdout", self.sim.directory / "stderr"
        with open(out, "w") as stdout, open(errors, "w") as stderr:
            with background(command, env, stdout=stdout, stderr=stderr) as process:
                self._play_gpus(process, on_submission)
                self.status = process.wait()
        self.stdout, self.stderr = (path.read_text(errors="replace") for path in (out, errors))


def _run(command, samples, gpus="b580", env=None, truth=True, status=0, on_submission=None):
    # On older kernels the recorder restarts a silent stream, and samples could fall into the gap.
    result = Run(Simulator(gpus, hold_submissions=truth, kernel="7.2"), samples)
    result._execute(command, env, truth, on_submission)
    assert status in (None, result.status), (
        f"status {result.status}\n{result.stdout[-1000:]}\n{result.stderr}\n"
        + result.batch_log.read_text(errors="replace")[-1000:]
    )
    return result


def run(mesa, *command, **settings):
    """Runs a program without eustall."""
    return _run([WITH_MESA, mesa, *command], None, **settings)


def record(mesa, *command, options=(), trace="t.eustall", samples=on_each_instruction, **settings):
    """`samples` gives a program's counts, as {offset: {reason: count}}."""
    recorder = EUSTALL, "record", "-o", trace, *options, "--"
    result = _run([*recorder, WITH_MESA, mesa, *command], samples, **settings)
    result.trace = Path(trace).resolve()
    return result
