# Programs that run.sh starts under Oclgrind.
foreach(name IN ITEMS kernel_tour planted_faults)
  add_executable(cldet_${name} ${name}.cpp)
  target_link_libraries(cldet_${name} PRIVATE cldet_support)
endforeach()

if(TARGET cldet::masks)
  find_package(CLBlast CONFIG REQUIRED)
  target_compile_definitions(cldet_kernel_tour PRIVATE CLDET_WITH_MASKS)
  target_link_libraries(cldet_kernel_tour PRIVATE cldet::masks clblast)
endif()

# What vendors.py compiles.
add_executable(cldet_dump_programs dump_programs.cpp ../harness/stand_in.cpp)
target_include_directories(cldet_dump_programs PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
target_compile_options(cldet_dump_programs PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(cldet_dump_programs PRIVATE cldet::cldet ${CMAKE_DL_LIBS})
# The stand-in defines every function, so that the linker would see no use for OpenCL's library.
target_link_options(cldet_dump_programs PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
