// The part of a proof that has been written so far, in the format of docs/proofs.md. It outlives
// searches that are stopped and begun again.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "cache/key.hpp"
#include "prune/stabilizer.hpp"

namespace fewest {

class Proof {
 public:
  // `guess_numbers` gives the file's number for each guess. Values are in units of 1 / scale.
  Proof(std::vector<Index> guess_numbers, std::string scale, std::size_t symmetries)
      : guess_numbers_(std::move(guess_numbers)), scale_(std::move(scale)),
        symmetries_(symmetries) {}

  // The bound of the latest claim on a position, or 0.
  Value proved(Key key) const {
    const auto found = proved_.find(key);
    return found == proved_.end() ? 0 : found->second;
  }

  Index number_of(Index guess) const { return guess_numbers_[guess]; }

  // Declares a symmetry made of earlier ones, and returns its number.
  Index add_symmetry(const Recipe& recipe) {
    write("{\"apply\":" + format_list(recipe.apply) + ",\"undo\":" + format_list(recipe.undo) +
          "}\n");
    return static_cast<Index>(symmetries_++);
  }

  // Claims that a position costs at least `lower`. `after` is the last guess where that decides
  // which guesses are legal, and otherwise kNone.
  void add_claim(Key key, std::vector<Index> secrets, Index after, int guesses_left, Value lower,
                 Indices symmetries) {
    std::ranges::sort(secrets);
    std::string record = "{\"candidates\":" + format_list(secrets);
    if (after != kNone) record += ",\"after\":" + std::to_string(guess_numbers_[after]);
    if (std::cmp_less(guesses_left, secrets.size()))
      record += ",\"left\":" + std::to_string(guesses_left);
    record += ",\"lower\":" + format_value(lower);
    if (!symmetries.empty()) record += ",\"symmetries\":" + format_list(symmetries);
    write(record + "}\n");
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

  static std::string format_list(Indices numbers) {
    std::string text = "[";
    for (const Index number : numbers) {
      if (text.size() > 1) text += ',';
      text += std::to_string(number);
    }
    return text + ']';
  }

  // A JSON number, or a fraction in a string.
  std::string format_value(Value value) const {
    const std::string numerator = std::to_string(value);
    return scale_ == "1" ? numerator : '"' + numerator + '/' + scale_ + '"';
  }

  void write(const std::string& record) {
    const std::lock_guard lock(mutex_);
    text_ += record;
  }

  std::vector<Index> guess_numbers_;
  std::string scale_;
  std::size_t symmetries_;  // declared so far
  std::unordered_map<Key, Value, Hash> proved_;
  std::mutex mutex_;
  std::string text_;
};

}  // namespace fewest
