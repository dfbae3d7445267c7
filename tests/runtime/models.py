"""An OpenVINO model whose layers make oneDNN generate each of its kinds of kernel."""

import math
import random
from collections import namedtuple
from pathlib import Path

Tensor = namedtuple("Tensor", "layer port type shape")
PRECISIONS = {"f16": "FP16", "u4": "U4", "i64": "I64"}


class Model:
    """Layers in OpenVINO's IR format, and the bytes of their constants."""

    def __init__(self):
        self.layers, self.edges, self.weights = [], [], b""

    def layer(self, kind, inputs, shape, element="f16", opset=1, **data):
        def port(number, element, shape):
            sizes = "".join(f"<dim>{size}</dim>" for size in shape)
            return f'<port id="{number}" precision="{PRECISIONS[element]}">{sizes}</port>'

        number = len(self.layers)
        attributes = " ".join(f'{name}="{value}"' for name, value in data.items())
        ports = "".join(port(i, tensor.type, tensor.shape) for i, tensor in enumerate(inputs))
        output = "" if shape is None else port(len(inputs), element, shape)
        self.layers.append(
            f'<layer id="{number}" name="{kind}{number}" type="{kind}" version="opset{opset}">'
            f"<data {attributes}/><input>{ports}</input><output>{output}</output></layer>"
        )
        self.edges += [
            f'<edge from-layer="{tensor.layer}" from-port="{tensor.port}" '
            f'to-layer="{number}" to-port="{i}"/>'
            for i, tensor in enumerate(inputs)
        ]
        return Tensor(number, len(inputs), element, shape)

    def leaf(self, kind, shape, element, **data):
        tensor = self.layer(kind, [], shape, element, element_type=element, **data)
        sizes = ",".join(map(str, shape))
        self.layers[-1] = self.layers[-1].replace("<data ", f'<data shape="{sizes}" ')
        return tensor

    def parameter(self, *shape):
        return self.leaf("Parameter", shape, "f16")

    def constant(self, element, shape, content):
        place = {"offset": len(self.weights), "size": len(content)}
        self.weights += content
        return self.leaf("Const", shape, element, **place)

    def result(self, tensor):
        self.layer("Result", [tensor], None)

    def write(self, path):
        layers, edges = "\n".join(self.layers), "\n".join(self.edges)
        Path(path).write_text(
            f'<net name="m" version="11"><layers>{layers}</layers><edges>{edges}</edges></net>'
        )
        Path(path).with_suffix(".bin").write_bytes(self.weights)


def product(model, left, right, transposed=False):
    shape = [*left.shape[:-1], right.shape[0 if transposed else 1]]
    flags = {"transpose_a": "false", "transpose_b": str(transposed).lower()}
    return model.layer("MatMul", [left, right], shape, **flags)


def weights_of_4_bits(model, rows, columns, group=128):
    """In the form that OpenVINO leaves packed: converted, scaled in groups, and reshaped."""
    grouped, scales = [rows, columns // group, group], [rows, columns // group, 1]
    packed = model.constant("u4", grouped, random.Random(1).randbytes(rows * columns // 2))
    # Scales that are all alike would be folded into one.
    halves = b"".join((0x2000 + i % 999).to_bytes(2, "little") for i in range(math.prod(scales)))
    wide = model.layer("Convert", [packed], grouped, destination_type="f16")
    scaled = model.layer("Multiply", [wide, model.constant("f16", scales, halves)], grouped)
    sizes = model.constant("i64", [2], rows.to_bytes(8, "little") + columns.to_bytes(8, "little"))
    return model.layer("Reshape", [scaled, sizes], [rows, columns], special_zero="false")


def convolution(model, channels, side, window):
    image = model.parameter(1, channels, side, side)
    filters = model.parameter(64, channels, window, window)
    pads = f"{window // 2},{window // 2}"
    options = {"strides": "1,1", "dilations": "1,1", "pads_begin": pads, "pads_end": pads}
    return model.layer("Convolution", [image, filters], [1, 64, side, side], **options)


def attention(model, queries, keys):
    """With heads of 64, OpenVINO would use a kernel of its own on Xe3p."""
    inputs = [model.parameter(1, 8, rows, 128) for rows in (queries, keys, keys)]
    kind = "ScaledDotProductAttention"
    return model.layer(kind, inputs, inputs[0].shape, opset=13, causal="false")


def write(path):
    model = Model()
    for rows in (512, 1):
        model.result(product(model, model.parameter(rows, 1024), model.parameter(1024, 2048)))
        packed = weights_of_4_bits(model, 2048, 1024)
        model.result(product(model, model.parameter(1, rows, 1024), packed, transposed=True))
    model.result(convolution(model, channels=64, side=56, window=3))
    model.result(convolution(model, channels=128, side=28, window=1))
    model.result(attention(model, queries=512, keys=512))
    model.write(path)
