// Prints a digest of each scan on seeded tables, so that two processors' builds can be compared.
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include "table/scan.hpp"

using namespace fewest;

namespace {

std::mt19937 chance(1);  // its numbers are the same everywhere, unlike those of a distribution

template <class Number>
void print(const char* scan, const std::vector<Number>& numbers, unsigned returned = 0) {
  std::uint64_t digest = 0;
  for (const Number number : numbers) digest = digest * 1'000'003 + number;
  std::printf("%s %u %llx\n", scan, returned, static_cast<unsigned long long>(digest));
}

void print_members(Slice<std::uint8_t> square) {
  const MemberScanner scanner = baseline_scanners.for_members;
  std::vector<std::uint8_t> cells(kMaxSquare, 255);
  for (std::size_t row = 0; row < square.size; ++row) cells[row] = chance() % square.replies;
  std::vector<unsigned> sizes(square.replies);
  scanner.size_each_part(cells.data(), square.size, square.replies, sizes.data());
  print("size_each_part", sizes);
  std::vector<std::uint32_t> members(kMaxSquare + kSpareMembers);
  scanner.list_members(cells.data(), square.size, cells[0], members.data());
  members.resize(std::min<std::size_t>(sizes[cells[0]], kMaxMembers));
  square.rows = members.data(), square.size = members.size();
  const std::uint16_t knees[] = {1, 4};
  for (const std::size_t count : {1, 2})
    for (const std::uint8_t* mask : {cells.data(), static_cast<std::uint8_t*>(nullptr)})
      print("find_least_excess", members, scanner.find_least_excess(square, mask, {knees, count}));
}

template <class Cell>
void print_scans(std::size_t size, unsigned replies) {
  const std::size_t width = (size / kBlock + 1) * kBlock;
  std::vector<Cell> cells(size * width), marks(size), parts(width);
  for (Cell& cell : cells) cell = chance() % replies;
  for (Cell& mark : marks) mark = static_cast<Cell>(chance());
  std::vector<std::uint32_t> rows(size), hashes(width);
  std::iota(rows.begin(), rows.end(), 0);
  const Slice<Cell> slice{cells.data(), width, rows.data(), size, width, replies};
  const Scanner<Cell> scanner = baseline_scanners.for_cells<Cell>();

  for (const unsigned wanted : {0u, replies / 2})
    for (const unsigned enough : {kCountAll, replies})
      print("count_parts", parts, scanner.count_parts(slice, wanted, enough, parts.data()));
  std::vector<std::uint16_t> sizes(replies * kBlock), excess(kBlock), knees{1, 3, 9};
  scanner.size_parts(slice, width - kBlock, sizes.data());
  print("size_parts", sizes);
  const Knees all_knees{knees.data(), knees.size()};
  print("sum_excess", excess,
        scanner.sum_excess(sizes.data(), 1, replies, all_knees, excess.data()));
  std::vector<std::uint16_t> weights(size);
  for (std::size_t row = 0; row < size; ++row) weights[row] = (size - row) / 32;
  print("weigh_excess", excess,
        scanner.weigh_excess(slice, 0, weights.data(), all_knees, 65535, excess.data()));
  scanner.hash_parts(slice, marks.data(), hashes.data());
  print("hash_parts", hashes);
  std::vector<std::uint32_t> columns;
  for (std::uint32_t column = 0; column < width; column += 1 + chance() % 5)
    columns.push_back(column);
  std::vector<Cell> copy(size * (width + kBlock));
  scanner.gather(slice, columns.data(), columns.size(), copy.data(), width + kBlock);
  print("gather", copy);
  if constexpr (sizeof(Cell) == 1)
    if (width <= kMaxSquare) print_members(slice);
}

}  // namespace

int main() {
  for (const std::size_t size : {1, 5, 23, 64, 200, 255, 256, 700}) {
    for (const unsigned replies : {2, 7, 14, 33, 243}) print_scans<std::uint8_t>(size, replies);
    for (const unsigned replies : {3, 300}) print_scans<std::uint16_t>(size, replies);
  }
}
