#!/usr/bin/env bash
# Compiles the C++ blocks of the README and docs/. Arguments: the compiler and its flags.
# A block with `main` is a whole program. A page's other blocks continue each other, each in a scope
# within the last, and may use the names declared here.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export SURROUNDINGS='
#include <cldet/cldet.hpp>
#include <cldet/masks.hpp>
#include <cldet/reference/nms.hpp>
#include <iostream>
extern cldet::Device device;
extern cl_command_queue queue;
extern cl_event network_done;
extern cl_mem buffer, count_buffer, index_buffer, workspace;
extern cldet::Tensor head, keypoints, data, indices, shift, x, y, prototypes, masks;
extern cl_mem level_buffers[3];
extern cldet::Quantization level_quantizations[3];
extern cldet::NmsOutputs kept;
extern std::vector<float> values;
'

source_of() {
  awk '
    $0 == "```cpp" { block = "#line " (NR + 1) " \"" FILENAME "\"\n"; next }
    block == "" { next }
    $0 != "```" { block = block $0 "\n"; next }
    block ~ /int main\(/ { print block; block = ""; next }
    { fragments = fragments "{\n" block; ends = ends "}"; block = "" }
    END { if (ends != "") print ENVIRON["SURROUNDINGS"] "void fragments()" fragments ends }
  ' "$1"
}

grep -lx '```cpp' ./*.md docs/*.md | while read -r page; do
  echo "$page"
  source_of "$page" | "$@" -std=c++17 -fsyntax-only -Iinclude -x c++ -
done
