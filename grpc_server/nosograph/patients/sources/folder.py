"""The sources folder, which no definition can leave."""

from pathlib import Path

from nosograph.errors import NosographError

MAX_FILES = 100_000


def files_of(folder: Path, name: str) -> list[Path]:
    """The file of that name, or the files in the folder of that name."""
    root = folder.resolve()

    def inside(path: Path) -> Path:
        if "\0" in name or not (real := path.resolve()).is_relative_to(root):
            raise NosographError(
                f"'{name}' leads out of the sources folder. Copy the data into {folder} and give its name."
            )
        return real

    try:
        path = inside(root / name)
        found = (each for each in path.rglob("*") if each.name[0] not in "._~") if path.is_dir() else [path]
        files = sorted(inside(each) for each in found if each.is_file())
    except OSError as error:
        raise NosographError(f"'{name}' cannot be read: {error.strerror}.") from None
    if not files:
        raise NosographError(f"There is no file '{name}' in the sources folder. Copy it into {folder}.")
    if len(files) > MAX_FILES:
        raise NosographError(f"'{name}' has over {MAX_FILES:,} files. Join them, as NDJSON for instance.")
    return files


def version_of(files: list[Path]) -> int:
    """Differs once a file is changed, added or removed."""
    facts = ((path, path.stat()) for path in files)
    return hash(tuple((path, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in facts))
