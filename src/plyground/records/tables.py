"""What all readers of tables share: finding the separator, cutting a line into cells, and spotting a FEN."""

import csv
import re

SEPARATORS = ",;\t|"
SNIFFED_LENGTH = 2000
FEN = re.compile(
    r"(?<![\w/])((?:\w{1,8}/){7}\w{1,8}\s+\S(?:\s+[\w\u2013\u2014-]+){2}(?:[^\S\t]+\d+[^\S\t]+\d+\b(?!\.))?)"
)
"""The shape of a FEN, with or without its counters. Whether it is valid is for the rules to say."""


def separator_of(header: str) -> str:
    """The character between a header's names. A header with a single name gets a comma."""
    try:
        return csv.Sniffer().sniff(header[:SNIFFED_LENGTH].replace('"', ""), SEPARATORS).delimiter
    except csv.Error:
        return ","


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of one row, without their quotes and the spaces around them."""
    rows = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]
