add_subdirectory(support)
if(CLDET_BUILD_TOOLS)
  add_subdirectory(cli)
endif()

add_executable(cldet_quickstart examples/quickstart.cpp)
target_link_libraries(cldet_quickstart PRIVATE cldet::cldet)
