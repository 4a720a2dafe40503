"""Reads an exported graph, for what would stop it on a server."""

from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

_LINES = (Path(__file__).parent / "serving/linked_ops.txt").read_text().splitlines()
_LINKED = {op: set(attrs) for op, *attrs in map(str.split, _LINES) if op != "#"}
_RESOURCE = tf.resource.as_datatype_enum


def nodes(path):
    """All but those that save and restore the variables, which TensorFlow writes itself."""
    saved = saved_model_pb2.SavedModel.FromString((Path(path) / "saved_model.pb").read_bytes())
    graph = saved.meta_graphs[0].graph_def
    functions = (f for f in graph.library.function if "__traced_" not in f.signature.name)
    return [*graph.node, *(node for function in functions for node in function.node_def)]


def unlinked(path):
    """The ops and attributes that TF Serving 2.20 lacks. Those with a `_` first are only hints."""
    found = nodes(path)
    return {node.op for node in found if node.op not in _LINKED} | {
        f"{node.op}.{attr}"
        for node in found
        for attr in node.attr
        if node.op in _LINKED and attr not in _LINKED[node.op] and not attr.startswith("_")
    }


def misplaced(path):
    """The ops that need soft placement, which TF Serving does not turn on.

    A server puts the variables on its GPU, if it has one, and an op that uses one must go there.
    """

    def uses_a_variable(node):
        is_given_one = any(_RESOURCE in attr.list.type for attr in node.attr.values())
        return is_given_one or node.op.startswith(("ReadVariable", "Resource", "Var"))

    return {n.op for n in nodes(path) if "GPU" in n.device or (n.device and uses_a_variable(n))}
