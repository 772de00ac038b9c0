file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
add_custom_command(
  OUTPUT embedded_kernels.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=embedded_kernels.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  DEPENDS ${kernel_files} "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp nms/*.cpp nms/spec/*.cpp gather/*.cpp divide/*.cpp
     strided/*.cpp reference/*.cpp host/*.cpp named/*.cpp c/*.cpp)
add_library(cldet ${sources} embedded_kernels.cpp)
add_library(cldet::cldet ALIAS cldet)
target_compile_features(cldet PUBLIC cxx_std_17)
target_compile_definitions(cldet PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(
  cldet
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE . "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(cldet PRIVATE ${CMAKE_DL_LIBS})
if(CLDET_LOAD_OPENCL)
  target_sources(cldet PRIVATE runtime/library/forwarders.cpp runtime/library/loaded.cpp)
  target_include_directories(cldet SYSTEM PUBLIC "$<BUILD_INTERFACE:${OpenCL_INCLUDE_DIR}>")
else()
  target_sources(cldet PRIVATE runtime/library/linked.cpp)
  target_link_libraries(cldet PUBLIC OpenCL::OpenCL)
endif()
# A program may bring its own way to find OpenCL, and the linters need not read generated code.
set_source_files_properties(runtime/library/linked.cpp "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(
  cldet PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                   POSITION_INDEPENDENT_CODE ON)

add_subdirectory(masks)
