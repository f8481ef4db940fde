"""Word and OpenDocument files that are saved as one XML file. Packed as usual, they need no reader of their own."""

import base64
import io
import zipfile

from lxml import etree

from ingestion.readers.common.package import Element

_PACKAGE = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_WORD_2003 = "{http://schemas.microsoft.com/office/word/2003/wordml}"
_LINK = '<Relationships><Relationship Id="1" Type="{}" Target="/word/document.xml"/></Relationships>'


def packaged(root: Element) -> bytes | None:
    """None for any other XML."""
    parts: dict[str, str | bytes] = {"[Content_Types].xml": ""}
    if root.tag == f"{_OFFICE}document":
        whole = etree.tostring(root)
        parts = {"mimetype": root.get(f"{_OFFICE}mimetype", ""), "content.xml": whole, "meta.xml": whole}
    elif root.tag == f"{_PACKAGE}package":
        for part in root:
            name, [data] = part.get(f"{_PACKAGE}name").lstrip("/"), part
            parts[name] = etree.tostring(data[0]) if len(data) else base64.b64decode(data.text or "")
    elif root.tag == f"{_WORD_2003}wordDocument":
        parts["word/document.xml"] = etree.tostring(root)  # It holds its own styles.
        parts["_rels/.rels"] = _LINK.format("officeDocument")
        parts["word/_rels/document.xml.rels"] = _LINK.format("styles")
    else:
        return None
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()
