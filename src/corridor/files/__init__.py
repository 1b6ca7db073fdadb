"""Files as people really save them."""

from corridor.files.rows import Row, csv_headings, csv_rows, json_rows, unfenced
from corridor.files.text import decode_text, first_problem, json_record, read_text, replace_file

__all__ = [
    "Row",
    "csv_headings",
    "csv_rows",
    "decode_text",
    "first_problem",
    "json_record",
    "json_rows",
    "read_text",
    "replace_file",
    "unfenced",
]
