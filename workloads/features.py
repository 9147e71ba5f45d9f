#!/usr/bin/env python3
"""Writes small scenes that each show one feature, with their cameras, for `cargo xtask bench --features`.

Needs numpy and pillow. The output is deterministic.
"""

import argparse
import base64
import json
import math
from pathlib import Path

import numpy as np
from generate import FRAMES, Obj, Vec, looking, save_cameras, texture
from PIL import Image

UNITS_PER_METRE = 32
TURNS = [2 * math.pi * i / FRAMES for i in range(FRAMES)]
# The room is 16 m square and 8 m high. From these poses its east wall fills the picture.
AT_WALL = [looking((4.5, 0.0, 4.0), 0.25 * math.cos(a), 0.2 * math.sin(a)) for a in TURNS]
AT_FLOOR = [((7 * math.cos(a), 7 * math.sin(a), 4.0), (0.0, 0.0, 0.0)) for a in TURNS]
TUBE_RINGS, TUBE_SIDES, TUBE_JOINTS = 32, 16, 8


def brush(low: Vec, high: Vec, name: str) -> str:
    """A box, in map units."""
    faces = []
    for axis in range(3):
        u, v = np.eye(3)[(axis + 1) % 3], np.eye(3)[(axis + 2) % 3]
        for corner, first, second in ((low, u, v), (high, v, u)):
            points = (corner + step for step in (0 * u, first, second))
            faces.append(" ".join("( {:g} {:g} {:g} )".format(*point) for point in points) + f" {name} 0 0 0 1 1")
    return "{\n" + "\n".join(faces) + "\n}\n"


def entity(classname: str, brushes: str = "", **keys: str) -> str:
    return "{\n" + "".join(f'"{key}" "{value}"\n' for key, value in {"classname": classname, **keys}.items()) + brushes + "}\n"


def room(stem: Path, poses: list[tuple[Vec, Vec]], east: str = "brick", pane: str = "", more: str = "", **world: str) -> None:
    """A sealed room. `pane` is the texture of a sheet before its east wall."""
    brushes = [
        brush((-272, -272, -16), (272, 272, 0), "brick"),
        brush((-272, -272, 256), (272, 272, 272), "brick"),
        brush((-272, -272, 0), (272, -256, 256), "brick"),
        brush((-272, 256, 0), (272, 272, 256), "brick"),
        brush((-272, -256, 0), (-256, 256, 256), "brick"),
        brush((256, -256, 0), (272, 256, 256), east),
    ]
    if pane:
        brushes.append(sheet(pane))
    start = entity("info_player_start", origin="0 0 24")
    stem.with_suffix(".map").write_text(entity("worldspawn", "".join(brushes), **world) + start + more)
    save_cameras(stem, poses)


def sheet(name: str) -> str:
    return brush((248, -256, 0), (256, 256, 256), name)


def tinted_wall(stem: Path) -> None:
    obj = Obj()
    obj.rect(0, -1, 8.0, (-8.0, 8.0), (0.0, 8.0))
    colours = iter(("1 0.4 0.4", "0.4 1 0.4", "0.4 0.4 1", "1 1 0.4"))
    obj.lines = [f"{line.rsplit(' ', 3)[0]} {next(colours)}" if line.startswith("v ") else line for line in obj.lines]
    obj.save(stem)
    save_cameras(stem, AT_WALL)


def terrain(stem: Path) -> None:
    """256 m of hills, 16 m high."""

    def height(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return 8 + 5 * np.sin(x / 19) * np.cos(y / 23) + 2 * np.sin(x / 7 + y / 11)

    x, y = np.meshgrid(np.linspace(-128, 128, 129), np.linspace(128, -128, 129))
    Image.fromarray(np.round(height(x, y) * 255 / 16).astype(np.uint8)).save(stem.with_name("hills.png"))
    world = entity("worldspawn", _sky="sky", _sunlight="170", _sunlight2="80", _sun_mangle="30 -50 0")
    hills = entity("misc_terrain", origin="-4096 -4096 0", heightmap="hills.png", height="512", texture="brick")
    stem.with_suffix(".map").write_text(world + hills + entity("info_player_start", origin=f"0 0 {9 * UNITS_PER_METRE}"))
    places = [(40 * math.cos(a), 40 * math.sin(a), 3 * a) for a in TURNS]
    save_cameras(stem, [looking((x, y, float(height(np.array(x), np.array(y))) + 2), yaw, -0.15) for x, y, yaw in places])


def tube(stem: Path, skinned: bool) -> None:
    """An upright tube, 2 m long. With a skin, each vertex follows two joints, and one clip bends them all."""
    accessors: list[dict[str, object]] = []
    views: list[dict[str, int]] = []
    data = bytearray()

    def accessor(values: object, kind: str, dtype: str = "<f4") -> int:
        array = np.array(values, dtype)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data.extend(array.tobytes())
        rows = array.reshape(len(array), -1)
        accessors.append({
            "bufferView": len(views) - 1, "componentType": 5126 if dtype == "<f4" else 5123, "count": len(array),
            "type": kind, "min": rows.min(0).tolist(), "max": rows.max(0).tolist(),
        })
        return len(accessors) - 1

    grid = [(ring / (TUBE_RINGS - 1), 2 * math.pi * side / TUBE_SIDES) for ring in range(TUBE_RINGS) for side in range(TUBE_SIDES)]
    edges = [(i, i - i % TUBE_SIDES + (i + 1) % TUBE_SIDES) for i in range(len(grid) - TUBE_SIDES)]
    indices = [i for a, b in edges for i in (a, a + TUBE_SIDES, b, b, a + TUBE_SIDES, b + TUBE_SIDES)]
    attributes = {"POSITION": accessor([(0.3 * math.cos(a), 2 * up, 0.3 * math.sin(a)) for up, a in grid], "VEC3")}
    attributes["NORMAL"] = accessor([(math.cos(a), 0, math.sin(a)) for _, a in grid], "VEC3")
    mesh = {"primitives": [{"attributes": attributes, "indices": accessor(indices, "SCALAR", "<u2")}]}
    gltf: dict[str, object] = {"asset": {"version": "2.0"}, "meshes": [mesh], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}
    if skinned:
        joints, step = range(1, TUBE_JOINTS + 1), 2 / (TUBE_JOINTS - 1)
        blends = [divmod(0.999 * up * (TUBE_JOINTS - 1), 1) for up, _ in grid]
        attributes["JOINTS_0"] = accessor([(joint, joint + 1, 0, 0) for joint, _ in blends], "VEC4", "<u2")
        attributes["WEIGHTS_0"] = accessor([(1 - part, part, 0, 0) for _, part in blends], "VEC4")
        binds = accessor([[*np.eye(4).flat[:12], 0, -step * (joint - 1), 0, 1] for joint in joints], "MAT4")
        sway = {"input": accessor([0, 1], "SCALAR"), "output": accessor([(0, 0, math.sin(a), math.cos(a)) for a in (-0.03, 0.03)], "VEC4")}
        chain = [{"translation": [0, step * (j > 1), 0], **({"children": [j + 1]} if j < TUBE_JOINTS else {})} for j in joints]
        gltf |= {
            "nodes": [{"mesh": 0, "skin": 0}, *chain],
            "scenes": [{"nodes": [0, 1]}],
            "skins": [{"joints": list(joints), "inverseBindMatrices": binds}],
            "animations": [{"name": "sway", "samplers": [sway], "channels": [{"sampler": 0, "target": {"node": j, "path": "rotation"}} for j in joints]}],
        }
    buffer = {"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
    stem.with_suffix(".gltf").write_text(json.dumps(gltf | {"accessors": accessors, "bufferViews": views, "buffers": [buffer]}))
    save_cameras(stem, [((3 * math.cos(a), 3 * math.sin(a), 1.5), (0.0, 0.0, 1.0)) for a in TURNS])


def pictures(folder: Path) -> None:
    """The same bricks under each name that gives a texture a meaning. Half of the cut-out is holes."""
    texture(folder)
    (folder / "textures").mkdir(exist_ok=True)
    brick = Image.open(folder / "brick.png")
    for name in ("brick", "sky", "star_water"):
        brick.save(folder / f"textures/{name}.png")
    fence = np.array(brick.convert("RGBA"))
    fence[:, np.arange(64) % 16 < 8, 3] = 0
    Image.fromarray(fence).save(folder / "textures/{fence.png")
    Image.fromarray(fence[:32, :32]).save(folder / "bush.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    pictures(folder)
    room(folder / "plain", AT_WALL)
    room(folder / "light-map", AT_WALL, more=entity("light", origin="128 0 128"))
    room(folder / "cut-out", AT_WALL, more=entity("func_detail_illusionary", sheet("{fence")))
    room(folder / "water", AT_WALL, pane="*water")
    room(folder / "sky", AT_WALL, east="sky")
    room(folder / "stipple", AT_WALL, more=entity("func_illusionary", sheet("brick"), alpha="0.5", _stipple="1"))
    room(folder / "blend", AT_WALL, more=entity("func_illusionary", sheet("brick"), alpha="0.5"))
    room(folder / "fog", AT_WALL, _fog="32 256", _fog_color="150 170 200")
    room(folder / "room", AT_FLOOR, _models="bush.png")
    tinted_wall(folder / "tint")
    terrain(folder / "terrain")
    tube(folder / "rigid", skinned=False)
    tube(folder / "skinned", skinned=True)


if __name__ == "__main__":
    main()
