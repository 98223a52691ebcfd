// Which builds of the vector scans this processor can run.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "table/scan.hpp"

namespace fewest {

// The fastest comes first.
inline std::vector<std::pair<std::string, const Scanners*>> instruction_sets() {
  std::vector<std::pair<std::string, const Scanners*>> sets;
#ifdef FEWEST_X86
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    sets.emplace_back("avx512", &avx512_scanners);
  if (__builtin_cpu_supports("avx2")) sets.emplace_back("avx2", &avx2_scanners);
#endif
  sets.emplace_back("baseline", &baseline_scanners);
  return sets;
}

}  // namespace fewest
