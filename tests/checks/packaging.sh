# shellcheck shell=bash disable=SC2154
# The ways to get cldet into another project, each tried outside the checkout.

# build SOURCE BINARY CMAKE_ARGUMENT...   Unoptimised and in batches of files, which is fastest.
build() {
  cmake -S "$1" -B "$2" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 "${@:3}"
  cmake --build "$2" --parallel "$(nproc)"
}

expect_detections() {
  "$@" | tee "$scratch/output"
  grep '^class' "$scratch/output" | diff - tests/checks/consumer/expected.txt
}

run_consumer() {
  cp -r tests/checks/consumer "$scratch/"
  cp tools/examples/quickstart.cpp "$scratch/consumer/"
  build "$scratch/consumer" "$scratch/consumer/build" "$@"
  expect_detections "$scratch/consumer/build/quickstart"
}

# Uses an installed tree: its command, then find_package, then pkg-config from C++ and from C.
use_package() {
  local prefix=$1 flags
  need pkg-config
  "$prefix/bin/cldet" devices
  run_consumer -DCMAKE_PREFIX_PATH="$prefix"
  "$scratch/consumer/build/masks"

  PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name cldet.pc)")
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs cldet)
  c++ -std=c++17 "$scratch/consumer/quickstart.cpp" "${flags[@]}" -o "$scratch/quickstart"
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir cldet) expect_detections "$scratch/quickstart"
  cc -std=c99 -pedantic-errors tools/examples/detect.c "${flags[@]}" -o "$scratch/detect"
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir cldet) "$scratch/detect" | grep '^class 16'
}

check_static_package() {
  cpack --config build/dev/CPackConfig.cmake -B "$scratch"
  mkdir "$scratch/prefix"
  tar -xzf "$scratch"/cldet-*.tar.gz -C "$scratch/prefix" --strip-components 1
  use_package "$scratch/prefix"
}

# The build folder is deleted and the tree moved, so that nothing can lean on either path.
check_shared_package() {
  build . "$scratch/build" -DBUILD_SHARED_LIBS=ON
  cmake --install "$scratch/build" --prefix "$scratch/installed"
  rm -r "$scratch/build"
  mv "$scratch/installed" "$scratch/prefix"
  use_package "$scratch/prefix"

  find "$scratch/prefix" -name 'libcldet*.so' -exec nm -DC --defined-only {} + |
    grep -E '^[0-9a-f]+ ' >"$scratch/exports"
  grep -q 'cldet::NmsPlan::enqueue' "$scratch/exports"
  # Tests and benchmarks call the CPU's engine through four functions.
  local open='reference::|cuda::|cpu::(checked_nms|divide|gather_nd|masks)\('
  if grep -vE '^\w+ \w ([a-z ]+ for )?cldet(::|_)' "$scratch/exports" ||
    grep -P "^\w+ \w cldet::(?!$open)([a-z_]+|\w+::State)::" "$scratch/exports"; then
    echo "The symbols above are exported, but are not public."
    return 1
  fi
}

# Fetches the last commit, builds it with Clang, and hides every package but OpenCL. It compiles file
# by file, as most projects would: a batch hides a missing #include.
check_fetch_content() {
  need git clang
  run_consumer -DCLDET_URL="file://$PWD" -DCLDET_TAG="$(git rev-parse HEAD)" \
    -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-Werror -DCMAKE_UNITY_BUILD=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,Catch2,benchmark}=ON
}
