"""What reports say of code that Mesa adds to a shader, and in which terms."""

import scripted
from harness import eustall, report
from modelled import modelled
from reports import flowed


def analyzed(mesa, name, *flags, groups=1024):
    spirv = scripted.shader("bounded.comp", *flags)
    steps = f"pipeline:p,{spirv},named", "bind:p", f"dispatch:{groups}", "submit"
    run = scripted.record(mesa, *steps, trace=f"{name}.eustall")
    return modelled(run.trace, f"{name}.db")


def test_a_length_is_a_read_of_the_descriptor_set_and_its_guard_hides_no_pattern(mesa):
    plain = analyzed(mesa, "plain", "-DSIZE=64")
    first = report(plain)["findings"][0]
    assert "has a stride of -64 bytes" in first["explanation"]
    assert first["cure_id"] == "structure_of_arrays"
    listing = flowed(eustall("annotate", plain).stdout)
    assert listing.count("reads the descriptor set") == 1

    shared = analyzed(mesa, "shared", "-DSIZE=64", "-DSHARED", groups=512)
    changes = eustall("diff", plain, shared).stdout
    assert "0 bytes of shared memory, now" in changes and "all shared memory loads" in changes
    assert "dispatched as" in changes and "local memory" not in changes


def test_a_summary_counts_only_the_lanes_of_a_small_workgroup(mesa):
    listing = flowed(eustall("annotate", analyzed(mesa, "one", "-DSIZE=1")).stdout)
    assert "; 4 B in 1 store" in listing
