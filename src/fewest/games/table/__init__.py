"""Games from spreadsheets: rows are the things, and columns the tests."""
