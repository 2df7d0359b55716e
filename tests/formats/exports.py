"""Label files as the other tools write them."""

import json

from masktween.storage import write_text

SIZE = "<original_size><width>64</width><height>48</height></original_size>"
LABELS = "<labels><label><name>car</name><attributes/></label></labels>"


def square(x, y=10, side=10):
    return [x, y, x + side, y, x + side, y + side, x, y + side]


def polygon(x, inner="", **fields):
    points = ";".join(f"{a},{b}" for a, b in zip(square(x)[::2], square(x)[1::2], strict=True))
    return element("polygon", inner, points=points, **fields)


def element(tag, inner="", **fields):
    return f"<{tag} " + " ".join(f'{k}="{v}"' for k, v in fields.items()) + f">{inner}</{tag}>"


def track(number, *shapes, label="car", **fields):
    return element("track", "".join(shapes), id=number, label=label, **fields)


def lone_mask(number, frame, x, **fields):
    """A mask, which CVAT exports as a track of its own."""
    shape = {"rle": "0, 100", "left": x, "top": 10, "width": 10, "height": 10, "keyframe": 1}
    shown = element("mask", frame=frame, outside=0, **shape)
    return track(number, shown, element("mask", frame=frame + 1, outside=1, **shape), **fields)


def image(number, name, *shapes, **fields):
    return element("image", "".join(shapes), id=number, name=name, width=64, height=48, **fields)


def cvat(path, *elements, task="", meta=None):
    meta = meta or f"<task><name>t</name>{task}{SIZE}{LABELS}</task><source>t.mp4</source>"
    body = (
        f"<annotations><version>1.1</version><meta>{meta}</meta>{''.join(elements)}</annotations>"
    )
    write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{body}')
    return path


def coco(path, frames=(0, 4), **more):
    content = {
        "info": {"year": 2020},
        "videos": [{"id": 3, "name": "clip"}],
        "categories": [{"id": 5, "name": "car"}],
        "images": [
            {"id": n + 1, "video_id": 3, "frame_id": n, "file_name": f"clip/{n:06}.png"}
            | {"height": 48, "width": 64}
            for n in frames
        ],
        "annotations": [
            {"id": n + 1, "image_id": n + 1, "category_id": 5, "instance_id": 9, "note": "mine"}
            | {"segmentation": [square(10 + 2 * n)], "attributes": {"colour": "red"}, **more}
            for n in frames
        ],
    }
    write_text(path, json.dumps(content))
    return path


def youtube_vis(path, frames=(0, 2, 4)):
    shapes = [[square(10 + 2 * n)] if n in (frames[0], frames[-1]) else None for n in frames]
    video = {"id": 1, "height": 48, "width": 64, "length": len(frames)}
    own = {"id": 4, "video_id": 1, "category_id": 5, "segmentations": shapes}
    content = {
        "videos": [video | {"file_names": [f"clip/{n:06}.png" for n in frames]}],
        "categories": [{"id": 5, "name": "car"}],
        "annotations": [own | {"occlusion": list("abcdefg"[: len(frames)]), "note": "mine"}],
    }
    write_text(path, json.dumps(content))
    return path


def labelme(folder, shapes):
    """`shapes` are a label, a group and an x for each object, by frame."""
    for frame, own in shapes.items():
        records = [
            {"label": label, "group_id": group, "shape_type": "polygon", "flags": {"wet": True}}
            | {"points": [square(x)[at : at + 2] for at in range(0, 8, 2)]}
            for label, group, x in own
        ]
        content = {"version": "5.0", "shapes": records, "imagePath": f"{frame:06}.png"}
        content |= {"imageHeight": 48, "imageWidth": 64, "imageData": None, "note": "mine"}
        write_text(folder / f"{frame:06}.json", json.dumps(content))
    return folder
