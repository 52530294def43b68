import gc
import pickle
import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from losses import lab
from losses.lab._images.pixels import decode
from tests.lab.saved import FORMS, save


def paint(path, shade=100, size=(20, 20)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (shade,) * 3).save(path)


def read(*args, size=16, **options):
    return lab.read_images(*args, size=size, progress=False, **options)


def graded(data):
    """Each file's grade, over all three parts."""
    return {
        path.stem: data.grades[label]
        for part in (data.train, data.val, data.test)
        for path, label in zip(part.images.paths, part.labels, strict=True)
    }


@pytest.fixture
def eyes(tmp_path):
    """Both eyes of 15 patients, laid out as EyePACS is. The shade of an image shows its grade."""
    rows = [[f"{i}_{side}", (i + j) % 3] for i in range(15) for j, side in enumerate(SIDES)]
    for name, level in rows:
        paint(tmp_path / "train" / f"{name}.png", 100 * level)
    return tmp_path / "train", rows


SIDES = ("left", "right")


def test_a_folder_for_each_grade(tmp_path):
    for name in ("None/a.png", "mild/b.JPG", "mild/clinic/c.tif", "severe/d.webp"):
        paint(tmp_path / name)
    for clutter in ("mild/.DS_Store", "mild/Thumbs.db", "README.txt"):
        (tmp_path / clutter).write_text("x")
    with pytest.raises(ValueError, match=r"order.*grades="):
        read(tmp_path)
    data = read(tmp_path, grades=["none", "mild", "severe"])
    assert graded(data) == {"a": "none", "b": "mild", "c": "mild", "d": "severe"}
    paint(tmp_path / "loose.png")
    with pytest.raises(ValueError, match=r"no grade's folder: 'loose\.png'"):
        read(tmp_path)


def test_a_label_table_in_any_form(eyes, tmp_path):
    folder, rows = eyes
    tables = [write([["image", "level"], *rows]) for write in FORMS.values()]
    tables += [FORMS["clean"](rows), FORMS["clean"]([[b, f"train\\{a}.png"] for a, b in rows])]
    tables += [FORMS["title"](rows), pd.Series(dict(rows), name="level").to_csv()]
    for content in tables:
        assert graded(read(folder, save(tmp_path, content))) == dict(rows)


def test_pixels_stay_with_their_labels(eyes):
    data = read(eyes[0], pd.DataFrame(eyes[1][::-1], columns=["id_code", "diagnosis"]))
    for part in data.split(seed=3):
        batch = part.x[torch.arange(len(part))]
        assert batch.shape == (len(part), 3, 16, 16) and batch.dtype == torch.float32
        torch.testing.assert_close(batch.mean((1, 2, 3)), part.y * 100 / 255)


@pytest.mark.parametrize("group", [None, "Patient", lambda name: name.split("_")[0]])
def test_both_eyes_stay_in_one_part(eyes, group):
    table = pd.DataFrame(eyes[1], columns=["image", "level"]).assign(patient=np.arange(30) // 2)
    data = read(eyes[0], table, target="level", group=group)
    parts = (data.train, data.val, data.test)
    patients = [{path.stem.split("_")[0] for path in part.images.paths} for part in parts]
    assert all(patients) and sum(map(len, patients)) == 15


def test_every_bad_file_is_named_at_once(eyes):
    folder, rows = eyes
    (folder / "1_left.png").unlink()
    (folder / "2_left.png").write_text("not an image")
    noise = np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype=np.uint8)
    Image.fromarray(noise).save(folder / "cut.jpg")
    (folder / "cut.jpg").write_bytes((folder / "cut.jpg").read_bytes()[:2000])
    paint(folder / "3_left.jpg")
    with pytest.raises(ValueError, match=r"^5 of the images") as caught:
        read(folder, pd.DataFrame([*rows, ["cut", 0], ["4_left", 1]], columns=["a", "b"]))
    for line in (
        "1_left (row 2): there is no such file",
        "2_left.png: not an image",
        "cut.jpg: image file is truncated",
        "3_left (row 6): could be any of",
        "4_left (row 31): already listed in row 8",
    ):
        assert line in str(caught.value)


def test_an_image_that_the_table_omits_is_reported(eyes):
    with pytest.warns(UserWarning, match=r"left out: '0_left\.png'"):
        read(eyes[0], pd.DataFrame(eyes[1][1:], columns=["image", "level"]))


@pytest.mark.parametrize(
    ("image", "name", "expected"),
    [
        (Image.new("L", (9, 9), 77), "grey.png", (77, 77, 77)),
        (Image.new("I;16", (9, 9), 77 * 257), "deep.png", (77, 77, 77)),
        (Image.new("F", (9, 9), 0.2), "float.tif", (51, 51, 51)),
        (Image.new("RGBA", (9, 9), (200, 100, 0, 51)), "alpha.png", (40, 20, 0)),
        (Image.new("LA", (9, 9), (200, 0)), "clear.png", (0, 0, 0)),
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "print.tif", (255, 0, 0)),
        (Image.new("RGB", (9, 9), (0, 255, 0)).convert("P"), "palette.gif", (0, 255, 0)),
        (Image.new("1", (9, 9), 1), "bits.bmp", (255, 255, 255)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_mode_becomes_the_right_colour(tmp_path, image, name, expected):
    image.save(tmp_path / name)
    assert (decode(tmp_path / name, 16) == expected).all()


def test_a_wide_image_is_padded_and_stood_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # taken with the camera on its side
    Image.new("RGB", (400, 200), "white").save(tmp_path / "a.jpg", exif=exif)
    lit = decode(tmp_path / "a.jpg", 16)[..., 0] > 200
    assert lit[:, 4:12].all() and lit.sum() == 16 * 8


def test_images_are_not_held_in_memory(tmp_path):
    for i in range(600):
        paint(tmp_path / str(i % 2) / f"{i}.bmp", size=(2, 2))
    tracemalloc.start()
    train, _, _ = read(tmp_path, size=224).split()
    batch = train.x[torch.arange(8)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert batch.shape == (8, 3, 224, 224) and peak < 600 * 224 * 224 * 3 / 4


def test_the_temporary_file_goes_and_a_copy_still_reads(eyes, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    data = read(eyes[0], pd.DataFrame(eyes[1], columns=["image", "level"]))
    copy, expected = pickle.loads(pickle.dumps(data)), data.test.images[:]
    assert len(list(scratch.iterdir())) == 1
    del data
    gc.collect()
    assert not list(scratch.iterdir())
    np.testing.assert_array_equal(copy.test.images[:], expected)


def test_a_patient_column_is_the_group(eyes, tmp_path):
    folder, rows = eyes
    table = pd.DataFrame(rows, columns=["image", "level"]).assign(patient_id=np.arange(30) // 6)
    data = read(folder, table, target="level")
    assert sum(len(set(part.groups)) for part in data.split()) == 5
    assert "grouped by 'patient_id'" in repr(data)
    assert read(folder, table, target="level", group=False).split()[0].groups is None
    data = read(folder, save(tmp_path, table.to_csv(index=False)), target=2, group="patient_id")
    assert sum(len(set(part.groups)) for part in data.split()) == 5
    assert "target 'level', group 'patient_id', image 'image'" in repr(data)


@pytest.mark.parametrize(
    ("path", "column"),
    [("{i}.png", "who"), ("{patient}_{i}.png", None), ("{patient}/{i}.png", None)],
)
def test_patients_are_recognised_by_their_shared_grades(tmp_path, path, column):
    patients = np.arange(90) // 3
    names = [path.format(i=f"x{i}", patient=patient) for i, patient in enumerate(patients)]
    for name in names:
        paint(tmp_path / name)
    table = pd.DataFrame({"image": names, "level": patients // 10, "site": np.arange(90) % 13})
    data = read(tmp_path, table.assign(who=patients) if column else table, target="level")
    assert data._groups.tolist() == patients.tolist()
    with pytest.raises(ValueError, match=r"split divides 30 .*group=False"):
        lab.compare(data, split=["train", "val", "test"] * 30)


def test_copies_of_an_image_stay_together(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(20, 16, 16, 3), dtype=np.uint8)
    for i in range(40):
        (tmp_path / str(i % 2)).mkdir(exist_ok=True)
        Image.fromarray(noise[i % 20]).save(tmp_path / str(i % 2) / f"{i}.png")
    assert np.bincount(read(tmp_path)._groups).tolist() == [2] * 20


@pytest.mark.parametrize("start", ["train/", "./train/", "train\\"])
def test_a_path_may_start_above_the_folder(eyes, start):
    folder, rows = eyes
    table = pd.DataFrame([[f"{start}{name}.png", level] for name, level in rows])
    assert graded(read(folder, table)) == dict(rows)


def test_paths_from_another_machine_get_one_line_of_advice(eyes):
    folder, rows = eyes
    table = pd.DataFrame([[f"D:/old/test/{name}.png", level] for name, level in rows])
    with pytest.raises(ValueError, match=r"^No name in column 0 .*such as '0_left\.png'"):
        read(folder, table)
    assert graded(read(folder, table.replace("D:/old/test/", "", regex=True))) == dict(rows)


def test_a_list_parted_by_spaces_asks_for_its_delimiter(eyes, tmp_path):
    folder, rows = eyes
    path = save(tmp_path, "".join(f"{name}.png {level}\n" for name, level in rows))
    with pytest.raises(ValueError, match='delimiter=" "'):
        read(folder, path)
    assert graded(read(folder, path, delimiter=" ")) == dict(rows)


@pytest.mark.filterwarnings("error")
def test_row_numbers_are_not_taken_for_numbered_images(tmp_path):
    right = {str(i): i % 3 for i in range(11, -1, -1)}
    for name in right:
        paint(tmp_path / f"{name}.png")
    table = pd.DataFrame({"row": range(12), "image": list(right), "level": right.values()})
    for given in (table, table.set_index("image")):
        assert graded(read(tmp_path, given, target="level")) == right
    table = table.rename(columns={"image": "id"})
    with pytest.raises(ValueError, match=r"'row', 'id' could each name.*image='id'"):
        read(tmp_path, table, target="level")
    assert graded(read(tmp_path, table, image="id", target="level")) == right


def test_folders_of_a_split_are_not_classes(tmp_path):
    for name in ("train/cat/a", "train/owl/b", "test/cat/c", "test/owl/d"):
        paint(tmp_path / f"{name}.png")
    with pytest.raises(ValueError, match=r"parts of a split.*train'"):
        read(tmp_path, ordered=False)
    assert graded(read(tmp_path / "train", ordered=False)) == {"a": "cat", "b": "owl"}
