"""Tell filled masks from drawn ones by their pixels, whatever another tool did to the file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from masktween.labels import MANUAL, Basis, Clip, Mask
from masktween.labels.linking import distances, paired
from masktween.provenance.ledger import Entry, Page, stamp_of

_MOVED = 0.7  # how far a corrected mask's box may lie from the old one's, as linking measures it


def restored(clip: Clip, page: Page | None) -> Clip:
    """A mask is filled only while it has the very pixels and the track that it was written with."""
    listed = page.masks if page else []
    is_blank = not page or not (listed or page.deleted or page.exits or page.names)
    if is_blank and not any(mask.stamp for mask in clip.masks):
        return clip
    digests = [mask.rle.digest() for mask in clip.masks]
    entries = [*listed, *_from_stamps(clip.masks, digests, listed)]
    same, spare = _same(clip.masks, digests, entries)
    edited = _edited(clip.masks, same, spare)
    names = _Names(clip.masks, same)
    masks = []
    for at, mask in enumerate(clip.masks):
        entry = same.get(at) or edited.get(at)
        if entry and mask.track in ("", entry.id) and mask.track != names[entry.id]:
            mask = replace(mask, track=names[entry.id])
        if at in same and same[at].origin != MANUAL and mask.track == names[same[at].id]:
            mask = _as_filled(mask, same[at])
        masks.append(
            mask if not mask.is_manual or not mask.is_accepted else replace(mask, is_accepted=False)
        )
    before = [*(page.deleted if page else ()), *((entry.frame, entry.id) for entry in listed)]
    deleted = {(frame, names[track]) for frame, track in before} - {mask.key for mask in masks}
    exits = {(frame, names[track]) for frame, track in (page.exits if page else ())}
    clip = replace(clip, masks=tuple(masks), deleted=frozenset(deleted), exits=clip.exits | exits)
    return _under_real_names(
        clip, {names[old]: real for old, real in page.names.items()} if page else {}
    )


def is_about(page: Page, clip: Clip) -> bool:
    """Whether any mask that it lists is still there. Else all would count as deleted."""
    listed = {(entry.frame, entry.pixels) for entry in page.masks}
    return not listed or any((mask.frame, mask.rle.digest()) in listed for mask in clip.masks)


def _under_real_names(clip: Clip, real: dict[str, tuple[str, str]]) -> Clip:
    """Undo the aliases that its format needed, unless a new track has taken such a name."""
    classes = clip.classes() if real else {}
    if any(name in classes and name not in real for name, _ in real.values()):
        return clip
    aliases = {name: (track, classes.get(track, "")) for track, (name, _) in real.items()}
    return replace(clip.renamed(real), aliases=aliases)


def _as_filled(mask: Mask, entry: Entry) -> Mask:
    return replace(
        mask,
        origin=entry.origin,
        confidence=entry.confidence or 0.0,
        basis=Basis(entry.keyframes, entry.prompt),
        is_accepted=entry.accepted or mask.is_accepted,
    )


def _from_stamps(masks: Sequence[Mask], digests: list[str], listed: list[Entry]) -> Iterator[Entry]:
    """What the masks' own stamps add to the ledger: their entries, and their keyframes' tracks."""
    known = {(entry.frame, entry.pixels) for entry in listed}
    stamps = {at: stamp for at, mask in enumerate(masks) if (stamp := stamp_of(mask))}
    owners = {digest: stamp.id for stamp in stamps.values() for digest in stamp.keyframes}
    for at, (mask, digest) in enumerate(zip(masks, digests, strict=True)):
        stamp = stamps.get(at)
        if stamp and (mask.frame, stamp.pixels) not in known:
            yield stamp.model_copy(update={"box": mask.rle.box()})
        elif digest in owners and (mask.frame, digest) not in known:
            yield Entry(frame=mask.frame, id=owners[digest], pixels=digest)


def _same(
    masks: Sequence[Mask], digests: list[str], entries: list[Entry]
) -> tuple[dict[int, Entry], list[Entry]]:
    """The entry of each mask that has not changed, by its place; and the entries left over."""
    waiting = defaultdict(list)
    for entry in entries:
        waiting[entry.frame, entry.pixels].append(entry)
    same = {}
    for needs_id in (True, False):
        for at, (mask, digest) in enumerate(zip(masks, digests, strict=True)):
            alike = [] if at in same else waiting.get((mask.frame, digest), [])
            if found := next((one for one in alike if one.id == mask.track or not needs_id), None):
                same[at] = found
                alike.remove(found)
    return same, [entry for alike in waiting.values() for entry in alike]


def _edited(masks: Sequence[Mask], same: dict[int, Entry], spare: list[Entry]) -> dict[int, Entry]:
    """The entries that changed masks most likely had."""
    changed, gone = defaultdict(list), defaultdict(list)
    for at, mask in enumerate(masks):
        if at not in same:
            changed[mask.frame].append(at)
    for entry in spare:
        if entry.box and entry.frame in changed:
            gone[entry.frame].append((entry, entry.box))
    edited: dict[int, Entry] = {}
    for frame, old in gone.items():
        costs = distances([masks[at].rle.box() for at in changed[frame]], [box for _, box in old])
        edited |= {changed[frame][row]: old[at][0] for row, at in paired(costs, _MOVED).items()}
    return edited


class _Names(dict[str, str]):
    """The id that each of the ledger's tracks has now. Keyframes vote first, then filled masks."""

    def __init__(self, masks: Sequence[Mask], same: dict[int, Entry]) -> None:
        votes = Counter(
            (entry.origin == MANUAL, entry.id, masks[at].track)
            for at, entry in same.items()
            if masks[at].track
        )
        self._taken: set[str] = set()
        for vote in sorted(votes, key=lambda vote: (vote[0], votes[vote]), reverse=True):
            is_drawn, old, new = vote
            if old not in self and (is_drawn or new not in self._taken):
                self[old] = new
                self._taken.add(new)

    def __missing__(self, old: str) -> str:
        new = old
        while new in self._taken:
            new += "b"
        return self.setdefault(old, new)
