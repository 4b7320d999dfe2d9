"""Curves and surfaces whose lengths and areas are known."""

import numpy as np

_ROOT = 0.5**0.5
_RING = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)]
_WEIGHTS = [1, _ROOT] * 4 + [1]
_KNOTS = "0 0 0 1 1 2 2 3 3 4 4 4"


def last(count):
    return " ".join(map(str, range(-count, 0)))


def loop(radius, middle=(0.5, 0.5)):
    rows = zip(np.array(_RING) * radius + middle, _WEIGHTS, strict=True)
    text = "".join(f"vp {u} {v} {w}\n" for (u, v), w in rows)
    return f"{text}cstype rat bspline\ndeg 2\ncurv2 {last(9)}\nparm u {_KNOTS}\nend\n"


def plate(loops):
    """Four units square, with the circles 1 and 2 to cut it by."""
    corners = "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 4 4 0\ncstype bspline\ndeg 1 1\n"
    surface = "surf 0 1 0 1 1 2 3 4\nparm u 0 0 1 1\nparm v 0 0 1 1\n"
    return f"{loop(0.4)}{loop(0.2)}{corners}{surface}{loops}\nend\n"


def curve(kind, degree, count, knots, ends, closing=""):
    points = np.random.default_rng(count).uniform(0.5, 3, (count, 4))
    text = "".join("v {:.4f} {:.4f} {:.4f} {:.4f}\n".format(*row) for row in points)
    return f"{text}cstype {kind}\ndeg {degree}\ncurv {ends} {last(count)} {closing}\nparm u {knots}\nend\n"


def length_of(model):
    places = (each.at(np.linspace(*each.basis[2:], 4000)) for each in model._curves)
    return sum(np.linalg.norm(np.diff(each, axis=0), axis=1).sum() for each in places)


CIRCLE = (
    "o Ring\n"
    + "".join(f"v {x} {y} 0 {w}\n" for (x, y), w in zip(_RING, _WEIGHTS, strict=True))
    + f"cstype rat bspline\ndeg 2\ncurv 0 4 1 2 3 4 5 6 7 8 9\nparm u {_KNOTS}\nend\n"
)
SPHERE = (
    "".join(
        f"v {x * radius} {y * radius} {z} {w * own}\n"
        for radius, z, own in zip((0, 1, 1, 1, 0), (-1, -1, 0, 1, 1), _WEIGHTS, strict=False)
        for (x, y), w in zip(_RING, _WEIGHTS, strict=True)
    )
    + f"cstype rat bspline\ndeg 2 2\nsurf 0 4 0 2 {last(45)}\n"
    + f"parm u {_KNOTS}\nparm v 0 0 0 1 1 2 2 2\nend\n"
)
PLATE = plate("trim 0 4 1\nhole 0 4 2")
CURVES = {
    "circle": CIRCLE,
    "line": curve("bspline", 1, 4, "0 0 1 3 4 4", "0 4"),
    "quadratic bezier": curve("bezier", 2, 5, "0 1 2", "0 2"),
    "cubic bezier": curve("bezier", 3, 7, "0 1 5", "0 5"),
    "closed bezier": curve("bezier", 3, 6, "0 1 2", "0 2", "-6"),
    "rational bezier": curve("rat bezier", 3, 7, "0 1 2", "0 2"),
    "bezier of degree 7": curve("bezier", 7, 8, "0 1", "0 1"),
    "clamped": curve("bspline", 3, 6, "0 0 0 0 1 2 3 3 3 3", "0 3"),
    "unclamped": curve("rat bspline", 2, 5, "0 1 2 3 4 5 6 7", "2 5"),
    "periodic": curve("bspline", 3, 5, "0 1 2 3 4 5 6 7 8 9 10 11", "3 8", "-5 -4 -3"),
    "uneven knots": curve("rat bspline", 4, 7, "0 0 0 0 0 .1 .8 1 1 1 1 1", "0 1"),
    "a part": curve("bspline", 3, 6, "0 0 0 0 1 2 3 3 3 3", "0.5 2.2"),
}
