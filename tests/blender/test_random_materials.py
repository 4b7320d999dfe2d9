"""Whatever a node tree is, the export agrees with Cycles or says that it does not."""

import random

import numpy as np
import pytest

from judging import cycles_picture, exported_picture, over, share_wrong

SIDE = 48


class Grower:
    def __init__(self, nodes, tree, seed):
        self.nodes, self.t, self.random = nodes, tree, random.Random(seed)

    def grow(self, choices, depth):
        """The first two choices end the branch. Any node may be muted, or behind a reroute."""
        made = self.random.choice(choices if depth else choices[:2])()
        if hasattr(made, "mute"):
            made.mute = self.random.random() < 0.08
            if self.random.random() < 0.1:
                reroute = self.t.tree.nodes.new("NodeReroute")
                self.t.feed(reroute.inputs[0], made)
                return reroute
        return made

    def vector(self, depth):
        t, pick = self.t, self.random.choice

        def mapping():
            values = (
                (pick([0, 0.25]), 0, 0),
                (0, 0, pick([0, 0.4, np.pi / 2])),
                (pick([1, 2, -1, 0.7]), 1, 1),
            )
            kind = pick(["POINT", "TEXTURE", "VECTOR"])
            return t.node("Mapping", self.vector(depth - 1), *values, vector_type=kind)

        return self.grow(
            [
                t.coordinates,
                lambda: t.node("UVMap", uv_map=pick(["UVMap", "Other"])),
                mapping,
                mapping,
                lambda: t.coordinates(pick(["Generated", "Object"])),
                lambda: t.node("VectorMath", self.vector(depth - 1), (0.3, 0.1, 0.2)),
            ],
            depth,
        )

    def picture(self, depth):
        pixels = self.nodes.patchwork(self.random.randrange(99), self.random.choice([1, 2, 3]))
        vector = self.vector(depth) if self.random.random() < 0.5 else None
        extension = self.random.choice(["REPEAT", "REPEAT", "EXTEND", "CLIP", "MIRROR"])
        return self.t.picture(pixels, vector, extension=extension)

    def color(self, depth):
        t, below = self.t, depth - 1

        def group():
            def inside(inner, given):
                return inner.node("Invert", self.random.choice([0, 1]), given)

            return t.grouped(
                inside if self.random.random() < 0.5 else lambda _, c: c, self.color(below)
            )

        return self.grow(
            [
                lambda: tuple(self.random.random() for _ in "rgb"),
                lambda: self.picture(max(below, 0)),
                lambda: self.picture(depth),
                lambda: t.mix(
                    self.value(below),
                    self.color(below),
                    self.color(below),
                    self.random.choice(["MIX", "MULTIPLY", "SCREEN"]),
                ),
                lambda: t.node("VertexColor"),
                lambda: t.node("TexChecker", self.vector(below), self.color(below), (1, 1, 0), 1.7),
                lambda: t.node("Math", self.value(below), 0.1),
                group,
            ],
            depth,
        )

    def value(self, depth):
        t = self.t
        return self.grow(
            [
                self.random.random,
                lambda: self.picture(0),
                lambda: t.node("TexNoise", Scale=1.5, Detail=0),
                lambda: t.node("Math", self.value(depth - 1), 0.5, operation="LESS_THAN"),
                lambda: t.node("LayerWeight", 0.2) if self.random.random() < 0.3 else 0.5,
            ],
            depth,
        )

    def shader(self, depth):
        t, below = self.t, depth - 1

        def principled():
            node = t.node("BsdfPrincipled", self.color(2), Specular_IOR_Level=0)
            if self.random.random() < 0.3:
                t.set(node, Alpha=self.value(1))
            if self.random.random() < 0.3:
                t.set(node, Emission_Color=self.color(1), Emission_Strength=0.5)
            return node

        return self.grow(
            [
                principled,
                lambda: t.node("BsdfDiffuse", self.color(2)),
                principled,
                lambda: t.node("Emission", self.color(2), self.random.choice([0.5, 1, 2])),
                lambda: t.node("MixShader", self.value(1), self.shader(below), self.shader(below)),
                lambda: t.node(
                    "MixShader", self.value(1), t.node("BsdfTransparent"), self.shader(below)
                ),
                lambda: t.node(
                    "AddShader", self.shader(below), t.node("Emission", self.color(0), 0.3)
                ),
                lambda: t.mix(0.5, self.color(1), self.color(1)),
            ],
            depth,
        )


def judge(nodes, export, tmp_path, reports, seed):
    """The share of wrong pixels; None after a warning."""
    tree = nodes.Tree()
    panel = nodes.panel(tree.surface(Grower(nodes, tree, seed).shader(2)))
    nodes.add_uvs(panel, "Other", [(-0.5, 0), (1, 0), (1, 1.5), (-0.5, 1.5)])
    nodes.add_colors(panel, nodes.patchwork(seed, 2).reshape(4, 3))
    panel.scale = (1, 1, 0.8) if seed % 2 else (1, 1, 1)
    model = export("m/models/m_it.obj", write_mod=True)
    if reports():
        return None
    wanted = cycles_picture(tmp_path / "it.png", (SIDE, SIDE), (0, -3, 0), width=0.99, samples=128)
    return share_wrong(over(exported_picture(model, SIDE, 0.99)), over(wanted))


@pytest.mark.parametrize("first", range(0, 60, 10))
def test_never_silently_different(bpy, nodes, export, tmp_path, reports, first):
    shares = {}
    for seed in range(first, first + 10):
        bpy.ops.wm.read_homefile(use_empty=True)
        shares[seed] = judge(nodes, export, tmp_path, reports, seed)
    judged = {seed: share for seed, share in shares.items() if share is not None}
    assert {seed: share for seed, share in judged.items() if share > 0.03} == {}
    assert len(judged) >= 7, "warnings must stay the exception"
