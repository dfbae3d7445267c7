"""Synthetic traces of one sampled kernel, with exactly the launches that a test needs."""

import gpu_code
from tracefile import LAUNCHES, OBSERVED, SITES, Trace, definition, record, site

ADDRESS = 0x100000
ZE_INFO_TYPE = 0xFF000011
PAYLOAD = """\
    payload_arguments:
      - {arg_type: global_id_offset, offset: 0, size: 12}
      - {arg_type: arg_bypointer, offset: 16, size: 8, arg_index: 0, addrmode: stateless}
      - {arg_type: arg_byvalue, offset: 24, size: 4, arg_index: 1}
"""


def module(payload=PAYLOAD, **environment):
    """The kernel k, at SIMD32 with 8 threads on each EU."""
    environment = {"simd_size": 32, "grf_count": 128, **environment}
    text = f"kernels:\n  - name: k\n    execution_env: {environment}\n{payload}"
    code = gpu_code.NOP + gpu_code.END_OF_THREAD
    return gpu_code.with_code(code, "k", extra_sections=[(".ze_info", ZE_INFO_TYPE, text.encode())])


def k(number, **options):
    return site(number, "k", key=1, **options)


def launched(definitions, counts, elf=None, layout="pvc", start=0, **options):
    """Each GPU has 2 Xe-cores of 8 EUs. There are samples 1, 5 and 9 seconds after the start."""
    trace = Trace(layout=layout, start=start, **options)
    trace.load(trace.module(elf or module()), [ADDRESS], time=start, key=1)
    trace.chunk(SITES, definition(OBSERVED) + b"".join(definitions), start)
    trace.chunk(LAUNCHES, b"".join(counts), start)
    for stream in range(options.get("streams", 1)):
        for time in 1, 5, 9:
            trace.reads((start + time, record(ADDRESS, layout, sbid=200) * 20), stream=stream)
    return trace
