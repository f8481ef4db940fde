"""Builds the files that no library at hand writes."""

import io
import random
import struct
import zipfile

from PIL import Image

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def parts_of(document):
    with zipfile.ZipFile(io.BytesIO(saved(document))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def picture(format="PNG"):
    buffer = io.BytesIO()
    Image.frombytes("L", (80, 80), random.Random(1).randbytes(6400)).save(buffer, format)
    return buffer.getvalue()


def open_document(kind, body, styles="", parts=None):
    prefixes = ("office", "text", "table", "style", "draw", "presentation")
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes
    )
    content = (
        f'<office:document-content {namespaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content, **(parts or {})}
    )


def compound_file(tree):
    """An OLE file from nested dicts of bytes, with every stream in the mini stream."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "kind": 1, "next": _FREE, "child": _FREE, "start": _END, "size": 0}
        entries.append(entry)
        if isinstance(content, dict):
            for child in content.items():
                index = len(entries)
                add(*child)["next"], entry["child"] = entry["child"], index
        else:
            count = -(-len(content) // 64)
            entry.update(kind=2, size=len(content), start=len(small_chain) if count else _END)
            small_chain.extend(_chain(len(small_chain), count))
            small.extend(content.ljust(count * 64, b"\0"))
        return entry

    root, sectors, chain = add("Root Entry", tree), bytearray(), [_FAT]

    def store(data):
        start, count = len(chain), -(-len(data) // 512)
        chain.extend(_chain(start, count))
        sectors.extend(data.ljust(count * 512, b"\0"))
        return start, count

    root.update(kind=5, start=store(small)[0], size=len(small))
    small_table = store(struct.pack(f"<{len(small_chain)}I", *small_chain))
    directory = store(b"".join(_directory_entry(**entry) for entry in entries))[0]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, directory, 0, 4096, *small_table, _END, 0, 0
    )
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + sectors


def _chain(start, count):
    return [*range(start + 1, start + count), _END] if count else []


def _directory_entry(name, kind, next, child, start, size):
    name = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, _FREE, next, child, start, size)
