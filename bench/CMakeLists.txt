# The programs that the scripts here measure. They are built only on request.
function(hintsight_driver target source library)
  add_executable(${target})
  hintsight_sources(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  target_link_libraries(${target} PRIVATE ${library} hintsight_dependencies)
  if(HINTSIGHT_STATIC)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

hintsight_driver(hintsight_bench_library library.cpp hintsight_library)
hintsight_driver(hintsight_bench_commands commands.cpp hintsight_cli)
add_custom_target(hintsight_bench DEPENDS hintsight_bench_library hintsight_bench_commands)
