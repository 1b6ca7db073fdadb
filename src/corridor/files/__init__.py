"""Files as people really save them."""

from corridor.files.rows import Row, csv_rows, json_rows
from corridor.files.text import first_problem, json_record, read_text, replace_file

__all__ = ["Row", "csv_rows", "first_problem", "json_record", "json_rows", "read_text", "replace_file"]
