"""Reads Excel and OpenDocument workbooks.

Calamine reads the values of .xlsx and .ods files. It shows neither errors nor hidden columns, and
takes memory for a full rectangle of cells. So the sheet's XML is scanned first, and calamine then
gets a workbook with that sheet alone. For .xls files, xlrd does it all.
"""
