add_subdirectory(support)
if(CLDET_BUILD_TOOLS)
  add_subdirectory(cli)
endif()
