"""A Bayesian network as XMLBIF, and as an image."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from phraseme.errors import require_extra
from phraseme.formats.atomic import write_atomically
from phraseme.methods.tsvetkov_wintner.models import BayesNet
from phraseme.methods.tsvetkov_wintner.nodes import CLASS_NODE, Discretizer

XMLBIF_SUFFIXES = (".xml", ".bifxml")
IMAGE_SUFFIXES = (".png", ".svg", ".pdf")


def serialize_xmlbif(model: BayesNet, discretizer: Discretizer) -> bytes:
    """Write XMLBIF 0.3, in whose tables the node's own state varies fastest."""
    root = Element("BIF", VERSION="0.3")
    network = SubElement(root, "NETWORK")
    SubElement(network, "NAME").text = "phraseme"
    for node in model.parents:
        variable = SubElement(network, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = node
        for state in discretizer.get_states(node):
            SubElement(variable, "OUTCOME").text = state
    for node, parents in model.parents.items():
        definition = SubElement(network, "DEFINITION")
        SubElement(definition, "FOR").text = node
        for parent in parents:
            SubElement(definition, "GIVEN").text = parent
        SubElement(definition, "TABLE").text = " ".join(map(str, model.tables[node].ravel()))
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def draw_network(model: BayesNet, path: Path) -> None:
    """Draw the class node in the centre, and the feature nodes on a circle around it."""
    figure = require_extra("matplotlib.figure", "plot").Figure(figsize=(6, 6))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.25, 1.25), ylim=(-1.25, 1.25))
    axes.set_axis_off()
    angles = np.linspace(0, 2 * np.pi, len(model.features), endpoint=False)
    points = {
        node: (np.sin(angle), np.cos(angle))
        for node, angle in zip(model.features, angles, strict=True)
    }
    points[CLASS_NODE] = (0, 0)
    boxes = {}
    for node, point in points.items():
        style = {
            "boxstyle": "round,pad=0.5",
            "facecolor": "gold" if node == CLASS_NODE else "white",
        }
        boxes[node] = axes.text(*point, node, ha="center", va="center", bbox=style).get_bbox_patch()
    for node, parents in model.parents.items():
        for parent in parents:
            arrow = {"arrowstyle": "-|>", "patchA": boxes[parent], "patchB": boxes[node]}
            is_radial = CLASS_NODE in (node, parent)
            arrow |= {"color": "darkgrey"} if is_radial else {"connectionstyle": "arc3,rad=0.25"}
            axes.annotate("", points[node], points[parent], arrowprops=arrow)
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path, format=path.suffix[1:].lower(), dpi=150)
