"""A report as its reader sees it."""

import re
import subprocess

from markupsafe import Markup

from reportgen.report.page import Page


def words(html):
    return Markup(re.sub(r"(?s)<style>.*?</style>", "", html).replace("<t", " <t").replace("<p", " <p")).striptags()


def content_of(report):
    return report._result


def sections(report):
    """The text of each section and of page one. Figures are not drawn, which keeps this quick."""
    html = Page(content_of(report)).html({})
    found = re.findall(r'(?s)<section (?:id|class)="(\w+)".*?>(.*?)</section>', html)
    return {name: words(body) for name, body in found}


def pdf_pages(path):
    text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout
    return text.split("\f")[:-1]
