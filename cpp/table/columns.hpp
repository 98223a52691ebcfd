// Passes over every column of a table: renumbering its replies, and rating its guess.
#pragma once

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "shell/types.hpp"
#include "table/scan.hpp"

namespace fewest {

// Renumbers each column's replies 0, 1, 2... The scans cost less the smaller the largest number is.
// It works in place, on one block of columns after another.
template <class Cell>
class Relabeller {
 public:
  Relabeller(Cell* cells, std::size_t rows, std::size_t stride)
      : cells_(cells), rows_(rows), stride_(stride) {
    Cell largest = sizeof(Cell) == 1 ? UINT8_MAX : 0;
    for (std::size_t i = 0; sizeof(Cell) > 1 && i < rows * stride; ++i)
      largest = std::max(largest, cells[i]);
    labels_.assign((std::size_t{largest} + 1) * kBlock, kUnmet);
  }

  // Returns the most replies that any column has. Replies are numbered as they first appear. With
  // `common_first`, those that recur in a sample of the rows go first, and the others by their old
  // numbers. `watch` is called before each block, and may throw.
  Index relabel(bool common_first, auto watch) {
    Index max_replies = 1;
    for (std::size_t first = 0; first < stride_; first += kBlock) {
      watch();
      if (common_first) {
        label_common_first(cells_ + first);
        for_each_row(cells_ + first, [&](Cell* cells) { translate(cells); });
      } else {
        for_each_row(cells_ + first, [&](Cell* cells) { relabel_row(cells); });
      }
      max_replies = std::max(max_replies, std::ranges::max(replies_));
      replies_.fill(0);
      for (const std::size_t slot : used_slots_) labels_[slot] = kUnmet;
      used_slots_.clear();
    }
    return max_replies;
  }

 private:
  static constexpr std::size_t kRowsAhead = 12;  // to prefetch
  static constexpr std::size_t kSample = 254;    // rows, so that a mark fits its byte
  static constexpr std::uint8_t kRecurring = 2;
  static constexpr Cell kUnmet = std::numeric_limits<Cell>::max();  // and the last label of all

  static std::size_t find_slot(Cell reply, std::size_t lane) { return reply * kBlock + lane; }

  Cell give_label(std::size_t slot) {
    used_slots_.push_back(slot);
    return labels_[slot] = static_cast<Cell>(replies_[slot % kBlock]++);
  }

  void for_each_row(Cell* block, auto visit) const {
    for (Cell* const end = block + rows_ * stride_; block != end; block += stride_) {
      __builtin_prefetch(block + kRowsAhead * stride_);
      visit(block);
    }
  }

  // Where replies are many, a pass that only marks them is quicker than a branch at each new one.
  void label_common_first(Cell* block) {
    marks_.assign(labels_.size(), 0);
    std::uint8_t* const marks = marks_.data();
    for_each_row(block, [marks](const Cell* cells) {
#pragma GCC unroll 64
      for (std::size_t lane = 0; lane < kBlock; ++lane) marks[find_slot(cells[lane], lane)] = 1;
    });
    for (std::size_t i = 0; i < std::min(rows_, kSample); ++i) {
      const Cell* cells = block + scramble(i + 1) % rows_ * stride_;
#pragma GCC unroll 64
      for (std::size_t lane = 0; lane < kBlock; ++lane) ++marks[find_slot(cells[lane], lane)];
    }
    label_marked([](std::uint8_t mark) { return mark > kRecurring; });
    label_marked([](std::uint8_t mark) { return mark > 0 && mark <= kRecurring; });
  }

  void label_marked(auto is_due) {
    std::array<Index, kBlock> next = replies_;
    for (std::size_t slot = 0; slot < labels_.size(); slot += kBlock) {
      const std::uint8_t* __restrict marks = &marks_[slot];
      Cell* __restrict labels = &labels_[slot];
      for (std::size_t lane = 0; lane < kBlock; ++lane) {
        const Cell due = is_due(marks[lane]);
        labels[lane] += (static_cast<Cell>(next[lane]) - labels[lane]) * due;
        next[lane] += due;
      }
    }
    replies_ = next;
  }

  void translate(Cell* cells) const {
    const Cell* labels = labels_.data();  // or each store to a cell would have it read again
#pragma GCC unroll 64
    for (std::size_t lane = 0; lane < kBlock; ++lane)
      cells[lane] = labels[find_slot(cells[lane], lane)];
  }

  // New replies are rare, so they are put right afterwards, which saves a branch for each cell.
  void relabel_row(Cell* cells) {
    Cell before[kBlock];
    std::copy_n(cells, kBlock, before);
    translate(cells);
    for (auto lane = find_unmet(cells, 0); lane < kBlock; lane = find_unmet(cells, lane + 1))
      if (replies_[lane] <= kUnmet) cells[lane] = give_label(find_slot(before[lane], lane));
  }

  static std::size_t find_unmet(const Cell* cells, std::size_t from) {
    if constexpr (sizeof(Cell) > 1) return std::find(cells + from, cells + kBlock, kUnmet) - cells;
    const void* found = std::memchr(cells + from, UINT8_MAX, kBlock - from);
    return found ? static_cast<const Cell*>(found) - cells : kBlock;
  }

  Cell* cells_;
  std::size_t rows_, stride_;
  std::vector<Cell> labels_;         // by slot: the old reply, then the lane
  std::vector<std::uint8_t> marks_;  // by slot: 1 if it is met, and 1 for each time in the sample
  std::vector<std::size_t> used_slots_;
  std::array<Index, kBlock> replies_{};  // by lane, so far
};

// Rates every guess by the entropy of its reply, negated, where the rows have these chances. One
// that leaves all the rows together is rated as infinite.
template <class Cell>
void rate_by_weight(const Cell* cells, std::span<const double> chances, std::size_t stride,
                    unsigned replies, double* ratings) {
  std::vector<double> parts(replies * kBlock);  // by reply and lane; all zero between blocks
  for (std::size_t first = 0; first < stride; first += kBlock) {
    const auto part_of = [&](std::size_t row, std::size_t lane) -> double& {
      return parts[cells[row * stride + first + lane] * kBlock + lane];
    };
    for (std::size_t row = 0; row < chances.size(); ++row)
      for (std::size_t lane = 0; lane < kBlock; ++lane) part_of(row, lane) += chances[row];
    for (std::size_t lane = 0; lane < kBlock; ++lane) {
      double rating = 0;
      unsigned count = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(replies, chances.size()); ++i) {
        double& part = replies < chances.size() ? parts[i * kBlock + lane] : part_of(i, lane);
        if (part > 0) rating += part * std::log(part), ++count;
        part = 0;
      }
      ratings[first + lane] = count > 1 ? rating : HUGE_VAL;
    }
  }
}

// Rates every guess by the sizes of its parts, for the greedy rules.
template <class Cell>
class ColumnRater {
 public:
  // A column's rating is the sum, or the largest, of `scores[size]` over its parts.
  ColumnRater(Scanner<Cell> scanner, Slice<Cell> slice, const double* scores, bool take_largest)
      : scanner_(scanner), slice_(slice), scores_(scores), take_largest_(take_largest) {}

  // Writes whole blocks of ratings.
  void rate(double* ratings) {
    const bool use_vectors = slice_.replies <= kMaxVectorReplies && slice_.size < kMaxVectorRows &&
                             slice_.replies <= 4 * slice_.size;
    if (use_vectors) vector_sizes_.resize(slice_.replies * kBlock);
    else sizes_.resize(slice_.replies * kBlock);
    for (std::size_t first = 0; first < slice_.width; first += kBlock) {
      std::fill_n(ratings + first, kBlock, 0.0);
      if (use_vectors) rate_with_vectors(first, ratings + first);
      else rate_cell_by_cell(first, ratings + first);
    }
  }

 private:
  static constexpr unsigned kMaxVectorReplies = 96;
  static constexpr std::size_t kMaxVectorRows = 65536;

  void add(double& rating, std::size_t size) const {
    rating = take_largest_ ? std::max(rating, scores_[size]) : rating + scores_[size];
  }

  void rate_with_vectors(std::size_t first, double* ratings) {
    scanner_.size_parts(slice_, first, vector_sizes_.data());
    for (std::size_t slot = 0; slot < vector_sizes_.size(); ++slot)
      add(ratings[slot % kBlock], vector_sizes_[slot]);
  }

  // Leaves `sizes_` all zero, as it found them.
  void rate_cell_by_cell(std::size_t first, double* ratings) {
    const auto for_each_slot = [&](auto visit) {
      for (std::size_t i = 0; i < slice_.size; ++i) {
        const Cell* cells = slice_.cells + slice_.rows[i] * slice_.stride + first;
        for (std::size_t lane = 0; lane < kBlock; ++lane) visit(cells[lane] * kBlock + lane);
      }
    };
    const auto take = [&](std::size_t slot) {
      add(ratings[slot % kBlock], std::exchange(sizes_[slot], 0));
    };
    for_each_slot([&](std::size_t slot) { ++sizes_[slot]; });
    if (slice_.size < slice_.replies) {
      for_each_slot(take);
    } else {
      for (std::size_t slot = 0; slot < sizes_.size(); ++slot) take(slot);
    }
  }

  Scanner<Cell> scanner_;
  Slice<Cell> slice_;
  const double* scores_;  // by size, from 0, which must score 0
  bool take_largest_;
  // By reply, then by column of the block.
  std::vector<std::uint16_t> vector_sizes_;
  std::vector<Index> sizes_;
};

}  // namespace fewest
