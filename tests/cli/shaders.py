"""Synthetic traces of shaders, as the capture of Vulkan writes them."""

import json

import gpu_code
from launched import ZE_INFO_TYPE
from tracefile import DRAW, FRAME, LAUNCHES, NAMES, OBSERVED, SAME_DRAW, SITES
from tracefile import Trace, definition, launches, record, site, stack, string

OTHER, COMPUTE, VERTEX, FRAGMENT, RAY_TRACING = 1, 2, 3, 9, 10
PROGRAM, DRIVER, GALLIUM = 1, 2, 3
HEAP = 0x2_0000_0000
SPACING = 0x100


def shader(name, stage=COMPUTE, source=PROGRAM, nops=1, product=gpu_code.PVC, **environment):
    environment = {"shader_stage": stage, "shader_source": source, "simd_size": 16, **environment}
    text = f"kernels:\n  - name: {json.dumps(name)}\n    execution_env: {environment}\n"
    code = gpu_code.NOP * nops + gpu_code.END_OF_THREAD
    return gpu_code.with_code(
        code, name, HEAP, [(".ze_info", ZE_INFO_TYPE, text.encode())], product
    )


class Run(Trace):
    """Each shader lies after the one before, from the address 0 on."""

    def __init__(self, **options):
        super().__init__(**options)
        self.chunk(SITES, definition(OBSERVED))
        self._symbols, self._sites, self._frames = [], 0, 0

    def add(self, elf, samples=1000, offset=None):
        """Returns the key of its module."""
        offset = SPACING * len(self._symbols) if offset is None else offset
        self._symbols += gpu_code.sections(elf)
        self.load(self.module(elf), [HEAP + offset], key=len(self._symbols))
        self.sample(offset, samples)
        return len(self._symbols)

    def sample(self, offset, samples):
        if samples:
            self.reads((0.5, record(offset, sbid=100) * (samples // 100)))

    def launch(self, key, count, **options):
        self._sites += 1
        if options.get("kind"):
            options.update(size=(0, 0, 0), groups=0, local_bytes=0xFFFFFFFF)
        self.chunk(SITES, site(self._sites, self._symbols[key - 1], key, **options))
        self.chunk(LAUNCHES, launches(self._sites, count, 0.1, 0.2), 0.1)

    def draw(self, keys, count, **options):
        """The keys are those of its programs, in the order of the stages."""
        for key in keys:
            self.launch(key, count, kind=DRAW if key == keys[0] else SAME_DRAW, **options)

    def stack(self, *frames):
        """They come innermost first. A pair is a library and a function, and a text is a label."""
        numbers = range(self._frames + 1, self._frames + 1 + len(frames))
        self._frames += len(frames)
        for number, frame in zip(numbers, frames):
            is_label = isinstance(frame, str)
            text = "r" + frame if is_label else f"n/usr/lib/{frame[0]}\t0x{number:x}"
            self.chunk(SITES, definition(FRAME, number, text))
            if not is_label:
                self.chunk(SITES, definition(NAMES, 0, text, string(f"{frame[1]}\t\t0\n")))
        self.chunk(SITES, stack(numbers[0], numbers))
        return numbers[0]

    def saved(self, path="run.eustall"):
        return self.save(path, end=1)
