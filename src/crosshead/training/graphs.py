"""Torch modules to ONNX files with 8-bit weights, and the weights back again."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from crosshead.runtime.folder import Graph

# "stored": int8 in the file and float32 in use, so that a batch's rows stay independent.
# "computed": linear layers also multiply in int8, with one scale for all of a call's input.
Precision = Literal["float", "stored", "computed"]

_SMALLEST_QUANTISED = 4096  # weights; smaller matrices save nothing worth their error
# Without VNNI, two products of u8 and s8 are summed in 16 bits, which 7-bit weights cannot fill.
_PEAK_COMPUTED, _PEAK_STORED = 63, 127


def quantise_rows(matrix: np.ndarray, peak: int = _PEAK_STORED) -> tuple[np.ndarray, np.ndarray]:
    """int8 values, and the scale of each row with its dimensions kept."""
    axes = tuple(range(1, matrix.ndim))
    scale = np.maximum(np.abs(matrix).max(axis=axes, keepdims=True), 1e-12) / peak
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


def export_graph(
    module: torch.nn.Module,
    path: Path,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Sequence[int]],
    precision: Precision = "stored",
) -> None:
    """Trace `module` on `inputs`, which are in the order of its arguments."""
    axes = {name: {axis: f"{name}_{axis}" for axis in free} for name, free in free_axes.items()}
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            do_constant_folding=False,  # folding loses the weights' names
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for value in model.graph.output:
        value.type.tensor_type.ClearField("shape")  # traced sizes hold for the example alone
    for node in model.graph.node:
        node.doc_string = ""  # stack traces, with the trainer's paths
    if precision != "float":
        _quantise(model, precision == "computed")
    onnx.save(model, path)


def _quantise(model: onnx.ModelProto, computed: bool) -> None:
    graph = model.graph
    matrices = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in graph.initializer
        if tensor.data_type == TensorProto.FLOAT
        and len(tensor.dims) > 1
        and np.prod(tensor.dims) >= _SMALLEST_QUANTISED
    }
    tensors = [tensor for tensor in graph.initializer if tensor.name not in matrices]
    nodes = list(graph.node)
    if computed:
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        nodes, linear = _multiply_in_int8(nodes, set(matrices))
        for name in sorted(linear):
            values, scale = quantise_rows(matrices.pop(name), _PEAK_COMPUTED)
            tensors.append(numpy_helper.from_array(values.T.copy(), f"{name}.int8t"))
            tensors.append(numpy_helper.from_array(scale.ravel(), f"{name}.scale"))
    for name, matrix in matrices.items():
        values, scale = quantise_rows(matrix)
        tensors.append(numpy_helper.from_array(values, f"{name}.int8"))
        tensors.append(numpy_helper.from_array(scale, f"{name}.scale"))
        nodes[:0] = [  # onnxruntime works these out once, as it loads the graph
            helper.make_node("Cast", [f"{name}.int8"], [f"{name}.cast"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}.cast", f"{name}.scale"], [name]),
        ]
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors)
    graph.CopyFrom(rebuilt)


def _multiply_in_int8(
    nodes: list[onnx.NodeProto], matrices: set[str]
) -> tuple[list[onnx.NodeProto], set[str]]:
    """Replace each MatMul(x, Transpose(weight)) whose weight has no other use."""
    users: dict[str, list[onnx.NodeProto]] = {}
    for node in nodes:
        for name in node.input:
            users.setdefault(name, []).append(node)
    linear = {}  # a transposed weight's name, to the weight's
    for name in matrices:
        transpose, *others = users[name]
        turned = transpose.output[0]
        if transpose.op_type == "Transpose" and not others:  # noqa: SIM102
            if all(use.op_type == "MatMul" and use.input[1] == turned for use in users[turned]):
                linear[turned] = name
    kept = []
    for node in nodes:
        if node.op_type == "MatMul" and (name := linear.get(node.input[1], "")):
            operands = [node.input[0], f"{name}.int8t", f"{name}.scale"]
            kept.append(
                helper.make_node(
                    "DynamicQuantizeMatMul", operands, node.output, domain="com.microsoft"
                )
            )
        elif node.output[0] not in linear:
            kept.append(node)
    return kept, set(linear.values())


def read_weights(path: Path) -> dict[str, torch.Tensor]:
    """The state dict of the module that `export_graph` wrote, as far as its graph uses it."""
    graph = onnx.load(path, load_external_data=False).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = {}
    for name, array in arrays.items():
        stem, _, kind = name.rpartition(".")
        if kind in ("int8", "int8t"):
            matrix = array * arrays[f"{stem}.scale"]
            weights[stem] = matrix.T if kind == "int8t" else matrix
        elif not (f"{stem}.int8" in arrays or f"{stem}.int8t" in arrays):
            weights[name] = array
    for node in graph.node:  # the exporter stores equal weights once
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return {name: torch.from_numpy(array.copy()) for name, array in weights.items()}


def as_graph(module: torch.nn.Module, outputs: Sequence[str]) -> Graph:
    """Let the runtime's own code drive a module that is being trained."""

    def run(**inputs: np.ndarray) -> dict[str, np.ndarray]:
        device = next(module.parameters()).device
        with torch.no_grad():
            results = module(**{k: torch.tensor(v, device=device) for k, v in inputs.items()})
        results = (results,) if isinstance(results, torch.Tensor) else results
        return {name: r.float().cpu().numpy() for name, r in zip(outputs, results, strict=True)}

    return run
