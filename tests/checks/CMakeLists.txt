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
