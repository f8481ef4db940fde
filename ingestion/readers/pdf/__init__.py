"""Reads PDFs, and lays out what OCR read. Pages are read in any order or process, and then assembled."""

from ingestion.readers.pdf.document.assembling import assemble
from ingestion.readers.pdf.file import inspect
from ingestion.readers.pdf.layout import PageLayout
from ingestion.readers.pdf.pages import read_pages
from ingestion.readers.pdf.scans import layout_of_scan

__all__ = ["PageLayout", "assemble", "inspect", "layout_of_scan", "read_pages"]
