cmake_minimum_required(VERSION 3.18)
project(fewest LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(FEWEST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

if(FEWEST_SANITIZE)
  add_compile_options(-fsanitize=${FEWEST_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${FEWEST_SANITIZE})
endif()

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "The vector code needs GCC or Clang. In Visual Studio, use -T ClangCL.")
endif()
if(MSVC)  # clang-cl, which does not link its own 128-bit division and processor detection
  link_libraries(clang_rt.builtins-x86_64)
  set(warnings /W4)
  set(wide_vectors /clang:-mprefer-vector-width=512)
else()
  # The hot loops are a few instructions long. Unaligned, their speed changes with unrelated edits.
  add_compile_options(-falign-loops=32)
  set(warnings -Wall -Wextra)
  set(wide_vectors -mprefer-vector-width=512)
endif()

nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS cpp/bindings.cpp)
foreach(folder static overlaps graph variants)
  target_sources(_core PRIVATE cpp/${folder}/bindings.cpp)
endforeach()
target_include_directories(_core PRIVATE cpp)
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE Threads::Threads)

function(add_scanners name)
  add_library(scan_${name} OBJECT cpp/table/scan.cpp)
  target_include_directories(scan_${name} PRIVATE cpp)
  target_compile_definitions(scan_${name} PRIVATE FEWEST_SCANNERS=${name}_scanners)
  target_compile_options(scan_${name} PRIVATE ${warnings} ${ARGN})
  target_link_libraries(_core PRIVATE scan_${name})
endfunction()

add_scanners(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_scanners(avx2 -mavx2)
  add_scanners(avx512 -mavx512bw -mavx512vl ${wide_vectors})
  target_compile_definitions(_core PRIVATE FEWEST_X86)
  target_compile_options(_core PRIVATE -mpopcnt)
endif()

# The checker is an extension of its own, which cannot see the search's headers.
nanobind_add_module(_checker NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS cpp/check/bindings.cpp)
target_compile_options(_checker PRIVATE ${warnings})
target_link_libraries(_checker PRIVATE Threads::Threads)
install(TARGETS _checker LIBRARY DESTINATION fewest/check)

nanobind_add_module(_supports NOMINSIZE NB_SUPPRESS_WARNINGS cpp/hotter_colder/supports.cpp)
target_compile_options(_supports PRIVATE ${warnings})
install(TARGETS _supports LIBRARY DESTINATION fewest/games/hotter_colder)

# A cluster's machines compare this digest of the kernel's source, as their binaries may differ.
# A new file is found because some listed file changes to include it.
file(GLOB_RECURSE kernel_sources cpp/[a-z]*.[ch]pp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_sources})
set(kernel_digest "")
foreach(source IN LISTS kernel_sources)
  file(READ ${source} text)
  string(SHA256 kernel_digest "${kernel_digest}${text}")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/_core.sha256 ${kernel_digest})

install(TARGETS _core LIBRARY DESTINATION fewest/search)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.sha256 DESTINATION fewest/search)
