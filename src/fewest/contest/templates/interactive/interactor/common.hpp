// What the interactor, its referee and the game's data share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

using Number = long long;
using Row = std::vector<Number>;
using Rows = std::vector<Row>;
using Strings = std::vector<const char*>;

// Abandons the adversary's search when the exact answer would take too long.
struct OutOfReach {};

// Numbers are stored as text, which compiles far faster than as many initialisers.
// A space ends a number, and a semicolon ends a row.
inline Rows read_rows(const char* text) {
  Rows rows;
  Row row;
  Number number = 0;
  for (; *text; ++text) {
    if (*text == ';') {
      rows.push_back(row);
      row.clear();
    } else if (*text == ' ') {
      row.push_back(number);
      number = 0;
    } else {
      number = 10 * number + (*text - '0');
    }
  }
  return rows;
}

inline Row read_row(const char* text) { return read_rows(text).front(); }

// The label's index, or -1.
inline int find_label(const Strings& labels, const std::string& label) {
  const auto found = std::find(labels.begin(), labels.end(), label);
  return found == labels.end() ? -1 : int(found - labels.begin());
}

inline bool contains(const Row& row, Number number) {
  return std::find(row.begin(), row.end(), number) != row.end();
}
