# The core holds everything but the calls to CLBlast, so that it builds without it.
target_sources(cldet PRIVATE crop.cpp pipeline.cpp plan.cpp shape.cpp)

find_package(CLBlast CONFIG QUIET)
option(CLDET_WITH_MASKS "Build cldet::masks, which needs CLBlast" ${CLBlast_FOUND})
if(NOT CLDET_WITH_MASKS)
  return()
endif()
find_package(CLBlast CONFIG REQUIRED)

add_library(cldet_masks c_interface.cpp clblast.cpp)
add_library(cldet::masks ALIAS cldet_masks)
target_compile_definitions(cldet_masks PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cldet_masks PRIVATE ..)
target_link_libraries(cldet_masks PUBLIC cldet PRIVATE clblast)
set_target_properties(
  cldet_masks PROPERTIES EXPORT_NAME masks DEFINE_SYMBOL cldet_EXPORTS CXX_VISIBILITY_PRESET hidden
                         VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON)
