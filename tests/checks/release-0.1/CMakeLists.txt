# Programs written against release 0.1, built against an installed later one. They are frozen: if
# one fails, the library has broken its promise, and the fix belongs there.
cmake_minimum_required(VERSION 3.21)
project(release_0_1 LANGUAGES CXX)
enable_testing()

find_package(cldet 0.1 REQUIRED COMPONENTS masks)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                        CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)

foreach(name IN ITEMS readme quickstart faster_rcnn yolo_masks manual interface)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE cldet::cldet cldet::masks)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The others check their own results.
set_tests_properties(readme PROPERTIES PASS_REGULAR_EXPRESSION
                                       "^box 0, score 0.9\nbox 2, score 0.7\n$")
set_tests_properties(
  quickstart PROPERTIES PASS_REGULAR_EXPRESSION "^3 detections on [^\n]*
class 0, score 0.9, box 0 at \\(10, 10, 50, 50\\)
class 1, score 0.7, box 3 at \\(70, 20, 95, 60\\)
class 1, score 0.4, box 1 at \\(12, 11, 52, 49\\)\n$")
