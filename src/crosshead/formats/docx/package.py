"""The zip file of XML parts that a Word document is."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from crosshead.errors import InputError
from crosshead.formats.base import MAX_UNPACKED_BYTES

MAX_PARTS = 20_000
MAX_XML_BYTES = 128_000_000
MAX_XML_TAGS = 5_000_000

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_CONTENT_TYPES = "[Content_Types].xml"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_STYLES_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.styles+xml"


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        if data.startswith(_OLE_SIGNATURE):
            raise InputError(
                name, "is protected by a password, or is an old .doc: save it as a plain .docx"
            )
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise self.damaged("it is no complete zip file") from None
        entries = self._zip.infolist()
        if len(entries) > MAX_PARTS or sum(e.file_size for e in entries) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 10**6} MB or {MAX_PARTS:,} parts"
            raise InputError(name, f"unpacks to more than {limit}: split the document")
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(name, "is protected by a password: save it without one")
        if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
            raise self.damaged("it is packed in a way that Word does not use")
        self._entries = {_key(entry.filename): entry for entry in entries}
        self._changed: dict[str, etree._Element] = {}
        self.main, self._main_type = self.related("", "officeDocument")
        if not self.main:
            raise self.damaged("it has no main part")

    def damaged(self, cause: str) -> InputError:
        return InputError(
            self.name, f"is damaged or no Word document ({cause}): open it and save it as .docx"
        )

    def related(self, part: str, kind: str) -> tuple[str, str]:
        """The part of one `kind` that `part` points to, and the type of the relationship."""
        if _key(_relationships_of(part)) in self._entries:
            for link in self.xml(_relationships_of(part)):
                target = posixpath.join("/", posixpath.dirname(part), link.get("Target", ""))
                target = posixpath.normpath(target).lstrip("/")
                if link.get("Type", "").endswith(f"/{kind}") and _key(target) in self._entries:
                    return target, link.get("Type")
        return "", ""

    def xml(self, part: str) -> etree._Element:
        entry = self._entries.get(_key(part))
        if entry is None:
            raise self.damaged(f"{part} is missing")
        if (
            entry.file_size > MAX_XML_BYTES
            or (data := self._read(entry)).count(b"<") > MAX_XML_TAGS
        ):
            limit = f"{MAX_XML_BYTES // 10**6} MB or {MAX_XML_TAGS:,} tags"
            raise InputError(self.name, f"{part} unpacks to more than {limit}: split the document")
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            fault = "is nested too deeply" if "depth" in str(error) else "is not valid XML"
            raise self.damaged(f"{part} {fault}") from None
        if root.getroottree().docinfo.doctype:
            raise self.damaged(f"{part} has a DOCTYPE, which Word never writes")
        return root

    def replace(self, part: str, root: etree._Element) -> None:
        entry = self._entries.get(_key(part))
        self._changed[entry.filename if entry else part] = root

    def add_styles(self, root: etree._Element) -> None:
        """Give styles to a document that has no part for them."""
        folder, part = posixpath.dirname(self.main), "styles.xml"
        while _key(posixpath.join(folder, part)) in self._entries:
            part = f"new-{part}"
        path, links_path = posixpath.join(folder, part), _relationships_of(self.main)
        if _key(links_path) in self._entries:
            links = self.xml(links_path)
        else:
            links = etree.Element(
                f"{{{_RELATIONSHIPS}}}Relationships", nsmap={None: _RELATIONSHIPS}
            )
        taken = {link.get("Id") for link in links}
        etree.SubElement(
            links,
            f"{{{_RELATIONSHIPS}}}Relationship",
            Id=next(f"rId{n}" for n in range(1, len(taken) + 2) if f"rId{n}" not in taken),
            Type=self._main_type.removesuffix("officeDocument") + "styles",
            Target=part,
        )
        types = self.xml(_CONTENT_TYPES)
        if all(entry.get("PartName") != f"/{path}" for entry in types):
            tag = etree.QName(etree.QName(types).namespace, "Override")
            etree.SubElement(types, tag, PartName=f"/{path}", ContentType=_STYLES_TYPE)
        for name, content in ((path, root), (links_path, links), (_CONTENT_TYPES, types)):
            self.replace(name, content)

    def to_bytes(self) -> bytes:
        """The same parts in the same order, each with the same bytes unless it was replaced."""
        changed = {
            part: etree.tostring(
                root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True
            )
            for part, root in self._changed.items()
        }
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for entry in self._entries.values():
                copy = zipfile.ZipInfo(entry.filename, entry.date_time)
                copy.external_attr, copy.create_system = entry.external_attr, entry.create_system
                content = changed.pop(entry.filename, None) or self._read(entry)
                archive.writestr(copy, content, entry.compress_type)
            for part, content in changed.items():
                archive.writestr(zipfile.ZipInfo(part), content, zipfile.ZIP_DEFLATED)
        return output.getvalue()

    def _read(self, entry: zipfile.ZipInfo) -> bytes:
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)  # a bound, in case the size is a lie
        except _DAMAGE:
            raise self.damaged(f"{entry.filename!r} cannot be unpacked") from None


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lower()


def _relationships_of(part: str) -> str:
    folder, file = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{file}.rels")
