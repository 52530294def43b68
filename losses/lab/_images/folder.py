"""Find a reader's own images and their grades, in folders or in a label table."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from losses.lab._images.dataset import Images
from losses.lab._images.patients import find_patients
from losses.lab._images.pixels import ImageFiles, check_size
from losses.lab._reading.cells import FileOptions, FilePath, Grid, check_options, read_cells
from losses.lab._reading.grades import encode_grades, encode_groups
from losses.lab._reading.table import Sheet, find_header, read_sheet
from losses.lab._reading.values import is_number, key, listing, tidy

# Any other file is taken for an image, so that one in an unknown format is reported, not skipped.
_NOT_IMAGES = {".csv", ".tsv", ".xlsx", ".txt", ".md", ".json", ".xml", ".db", ".ini", ".zip"}
_PARTS = {"train", "training", "val", "valid", "validation", "test", "testing"}
_IMAGE = re.compile(r"(?i)(?:image|img|file|photo|path|scan)[\W_]?(?:id|name|file|path)?")


def read_images(
    folder: FilePath,
    table: FilePath | pd.DataFrame | None = None,
    *,
    image: str | int | None = None,
    target: str | int | None = None,
    group: str | int | bool | Callable[[str], Hashable] | None = None,
    grades: Iterable[Any] | None = None,
    ordered: bool = True,
    size: int = 64,
    progress: bool = True,
    **options: Unpack[FileOptions],
) -> Images:
    """Check a folder of graded images and make it ready for :func:`compare`.

    Every file is opened now, and all that are missing or unreadable are named in one error.
    Resized copies are kept in a temporary file, not in memory.

    Args:
        folder: Holds a folder for each grade or, with ``table``, the images at any depth.
        table: A CSV, TSV or xlsx file, or a DataFrame, with a row for each image.
        image: The table's column of file names, with or without extensions. The default is the
            column that names the most files. A DataFrame's index counts as one if it has a name.
        target: The table's column of grades, if more than one column could be it.
        group: What keeps a patient's images in one part of the split: a column of the table, or
            a function of the file's name without its extension. By default patients are looked
            for in the table and in the paths, as in ``10_left`` and ``10_right``, and copies of an
            image stay together. False says that all images are separate cases.
        grades: Every grade, lowest first. Evenly spaced numbers need none.
        ordered: If false, the classes need no ``grades`` and are sorted.
        size: The side in pixels of the square into which each image is fitted, 16 to 1024.
        progress: Show a progress bar on stderr.
        **options: ``sheet``, ``header``, ``delimiter`` or ``encoding`` for the table.

    Raises:
        ValueError: If an image is missing, unreadable or listed twice, or has no grade.
    """
    check_options(options)
    check_size(size)
    if not (group is None or callable(group) or np.isscalar(group)):
        raise TypeError("group must name a column of the table, or be a function of a file's name.")
    root = Path(folder).expanduser().absolute()
    if not root.is_dir():
        raise FileNotFoundError(f"There is no folder at {root}.")
    if not (files := _walk(root)):
        raise ValueError(f"There are no images in {root}.")
    problems: list[str] = []
    found: dict[str, Any] = {}
    independent, group = group is False, None if group is False else group
    if table is None:
        if image or target or not (group is None or callable(group)):
            raise ValueError("image=, target= and group= name columns, so they need table=.")
        paths, sheet = files, Sheet(pd.DataFrame(), "a folder for each grade")
        graded, source = _folders(root, files), f"The list of folders in {root.name}"
    else:
        index = _index(files)
        given = {"image": image, "target": target, "group": None if callable(group) else group}
        sheet, found = _label_table(table, given, index, options)
        graded, source = sheet.table[found["target"]], f"Column {found['target']!r}"
        paths, problems = _look_up(sheet.table[found["image"]], index, root)
    labels, names = encode_grades(graded, grades, name=source, ordered=ordered)
    pixels = ImageFiles(paths, size, progress)
    problems += [f"{p.relative_to(root)}: {why}" for p, why in sorted(pixels.unreadable.items())]
    if problems:
        raise ValueError(
            f"{len(problems):,} of the images in {root} cannot be used. Replace them, or remove "
            "them and any rows that list them:\n  "
            + "\n  ".join(problems[:20])
            + (f"\n  and {len(problems) - 20:,} more" if len(problems) > 20 else "")
        )
    if unused := sorted(set(files) - set(paths)):
        sheet.notes.append(
            f"The table does not list {len(unused):,} of the images, so they are left out: "
            f"{listing(path.name for path in unused)}."
        )
    groups = None
    if callable(group):
        groups = encode_groups(pd.Series({p.relative_to(root): group(p.stem) for p in paths}))
    elif group is not None:
        groups = encode_groups(sheet.table[found["group"]])
    if not independent:
        others = sheet.table.drop(columns=[found["image"], found["target"]] if found else [])
        groups, said = find_patients(paths, others, labels, groups, pixels.digests)
        sheet.layout += "".join(f"; grouped by {each}" for each in said)
    for note in sheet.notes:
        warnings.warn(note, stacklevel=2)
    return Images(names, pixels, labels, groups, _layout=sheet.layout)


def _walk(root: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files, seen = [], set()
    for parent, folders, names in os.walk(root, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back to a folder already read
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return [path for path in files if path.suffix.lower() not in _NOT_IMAGES]


def _folders(root: Path, files: list[Path]) -> pd.Series:
    relative = [path.relative_to(root) for path in files]
    if loose := [path.name for path in relative if len(path.parts) == 1]:
        raise ValueError(
            f"These files are in no grade's folder: {listing(loose)}. Move each into the folder "
            "of its grade, or pass table= with a row for each image."
        )
    if all(key(path.parts[0]) in _PARTS and len(path.parts) > 2 for path in relative):
        raise ValueError(
            f"The folders in {root} are parts of a split, not grades. Pass the one that holds a "
            f"folder for each grade, such as {str(root / relative[-1].parts[0])!r}."
        )
    return pd.Series([path.parts[0] for path in relative], index=list(map(str, relative)))


def _spelling(name: object) -> str:
    return tidy(str(name)).replace("\\", "/").removeprefix("./").casefold()


def _index(files: list[Path]) -> dict[Hashable, list[Path]]:
    """The files under every name that a table might give them."""
    index = defaultdict(list)
    for path in files:
        names = {str(path), *("/".join(path.parts[start:]) for start in range(1, len(path.parts)))}
        names |= {name.removesuffix(path.suffix) for name in names}
        spellings: set[Hashable] = set(map(_spelling, names))
        for spelling in spellings | {("number", key(path.stem))}:  # a spreadsheet turns 007 into 7
            index[spelling].append(path)
    return dict(index)


def _find(name: object, index: dict[Hashable, list[Path]]) -> list[Path]:
    return index.get(_spelling(name)) or index.get(("number", key(name)), [])


def _label_table(
    table: Any, given: dict[str, Any], index: dict, options: FileOptions
) -> tuple[Sheet, dict[str, Any]]:
    """The table and its columns: those given, or else the only ones that can be."""
    given = {argument: name for argument, name in given.items() if name is not None}
    if not isinstance(table, pd.DataFrame):
        table, options = _without_header(read_cells(table, options), given, index, options)
    sheet = read_sheet(table, given.values(), options)
    free = list(sheet.table.columns)
    if (label := sheet.table.index.name) is not None and label not in free:
        sheet.table[label] = sheet.table.index  # it may name the images or the patients
        sheet.table = sheet.table.rename_axis(None)
    found = {argument: sheet.column(name, argument) for argument, name in given.items()}
    if "image" not in found and (names := sheet.table.columns.drop(list(found.values()))).size:
        found["image"] = _image_column(sheet, list(names), index)
    free = [column for column in free if column not in found.values()]
    if "target" not in found and len(free) == 1:
        found["target"] = free[0]
    if "image" not in found or "target" not in found:
        raise ValueError(
            f"Pass image= and target= to say which of the table's columns "
            f"({listing(sheet.table.columns, 30)}) hold the file names and the grades."
        )
    sheet.layout += "; " + ", ".join(f"{argument} {name!r}" for argument, name in found.items())
    return sheet, found


def _without_header(
    grid: Grid, given: dict[str, Any], index: dict, options: FileOptions
) -> tuple[Grid, FileOptions]:
    """If the row that would be the header names an image, the table starts there and has none."""

    def names_an_image(at: int) -> bool:
        return any(_find(cell, index) for cell in grid.rows[at].filled)

    if options.get("header") is None:
        start = (
            0 if names_an_image(0) else find_header(grid.rows, set(map(key, given.values())), True)
        )
        if names_an_image(start):
            return Grid(grid.rows[start:], grid.delimiter), options | {"header": False}
    return grid, options


def _image_column(sheet: Sheet, names: list[Any], index: dict) -> Any:
    """The column that names the files. Where files are numbered, row numbers can do so too."""
    files = {name: [tuple(_find(cell, index)) for cell in sheet.table[name]] for name in names}
    counts = {name: len(set(files[name]) - {()}) for name in names}
    # A column of ages can name some files too, but it repeats itself.
    able = [n for n in names if counts[n] and sheet.table[n].nunique() >= 0.9 * len(sheet.table)]
    if not able:
        return max(names, key=lambda name: counts[name])
    written_out = [name for name in able if not any(map(is_number, map(key, sheet.table[name])))]
    able = written_out or [name for name in able if _IMAGE.fullmatch(str(name))] or able
    best = max(able, key=lambda name: counts[name])
    if rivals := [name for name in able if _disagree(files[name], files[best])]:
        raise ValueError(
            f"The columns {listing([best, *rivals])} could each name the images, and they "
            f"disagree. Say which holds the file names, as in image={rivals[-1]!r}."
        )
    return best


def _disagree(some: list[tuple[Path, ...]], others: list[tuple[Path, ...]]) -> bool:
    return any(a and b and not set(a) & set(b) for a, b in zip(some, others, strict=True))


def _look_up(names: pd.Series, index: dict, root: Path) -> tuple[list[Path], list[str]]:
    rows: dict[Path, Hashable] = {}
    problems = []
    if not any(_find(name, index) for name in names):
        example = next(iter(index.values()))[0].relative_to(root).as_posix()
        raise ValueError(
            f"No name in column {names.name!r} ({listing(names, 3)}) is a file in {root}. Write "
            f"them as they are within that folder, such as {example!r}, or pass another image=."
        )
    for row, name in names.items():
        found = _find(name, index)
        if not found:
            problems.append(f"{name} (row {row}): there is no such file")
        elif len(found) > 1:
            choices = listing(str(path.relative_to(root)) for path in found)
            problems.append(f"{name} (row {row}): could be any of {choices}; write it in full")
        elif found[0] in rows:
            problems.append(f"{name} (row {row}): already listed in row {rows[found[0]]}")
        else:
            rows[found[0]] = row
    return list(rows), problems
