import numpy as np
from PIL import Image

from support import cube, mod, write


def picture(cli, tmp_path, *arguments, status=0):
    assert cli("preview", *arguments, "-o", "out.png", "--size", 64)[0] == status
    return np.array(Image.open(tmp_path / "out.png")).astype(int)


def red(pixels):
    return (pixels[..., 0] > 100) & (pixels[..., 1:].max(axis=-1) < 20)


def test_two_versions_share_a_scale_and_the_mods_tiles(cli, tmp_path):
    model = mod(tmp_path, cube())
    write(tmp_path / "old.obj", cube().replace("0.5", "0.25"))
    old, new = np.vsplit(picture(cli, tmp_path, "old.obj", model), 2)
    assert old.shape == (80, 4 * 64, 3)
    assert 3.7 < red(new).sum() / red(old).sum() < 4.3


def test_a_folder_is_a_labelled_sheet_that_shows_what_does_not_load(cli, tmp_path):
    mod(tmp_path, cube())
    write(tmp_path / "m/models/m_b.obj", "f 1 2 3\n")
    good, bad = np.hsplit(picture(cli, tmp_path, "m", status=1), 2)
    assert red(good[:64]).mean() > 0.4
    assert np.ptp(bad[:64]) == 0
    assert min(good[64:].max(), bad[64:].max()) > 200
    assert not np.array_equal(good[64:], bad[64:])


def test_the_picture_cannot_replace_a_model(cli, tmp_path):
    model = mod(tmp_path, cube())
    assert cli("preview", model, "-o", model)[0] == 2
