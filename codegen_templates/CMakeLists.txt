# A library that holds each NAME.*.in here, the parts of --report's page, and the runtime's headers,
# as the string `template_NAME`.
file(GLOB templates CONFIGURE_DEPENDS *.in report_*)
list(APPEND templates ${PROJECT_SOURCE_DIR}/runtime/tfcc_rt.h
     ${PROJECT_SOURCE_DIR}/runtime/tensorflow/compiler/tf2xla/xla_compiled_cpu_function.h)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_templates.cmake)
add_custom_command(
  OUTPUT templates.c
  COMMAND ${CMAKE_COMMAND} "-DTEMPLATES=${templates}" -DOUTPUT=templates.c -P ${embed}
  DEPENDS ${templates} ${embed}
  VERBATIM)
add_library(tfcc_templates STATIC templates.c)
