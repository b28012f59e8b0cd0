# A library for each layer, of every C file in its folder.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(tfcc_${name} STATIC ${sources})
  target_include_directories(tfcc_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(tfcc_${name} PUBLIC ${ARGN})
endfunction()

add_layer(support m)
add_layer(target tfcc_support)
add_layer(hlo tfcc_support)
add_layer(frontend tfcc_hlo tfcc_proto)
add_layer(backend $<TARGET_NAME_IF_EXISTS:tfcc_lower> $<TARGET_NAME_IF_EXISTS:tfcc_loop> tfcc_target tfcc_llvm)
