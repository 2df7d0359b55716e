"""Run in the other tools' own environment: print what each reads, as COCO RLE texts by frame."""

import contextlib
import json
import sys
from pathlib import Path


def text(pixels):
    import numpy as np
    from pycocotools import mask

    return mask.encode(np.asfortranarray(pixels, np.uint8))["counts"].decode()


def pycocotools(path):
    from pycocotools.coco import COCO

    data = COCO(path)
    for one in data.anns.values():
        yield data.imgs[one["image_id"]]["frame_id"], text(data.annToMask(one))


def datumaro(path, format):
    import datumaro

    for item in datumaro.Dataset.import_from(path, format):
        for one in (own for own in item.annotations if isinstance(own, datumaro.Mask)):
            yield int(item.id.rpartition("/")[2]), text(one.image)


def trackeval(name, **settings):
    import trackeval
    from pycocotools import mask

    data = getattr(trackeval.datasets, name)({"TRACKERS_TO_EVAL": [], **settings})
    for frame, masks in enumerate(data._load_raw_file(None, "clip", True)["gt_dets"]):
        for one in masks:
            yield frame, text(mask.decode(one))


def main(root, frames):
    lengths = {"SEQ_INFO": {"clip": frames}}
    readers = {
        "pycocotools": pycocotools(root / "coco" / "annotations" / "instances_default.json"),
        "Datumaro, COCO": datumaro(str(root / "coco"), "coco_instances"),
        "Datumaro, CVAT": datumaro(str(root / "cvat"), "cvat"),
        "Datumaro, MOTS": datumaro(str(root / "mots"), "mots"),
        "TrackEval, MOTS": trackeval("KittiMOTS", GT_FOLDER=str(root / "kitti"), **lengths),
        "TrackEval, DAVIS": trackeval("DAVIS", GT_FOLDER=str(root / "davis"), **lengths),
        "TrackEval, YouTube-VIS": trackeval(
            "YouTubeVIS", GT_FOLDER=f"{root}/", SPLIT_TO_EVAL="val"
        ),
    }
    with contextlib.redirect_stdout(sys.stderr):
        found = {name: sorted(reader) for name, reader in readers.items()}
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
