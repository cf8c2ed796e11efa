"""HTML fragments for notebooks. Images and pages are embedded, so that their styles cannot leak out."""

from base64 import b64encode
from html import escape

MAX_DRAWN_PIECES = 3
MAX_SUMMARY_LINES = 25


def truncate_lines(text: str) -> str:
    """Keep the first `MAX_SUMMARY_LINES` lines of `text`, and say how many more there are."""
    lines = text.splitlines()
    omitted_count = len(lines) - MAX_SUMMARY_LINES
    if omitted_count > 0:
        lines[MAX_SUMMARY_LINES:] = [f"… and {omitted_count} more lines"]
    return "\n".join(lines)


def embed_text(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def embed_svg(svg: bytes, description: str) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return f'<div><img alt="{escape(description)}" style="max-width:100%" src="{source}"></div>'


def embed_page(html: bytes, title: str) -> str:
    # Without a base URL, a link within the page would load the notebook into the frame.
    html += b'<base href="about:srcdoc">'
    style = "width:100%;height:40rem;border:0"
    return (
        f'<iframe title="{escape(title)}" sandbox style="{style}" srcdoc="{escape(html.decode())}"></iframe>'
    )


def format_truncation_notice(piece_count: int) -> str:
    """Return a paragraph that says that only some pieces are drawn, or "" if all are."""
    if piece_count <= MAX_DRAWN_PIECES:
        return ""
    return f"<p>The first {MAX_DRAWN_PIECES} of {piece_count} pieces.</p>"
