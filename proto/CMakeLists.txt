# A library of the C code that protoc-c generates from every .proto file here.
find_program(PROTOC_C NAMES protoc-c REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)

file(GLOB protos CONFIGURE_DEPENDS *.proto)
set(generated)
foreach(proto IN LISTS protos)
  get_filename_component(stem ${proto} NAME_WE)
  list(APPEND generated ${stem}.pb-c.c ${stem}.pb-c.h)
endforeach()
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. ${protos}
  DEPENDS ${protos}
  VERBATIM)

add_library(tfcc_proto STATIC ${generated})
target_include_directories(tfcc_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tfcc_proto PUBLIC PkgConfig::PROTOBUF_C)
