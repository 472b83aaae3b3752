"""The cache of adapters, and the check that one is still fresh.

Every command with -mesa comes through here, so the usual case imports little and starts nothing:
it compares the times of the files that the adapter was made from with those noted at the time.
Only if one differs are ninja and the compiler asked.

    CACHE/nirtext/MESA-HASH/lock
                           /libnir/        Mesa's build, if only its source was given
                           /adapter-HASH/  for each version of our source and set of extensions
"""

import fcntl
import os
import time
import zlib

HERE = os.path.dirname(os.path.abspath(__file__))
UNUSED_SECONDS = 14 * 24 * 3600  # after which an adapter's folder is removed


def digest(*texts: str) -> str:
    """Importing hashlib would take as long as all the rest."""
    data = os.fsencode("\0".join(texts))
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def read_folder(top: str, suffixes: tuple[str, ...]) -> dict[str, str]:
    texts = {}
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names if name.endswith(suffixes)):
            with open(path, encoding="utf-8") as file:
                texts[path[len(top) + 1:]] = file.read()
    return dict(sorted(texts.items()))


def state_of(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_mtime_ns} {status.st_size}"


def is_fresh(stamp: str) -> bool:
    try:
        with open(stamp, "rb") as file:
            words = os.fsdecode(file.read()).split("\0")
    except FileNotFoundError:
        return False
    return all(state_of(path) == state for path, state in zip(words[::2], words[1::2]))


def rebuild(mesa: str, folder: str, sources: dict[str, str], extras: list[str]) -> None:
    import shutil
    from pathlib import Path

    from .adapter import Adapter
    from .tree import Build

    home, stamp, files = Path(folder).parent, Path(folder, "stamp"), list(map(Path, extras))
    for outdated in [stamp, *Path(folder).glob("*.builtin")]:
        outdated.unlink(missing_ok=True)
    started = time.time_ns()
    build = Build(Path(mesa), home / "libnir")
    build.update([path for path in files if path.suffix == ".a"])
    inputs = Adapter(build, Path(folder), sources, files).update() | build.inputs()
    states = {os.path.normpath(path): state_of(str(path)) for path in inputs}
    for path, state in states.items():
        # A source that was saved while ninja ran may or may not be in the build.
        is_source = not path.startswith((f"{build.folder}/", f"{folder}/"))
        if is_source and state != "missing" and int(state.split()[0]) > started:
            states[path] = "edited"
    text = "\0".join(word for pair in states.items() for word in pair)
    stamp.with_suffix(".new").write_bytes(os.fsencode(text))
    stamp.with_suffix(".new").replace(stamp)
    for other in home.glob("adapter-*"):
        if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(other)


def fresh_adapter(mesa: str, extras: list[str]) -> str:
    """The folder that holds `adapter`, `catalog.tsv`, `ops.tsv` and the sets of options."""
    mesa = os.path.realpath(os.path.expanduser(mesa))
    extras = [os.path.realpath(os.path.expanduser(path)) for path in extras]
    os.stat(mesa)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    home = os.path.abspath(f"{cache}/nirtext/{os.path.basename(mesa)}-{digest(mesa)}")
    sources = read_folder(os.path.join(os.path.dirname(HERE), "adapter"), (".c", ".h"))
    sources |= read_folder(os.path.join(os.path.dirname(HERE), "options"), (".opts",))
    recipe = [*read_folder(HERE, (".py",)).values(), os.environ.get("NIRTEXT_MESA_LDFLAGS", "")]
    folder = os.path.join(home, f"adapter-{digest(*sources.values(), *recipe, *extras)}")
    stamp = os.path.join(folder, "stamp")
    if not is_fresh(stamp):
        os.makedirs(folder, exist_ok=True)
        with open(os.path.join(home, "lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # Whoever held the lock may have done the work.
            if not is_fresh(stamp):
                rebuild(mesa, folder, sources, extras)
    os.utime(folder)
    return folder
