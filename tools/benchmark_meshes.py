"""The benchmark's own meshes, each with UVs and six materials."""

from typing import Any

import numpy as np

KINDS = ("smooth", "voxel", "custom")


def hills(triangles: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A grid of quads: points, rows of four corners, and a UV for each point."""
    side = round((triangles / 2) ** 0.5)
    u, v = (grid.ravel() / side for grid in np.meshgrid(*[np.arange(side + 1)] * 2))
    points = np.stack([2 * u - 1, 2 * v - 1, 0.2 * np.sin(9 * u) * np.cos(7 * v)], axis=1)
    points[:, :2] += 0.05 * np.sin(5 * points[:, 1::-1])  # so that rows share no coordinates
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    return points, first + np.array([0, 1, side + 2, side + 1]), np.stack([u, v], axis=1)


def cubes(triangles: int) -> tuple[np.ndarray, np.ndarray]:
    """Cubes in random cells of a grid: points, and rows of four corners."""
    count = triangles // 12
    cells = np.sort(np.random.default_rng(0).choice(64**3, count, replace=False))
    corners = np.stack(np.unravel_index(np.arange(8), (2, 2, 2)), axis=1)
    points = np.stack(np.unravel_index(cells, (64,) * 3), axis=1)[:, None] + corners
    sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return points.reshape(-1, 3) / 32 - 1, (8 * np.arange(count)[:, None, None] + sides).reshape(
        -1, 4
    )


def make(kind: str, triangles: int, triangulated: bool) -> Any:
    """Add an object to the scene, and return its mesh."""
    import bpy

    if kind == "voxel":
        points, faces = cubes(triangles)
        uvs = np.tile([[0, 0], [1, 0], [1, 1], [0, 1]], (len(faces), 1, 1))
    else:
        points, faces, point_uvs = hills(triangles)
        uvs = point_uvs[faces]
    if triangulated:
        halves = [0, 1, 2, 0, 2, 3]
        faces, uvs = faces[:, halves].reshape(-1, 3), uvs[:, halves]
    mesh = bpy.data.meshes.new(kind)
    mesh.from_pydata(points.tolist(), [], faces.tolist(), shade_flat=kind == "voxel")
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    for number in range(6):
        mesh.materials.append(bpy.data.materials.new(f"Material{number}"))
    mesh.polygons.foreach_set("material_index", np.arange(len(faces)) * 6 // len(faces))
    if kind == "custom":
        outward = points + np.array([0, 0, 1.5])
        outward /= np.linalg.norm(outward, axis=1, keepdims=True)
        mesh.normals_split_custom_set_from_vertices(outward.tolist())
    bpy.context.collection.objects.link(bpy.data.objects.new(kind, mesh))
    return mesh


def forms(triangles: int) -> dict[str, str]:
    """One model of boxes, written as different programs write it."""
    points, quads = cubes(triangles)
    points += (
        np.random.default_rng(1).random((len(points) // 8, 1, 3)).repeat(8, 1).reshape(-1, 3) / 64
    )
    normals = "vn -1 0 0\nvn 1 0 0\nvn 0 -1 0\nvn 0 1 0\nvn 0 0 -1\nvn 0 0 1\n"
    shared = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n" + normals

    def vertices(rows: np.ndarray, form: str = "v %.6f %.6f %.6f\n") -> str:
        return form * len(rows) % tuple(rows.ravel().tolist())

    def faces(start: int, end: int, shift: int = 1, whole: int = 0, ending: str = "\n") -> str:
        lines = []
        for number, quad in enumerate(quads[start:end].tolist(), start):
            if number % (len(quads) // 6 + 1) == 0:
                lines.append(f"g part{number}\n")
            words = [f"{v + shift}/{k + 1}/{number % 6 + 1}" for k, v in enumerate(quad)]
            cuts = [words] if whole and number % whole else [words[:3], [words[0], *words[2:]]]
            lines += ["f " + " ".join(cut) + ending for cut in cuts]
        return "".join(lines)

    def interleaved(form: str, heading: str, ending: str) -> str:
        return shared + "".join(
            heading
            + vertices(points[8 * n : 8 * n + 8], form)
            + faces(6 * n, 6 * n + 6, ending=ending)
            for n in range(len(points) // 8)
        )

    all_faces = shared + faces(0, len(quads))
    clean = vertices(points) + all_faces
    return {
        "clean": clean,
        "CRLF": clean.replace("\n", "\r\n"),
        "CR": clean.replace("\n", "\r"),
        "tabs": clean.replace(" ", "\t"),
        "tabs between numbers": clean.replace(" ", "\t").replace("v\t", "v "),
        "indentation": clean.replace("\n", "\n  "),
        "decimal commas": clean.replace(".", ","),
        "+1 and .5": vertices(points, "v %+f %+f %+f\n").replace("0.", ".") + all_faces,
        "upper case": clean.upper(),
        "trailing comments": vertices(points, "v %f %f %f # corner\n") + all_faces,
        "negative indices": vertices(points) + shared + faces(0, len(quads), shift=-len(points)),
        "exponents": vertices(points, "v %.6e %.6e %.6e\n") + all_faces,
        "quads and triangles": vertices(points) + shared + faces(0, len(quads), whole=2),
        "vertex colours": vertices(np.hstack([points, np.abs(points)]), "v" + " %.6f" * 6 + "\n")
        + all_faces,
        "3ds Max": interleaved("v  %.4f %.4f %.4f\n", "#\n# object\n#\n\ns 2\n", " \n").replace(
            "\n", "\r\n"
        ),
        "Blockbench": interleaved("v %r %r %r\n", "o cube\n", "\n"),
    }
