// The part of a proof that has been written so far, in the format of docs/proofs.md. It outlives
// searches that are stopped and begun again.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "prune/group.hpp"

namespace fewest {

class Proof {
 public:
  // `guess_numbers` gives the file's number for each guess. Values are in units of 1 / scale.
  Proof(std::vector<Index> guess_numbers, std::string scale, std::size_t symmetries)
      : guess_numbers_(std::move(guess_numbers)), scale_(std::move(scale)),
        symmetries_(symmetries) {}

  Value proved(Key key) const {
    const auto found = proved_.find(key);
    return found == proved_.end() ? 0 : found->second;
  }

  Index number_of(Index guess) const { return guess_numbers_[guess]; }

  Index add_symmetry(const Word& out, const Word& back) {
    write("{\"apply\":" + list(out) + ",\"undo\":" + list(back) + "}\n");
    return static_cast<Index>(symmetries_++);
  }

  void add_claim(Key key, std::vector<Index> secrets, Index after, int left, Value lower,
                 Rows symmetries) {
    std::ranges::sort(secrets);
    std::string line = "{\"candidates\":" + list(secrets);
    if (after != kNone) line += ",\"after\":" + std::to_string(guess_numbers_[after]);
    if (std::cmp_less(left, secrets.size())) line += ",\"left\":" + std::to_string(left);
    const std::string number = std::to_string(lower);
    line += ",\"lower\":" + (scale_ == "1" ? number : '"' + number + '/' + scale_ + '"');
    if (!symmetries.empty()) line += ",\"symmetries\":" + list(symmetries);
    write(line + "}\n");
    proved_[key] = lower;
  }

  // The text since the last call. It may be called while the proof is being written.
  std::string take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  struct Hash {
    std::size_t operator()(Key key) const noexcept { return key.low; }
  };

  static std::string list(Rows numbers) {
    std::string text = "[";
    for (const Index number : numbers)
      (text += text.size() > 1 ? "," : "") += std::to_string(number);
    return text + ']';
  }

  void write(const std::string& line) {
    const std::lock_guard lock(mutex_);
    text_ += line;
  }

  std::vector<Index> guess_numbers_;
  std::string scale_;
  std::size_t symmetries_;
  std::unordered_map<Key, Value, Hash> proved_;
  std::mutex mutex_;
  std::string text_;
};

}  // namespace fewest
