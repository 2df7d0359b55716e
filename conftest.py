import pytest

from tests.making import line, mask, write_frames


@pytest.fixture
def demo(tmp_path):
    """Five frames of a moving rectangle, for the examples in docstrings too."""
    write_frames(tmp_path / "frames", range(5))
    lines = [line(mask(frame, x=10 + 2 * frame)) for frame in range(5)]
    (tmp_path / "truth.txt").write_text("".join(lines))
    (tmp_path / "keys.txt").write_text(lines[0] + lines[-1])
    return tmp_path
