"""PDF files, set line by line."""

import io

from reportlab.pdfgen.canvas import Canvas


def pdf(*pages, head="", foot="", leading=13, **options):
    """Each page is a list of lines: a text, "" for a gap, or (text, font, size)."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=(595, 842), invariant=True, **options)
    for number, lines in enumerate(pages, 1):
        canvas.setFont("Helvetica", 10)
        canvas.drawString(72, 800, head.format(number))
        canvas.drawString(280, 40, foot.format(number))
        for index, line in enumerate(lines):
            text, font, size = line if isinstance(line, tuple) else (line, "Helvetica", 10)
            canvas.setFont(font, size)
            indent = len(text) - len(text.lstrip())
            canvas.drawString(72 + 5 * indent, 760 - index * leading, text.lstrip())
        canvas.showPage()
    canvas.save()
    return output.getvalue()
