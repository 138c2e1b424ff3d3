"""Mounts a folder as a disk that ignores case and Unicode form, as those of macOS do.

Usage: folding-disk.py FOLDER MOUNT_POINT FORM. With the form "kept", a name is stored as it was
given, as on APFS. With "NFD" it is decomposed, as on HFS+. It ends when its input is closed.
"""

import os
import subprocess
import sys
import threading
import unicodedata

from fusepy import FUSE, Operations

FOLDER, MOUNT_POINT, FORM = sys.argv[1:]


def folded(name):
    return unicodedata.normalize("NFD", name.casefold())


def stored(name):
    return name if FORM == "kept" else unicodedata.normalize(FORM, name)


def real(path):
    found = FOLDER
    for name in filter(None, path.split("/")):
        if not os.path.lexists(f"{found}/{name}"):
            same = [other for other in os.listdir(found) if folded(other) == folded(name)]
            name = same[0] if same else stored(name)
        found = f"{found}/{name}"
    return found


def on_path(call):
    return lambda _, path, *rest: call(real(path), *rest)


class Disk(Operations):
    chmod = on_path(os.chmod)
    mkdir = on_path(os.mkdir)
    rmdir = on_path(os.rmdir)
    unlink = on_path(os.unlink)
    readlink = on_path(os.readlink)
    open = on_path(os.open)
    utimens = on_path(os.utime)
    create = on_path(lambda path, mode: os.open(path, os.O_RDWR | os.O_CREAT, mode))
    readdir = on_path(lambda path, _: [".", "..", *os.listdir(path)])
    truncate = on_path(lambda path, length, _=None: os.truncate(path, length))
    symlink = on_path(lambda path, target: os.symlink(target, path))
    link = on_path(lambda path, source: os.link(real(source), path))

    def init(self, _):
        print("mounted", flush=True)

    def getattr(self, path, _=None):
        stats = os.lstat(real(path))
        fields = "mode nlink uid gid size atime mtime ctime".split()
        return {f"st_{field}": getattr(stats, f"st_{field}") for field in fields}

    def rename(self, old, new):
        source, target = real(old), real(new)
        if source == target:
            target = f"{os.path.dirname(target)}/{stored(os.path.basename(new))}"
        os.rename(source, target)

    def read(self, _, size, offset, descriptor):
        return os.pread(descriptor, size, offset)

    def write(self, _, data, offset, descriptor):
        return os.pwrite(descriptor, data, offset)

    def release(self, _, descriptor):
        os.close(descriptor)


def unmount_at_end_of_input():
    sys.stdin.read()
    subprocess.run(["fusermount", "-uz", MOUNT_POINT], check=True)
    os._exit(0)


threading.Thread(target=unmount_at_end_of_input, daemon=True).start()
FUSE(Disk(), MOUNT_POINT, foreground=True, nothreads=True, entry_timeout=0, attr_timeout=0)
