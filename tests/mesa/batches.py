"""What the GPU is told to run, read from the text of Mesa's INTEL_DEBUG=bat,hex."""

import re
from dataclasses import dataclass, field

COMMAND = re.compile(r"^0x[0-9a-f]+:  0x[0-9a-f]{8}:  (\w+)", re.M)
FIELD = re.compile(r"^    (\S.*): (\S+)", re.M)
LISTING = re.compile(r"^Referenced .*\n", re.M)
INSTRUCTION = re.compile(r"^(?:(?:[0-9a-f]{2} ){8}){1,2}", re.M)

DISPATCHES = "COMPUTE_WALKER", "COMPUTE_WALKER_2", "EXECUTE_INDIRECT_DISPATCH"
DRAWS = "3DPRIMITIVE", "3DPRIMITIVE_EXTENDED", "3DMESH_1D", "3DMESH_3D", "EXECUTE_INDIRECT_DRAW"
# In the order of the pipeline.
STAGES = {
    "3DSTATE_VS": "vertex",
    "3DSTATE_HS": "tessellation_control",
    "3DSTATE_DS": "tessellation_evaluation",
    "3DSTATE_GS": "geometry",
    "3DSTATE_TASK_SHADER": "task",
    "3DSTATE_MESH_SHADER": "mesh",
    "3DSTATE_PS": "fragment",
}
SWITCHES = {
    "3DSTATE_TASK_CONTROL": ("task", "TaskShader Enable"),
    "3DSTATE_MESH_CONTROL": ("mesh", "MeshShader Enable"),
}
# From Xe2 on, the stages that have no field for a width run at this one.
FIXED_WIDTH = 16


@dataclass(frozen=True)
class Program:
    """`code` is empty where Mesa prints none, as for an indirect dispatch."""

    gpu: int
    address: int
    stage: str
    simd_width: int
    code: bytes = field(repr=False)
    offsets: tuple = field(repr=False, compare=False)


@dataclass
class Launch:
    """A dispatch or a draw, the driver's own included. `fields` are all those of its command."""

    command: str
    submission: int
    programs: list
    fields: dict = field(repr=False)

    @property
    def is_draw(self):
        return self.command in DRAWS

    @property
    def group_size(self):
        return tuple(self.fields[f"Local {axis} Maximum"] + 1 for axis in "XYZ")

    @property
    def group_counts(self):
        return tuple(self.fields[f"Thread Group ID {axis} Dimension"] for axis in "XYZ")

    @property
    def walk_order(self):
        """The axes, from the one that changes fastest."""
        return ("xyz", "xzy", "yxz", "yzx", "zxy", "zyx")[self.fields["Walk Order"]]


def read_fields(text):
    fields = {}
    for name, word in FIELD.findall(text):
        if re.fullmatch(r"0x[0-9a-f]+|\d+", word):
            fields.setdefault(name, int(word, 0))
        else:
            fields.setdefault(name, {"true": True, "false": False}.get(word, word))
    return fields


def read_code(listing):
    code, offsets = bytearray(), []
    for instruction in INSTRUCTION.findall(listing):
        offsets.append(len(code))
        code += bytes.fromhex(instruction)
    return bytes(code), tuple(offsets or [0])


def start_pointers(stage, fields):
    """Those that are enabled, each with its width."""
    if stage == "fragment":
        return [
            (fields[f"Kernel Start Pointer {n}"], 16 << fields[f"Kernel[{n}] : SIMD Width"])
            for n in (0, 1)
            if fields[f"Kernel {n} Enable"]
        ]
    if stage in ("compute", "task", "mesh"):
        return [(fields["Kernel Start Pointer"], 8 << fields["SIMD Size"])]
    return [(fields["Kernel Start Pointer"], FIXED_WIDTH)] if fields["Enable"] else []


class Gpu:
    """Follows the state that the commands of one GPU set."""

    def __init__(self, index):
        self.index = index
        self.bound = {stage: [] for stage in STAGES.values()}
        self.switched_on = {stage: False for stage, _ in SWITCHES.values()}

    def programs(self, stage, fields, listings):
        return [
            Program(self.index, address, stage, width, *read_code(listing))
            for (address, width), listing in zip(start_pointers(stage, fields), [*listings, "", ""])
        ]

    def launches(self, submission, text):
        parts = COMMAND.split(text)
        for command, body in zip(parts[1::2], parts[2::2]):
            if command not in (*DISPATCHES, *DRAWS, *STAGES, *SWITCHES):
                continue
            head, *listings = LISTING.split(body)
            fields = read_fields(head)
            if command in STAGES:
                self.bound[STAGES[command]] = self.programs(STAGES[command], fields, listings)
            elif command in SWITCHES:
                stage, switch = SWITCHES[command]
                self.switched_on[stage] = fields[switch]
            elif command in DISPATCHES:
                yield Launch(
                    command, submission, self.programs("compute", fields, listings), fields
                )
            else:
                stages = [stage for stage in self.bound if self.switched_on.get(stage, True)]
                yield Launch(command, submission, sum(map(self.bound.get, stages), []), fields)
