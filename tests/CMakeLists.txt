find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp runtime/*.cpp nms/*.cpp gather/*.cpp divide/*.cpp
     masks/*.cpp host/*.cpp tools/*.cpp cuda/*_test.cpp)
add_executable(cldet_tests ${sources})
target_include_directories(cldet_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
set_source_files_properties(harness/main.cpp harness/stand_in.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(cldet_tests PRIVATE CLDET_CATCH_VERSION=${Catch2_VERSION_MAJOR})
# Test code is slow to optimise, and the time of a run is spent elsewhere.
target_compile_options(cldet_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(cldet_tests PRIVATE cldet_support Catch2::Catch2 Threads::Threads
                                          ${CMAKE_DL_LIBS})

# These call what a shared library hides.
if(NOT BUILD_SHARED_LIBS)
  target_sources(cldet_tests PRIVATE cpu/helper_test.cpp spec/outputs_test.cpp)
endif()

# Two halves, so that `ctest -j` compiles kernels on two cores.
add_test(NAME nms COMMAND cldet_tests "[nms]~[data]~[slow]")
add_test(NAME others COMMAND cldet_tests "~[nms]~[data]~[slow]~[cuda-stand-in]~[no-cuda-driver]")
add_test(NAME data COMMAND cldet_tests "[data]~[slow]")
set_tests_properties(nms others data PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
# ctest lets this pattern hide a failure, so it matches only a summary without one.
set_tests_properties(data PROPERTIES SKIP_REGULAR_EXPRESSION
                                     "test cases: +[0-9]+ [|]( +[0-9]+ passed [|])? +[0-9]+ skipped")

# The examples check their own results.
add_test(NAME faster_rcnn COMMAND cldet_faster_rcnn)
add_test(NAME int8_levels COMMAND cldet_int8_levels)
add_test(NAME merge_tiles COMMAND cldet_merge_tiles)
add_test(NAME yolo_masks COMMAND cldet_yolo_masks)

add_test(NAME tutorial COMMAND cldet_tutorial "${PROJECT_SOURCE_DIR}/tools/examples/data" tutorial)
set_tests_properties(
  tutorial
  PROPERTIES PASS_REGULAR_EXPRESSION
             "^class 47 at 172 17 410 287\nclass 67 at 0 0 599 395\nclass 50 at 325 65 425 328\n$")

add_subdirectory(c)
add_subdirectory(checks)
add_subdirectory(cuda)
add_subdirectory(fuzz)
if(CLDET_BUILD_TOOLS)
  add_subdirectory(cli)
  add_subdirectory(manual)
  if(CLDET_BUILD_PYTHON)
    add_subdirectory(python)
    add_subdirectory(front_ends)
  endif()
endif()
