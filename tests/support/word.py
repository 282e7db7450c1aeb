"""Word files, written part by part as Word saves them."""

import io
import zipfile

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n'
NAMESPACES = (
    f'xmlns:w="{W}" xmlns:r="{R}" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" mc:Ignorable="w14"'
)
AUTHOR = 'w:author="A" w:date="2024-01-01T00:00:00Z"'
GIF = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, style="", properties=""):
    content = content if content.startswith("<") else run(content)
    style = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f'<w:p w:rsidR="00A10B2C"><w:pPr>{style}{properties}</w:pPr>{content}</w:p>'


def style(style_id, name, based_on="", outline=None):
    base = f'<w:basedOn w:val="{based_on}"/>' if based_on else ""
    level = "" if outline is None else f'<w:pPr><w:outlineLvl w:val="{outline}"/></w:pPr>'
    return (
        f'<w:style w:type="paragraph" w:styleId="{style_id}">'
        f'<w:name w:val="{name}"/>{base}{level}</w:style>'
    )


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl><w:tblPr/><w:tblGrid/>{''.join(f'<w:tr>{c}</w:tr>' for c in cells)}</w:tbl>"


def field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


ITEM = paragraph("An item", properties='<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>')
PICTURE = paragraph(
    '<w:r><w:pict><v:shape style="width:9pt;height:9pt"><v:imagedata r:id="rId9"/></v:shape>'
    "</w:pict></w:r>"
)
REVIEWED = paragraph(
    '<w:commentRangeStart w:id="0"/>'
    + run("The ri", "<w:b/>")
    + '<w:proofErr w:type="spellStart"/>'
    + run("ver ")
    + f'<w:del w:id="1" {AUTHOR}><w:r><w:delText>fell</w:delText></w:r></w:del>'
    + f'<w:ins w:id="2" {AUTHOR}>{run("rose")}</w:ins>'
    + run(" secretly", "<w:vanish/>")
    + run(".")
    + '<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>'
    + '<w:r><w:footnoteReference w:id="2"/></w:r>'
)


def parts(body, styles=""):
    """`styles` of None leaves that part out, as some generators do."""
    contents = {
        "comments": f'<w:comment w:id="0" {AUTHOR}>{paragraph("Is it so?")}</w:comment>',
        "footnotes": f'<w:footnote w:id="2">{paragraph("In spring.")}</w:footnote>',
    }
    if styles is not None:
        contents["styles"] = (
            '<w:style w:type="paragraph" w:default="1" w:styleId="Standard">'
            f'<w:name w:val="Normal"/></w:style>{styles}'
        )
    links = [(f"rId{n}", kind, f"{kind}.xml") for n, kind in enumerate(contents, 1)]
    types = {kind: kind for kind in contents} | {"document": "document.main"}
    contents["document"] = f"<w:body>{body}<w:sectPr/></w:body>"
    return {
        "[Content_Types].xml": (
            f'{PROLOG}<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="gif" ContentType="image/gif"/><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            + "".join(
                f'<Override PartName="/word/{part}.xml" ContentType="application/'
                f'vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
                for part, kind in types.items()
            )
            + "</Types>"
        ),
        "_rels/.rels": _relationships([("rId1", "officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": _relationships([*links, ("rId9", "image", "media/1.gif")]),
        "word/media/1.gif": GIF,
    } | {
        f"word/{kind}.xml": f"{PROLOG}<w:{kind} {NAMESPACES}>{content}</w:{kind}>"
        for kind, content in contents.items()
    }


def _relationships(links):
    return (
        f'{PROLOG}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        + "".join(f'<Relationship Id="{i}" Type="{R}/{k}" Target="{t}"/>' for i, k, t in links)
        + "</Relationships>"
    )


def pack(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def unpack(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def docx(*body, styles=""):
    return pack(parts("".join(body), styles))
