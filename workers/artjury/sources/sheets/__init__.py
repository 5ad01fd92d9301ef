"""The cells of a CSV, XLSX, XLS or ODS file, as a spreadsheet shows them.

Each format has a reader of its own, because the libraries that read all of them give a cell's
stored value without its number format, and no links from XLS or ODS.
"""
